"""JUnit, Markdown and what GitHub Actions reads, with outputs that try to be more than text."""

import re
from decimal import Decimal
from xml.etree import ElementTree

import html5lib
import pytest
from markdown_it import MarkdownIt

from tests.support.pull_request import branch_off, fake_github, gate
from tests.support.scratch import Scratch

HOSTILE = [
    "::error::x",
    "##[error]x",
    "a|b\\|c`d",
    "]]><script>x</script>&amp;",
    "[bold red]x[/] ![i](u) *e* _e_",
    "@name www.a.invalid",
    "\x1b[2J\x00\r\n::error::x",
]


def rendered(markdown):
    html = MarkdownIt("commonmark").enable("table").render(markdown)
    return html5lib.parse(html, namespaceHTMLElements=False)


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    project = Scratch(tmp_path_factory.mktemp("hostile") / "project")
    crash = 'if x["id"] == "::error::crash": sys.exit("::error::x\\n\\x1b[2J\\x00]]>")\n'
    cases = [{"id": text, "key": f"k{'abcdefg'[n]}"} for n, text in enumerate(HOSTILE)]
    project.functions(
        'return {x["key"]: "old"}',
        crash + 'return {x["key"]: x["id"]}',
        cases=[*cases, {"id": "::error::crash", "key": "k"}, {"id": "old", "key": "k"}],
    )
    branch_off(project)
    project.write("tolerances.toml", 'version = 1\n[[rule]]\npath="<b>|"\nepsilon=1\nwhy="w"')
    summary = project.write("../summary.md", "earlier step\n\n")
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    with fake_github() as github:
        finished = gate(project, github, "--junit=../r.xml", "--markdown=../r.md", env=env)
    assert finished.code == 1
    return project, finished


def test_junit_has_failures_for_divergences_and_errors_for_the_inconclusive(reports):
    root = ElementTree.fromstring(reports[0].read("../r.xml"))
    for group in (root, *root):
        times = [Decimal(test.get("time")) for test in group.iter("testcase")]
        assert Decimal(group.attrib.pop("time")) == sum(times)
    assert root.attrib == {"name": "harness", "tests": "10", "failures": "8", "errors": "1"}
    tests = {test.get("name"): test for test in root.iter("testcase")}
    assert len(tests) == 10
    assert list(tests["old"]) == []
    assert tests["\\x3a:error::crash"].find("error").get("type") == "replay_error"
    assert HOSTILE[3] in tests[HOSTILE[3]].find("failure").text
    policy = root.find("testsuite[@name='harness policy']/testcase/failure")
    assert policy.get("message").startswith("<b>|: ε none -> 1")


def test_markdown_shows_users_text_as_text(reports):
    markdown = reports[0].read("../r.md")
    page = rendered(markdown)
    frame = "html head body h2 h3 p ul li strong br code table thead tbody tr th td"
    assert {element.tag for element in page.iter()} <= set(frame.split())
    shown = {code.text for code in page.iter("code")}
    assert shown >= {*HOSTILE[2:-1], '"::error::x"', "\\x1b[2J\\x00\\r\\n::error::x"}
    rows = list(page.iter("tbody"))[1]
    assert [len(row) for row in rows] == [8] * len(HOSTILE)
    assert not re.search(r"::error|##\[|www\.|[\x00\x1b]", markdown)
    assert reports[0].read("../summary.md") == "earlier step\n\n" + markdown


def test_only_the_gate_itself_gives_workflow_commands(reports):
    project, finished = reports
    commands = [line for line in finished.text.splitlines() if line.lstrip().startswith("::")]
    assert len(commands) == 1 + 1 + len(HOSTILE)
    assert all(re.match("::error title=(harness gate|s%3A [\\w ]+)::", line) for line in commands)
    plain_run = project.harness("run", env={"GITHUB_ACTIONS": "true"}).text
    assert "CANONICAL_DIVERGENCE" in plain_run
    assert not re.search(r"^\s*::", plain_run, re.MULTILINE)
    assert not re.search(r"##\[|[\x00\x1b]", finished.text + plain_run)


def test_many_causes_fit_a_comment_and_ten_annotations(project):
    for side, sign in (("old", "<"), ("new", ">")):
        project.function(side, f'return "{sign}" * 999')
    suite = '[suite.s%d]\nlegacy.command = "cat old.py"\nrewrite.command = "cat new.py"\n'
    project.write("harness.toml", "version = 1\n" + "".join(suite % n for n in range(40)))
    branch_off(project)
    with fake_github() as github:
        finished = gate(project, github, "--markdown=r.md", env={"GITHUB_ACTIONS": "true"})
    assert finished.stdout.count("::error title=") == 10
    assert 1000 < len(project.read("r.md")) < 65_536
    assert "… and 10 more." in project.read("r.md")


def test_a_comparison_of_two_files_has_both_reports(project):
    project.write("a.json", {"n": 1})
    project.write("b.json", {"n": 2})
    done = project.harness("compare", "a.json", "b.json", "--junit=-", "--markdown=r.md")
    assert "$.n" in ElementTree.fromstring(done.stdout).find(".//failure").get("message")
    assert "$.n" in "".join(rendered(project.read("r.md")).itertext())
