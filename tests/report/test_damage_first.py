"""The worst cause leads every report, and no output that differs goes unmentioned."""

import shlex

import pytest
from lxml import html

from tests.support.scratch import Scratch

WRITE = """
def write(name, content):
    Path(out, name).write_text(content if isinstance(content, str) else json.dumps(content))
"""
LEGACY = """
text = f"Engine {x} reads best on clean pages, though its rival does better on faded ones."
data = {"scores": {"cer": x}, "engines": [{"name": "a"}], "plot": {"x": 1, "y": 2, "colour": 3}}
chart = '<rect height="1"/><rect height="2"/><line x1="0"/><text x="1">CER</text>'
"""
REWRITE = """
text = text[:40] if x == 7 else text
for number in range(50):
    parent = (data, data["scores"], data["engines"][0])[number % 3]
    parent["new_" + "abcdefghij"[number % 10] + "klmno"[number // 10]] = number
data["plot"] = {"axes": 1, "series": 2, "legend": 3}
chart = '<path d="M0 1"/><circle r="1"/><text x="5">cer</text>'
"""
OUTPUTS = """
write("data.json", data)
write("chart.svg", f'<svg xmlns="http://www.w3.org/2000/svg">{chart}</svg>')
write("report.html", f"<html><body><h1>Report</h1><p>{text}</p></body></html>")
"""


def in_workers(project, legacy, rewrite, cases):
    """Each side is the body of a function that has `x`, and `write` for its output folder."""
    for module, body in (("old", legacy), ("new", rewrite)):
        project.function(module, f"x, out = x\n{WRITE}{body}")
    project.lines(*cases)
    project.configure("""
        corpus = "cases.jsonl"
        legacy.function = "old:f"
        rewrite.function = "new:f"
        args = [["{json}", "{output}"]]
        isolation = "worker"
        result = false
    """)


def squeezed(text):
    return [" ".join(line.split()) for line in text.splitlines()]


@pytest.fixture(scope="module")
def migration(tmp_path_factory):
    project = Scratch(tmp_path_factory.mktemp("damage") / "project")
    in_workers(project, LEGACY + OUTPUTS, LEGACY + REWRITE + OUTPUTS, range(1, 11))
    return project, project.run("--markdown=r.md", "--html=r.html", "--junit=r.xml")


def test_a_paragraph_cut_short_in_one_case_is_the_first_of_a_few_causes(migration):
    _, done = migration
    assert [line for line in squeezed(done.stdout) if line.startswith("✗")] == [
        "✗ report.html html > body > p text cut short 1 difference in 1 case",
        "✗ chart.svg :root redrawn: 2 removed, 2 changed, 2 added 70 differences in 10 cases",
        "✗ data.json $.plot replaced: 3 removed, 3 added 60 differences in 10 cases",
        "✗ data.json $ 17 keys added 170 differences in 10 cases",
        "✗ data.json $.scores 17 keys added 170 differences in 10 cases",
        "✗ data.json $.engines[*] 16 keys added 160 differences in 10 cases",
    ]
    assert "(logic_fidelity_gap): 6 causes in 10 cases" in done.stdout
    assert "look:    harness show s/7\n" in done.stdout


def test_markdown_and_junit_lead_with_it(migration):
    project, _ = migration
    markdown = project.read("r.md")
    rows = markdown.partition("### Causes\n\n")[2].partition("\n\n")[0].splitlines()[2:]
    assert len(rows) == 6
    assert "| text cut short | 1 | 1 | <code>7</code> |" in rows[0]
    assert "<details><summary>places</summary><code>new_ak, " in rows[3]
    for report in (markdown, project.read("r.xml")):
        assert "means: the rewrite differs from the baseline in what it does" in report


def test_the_page_leads_with_it(migration):
    causes = html.fromstring(migration[0].read("r.html")).cssselect("details.cause")
    assert len(causes) == 6
    assert "text cut short" in causes[0].find("summary").text_content()


def test_json_has_the_folded_causes_beside_the_whole_groups(migration):
    causes, groups = (migration[1].report[name] for name in ("causes", "groups"))
    assert [cause["harm"] for cause in causes] == ["lost", *["replaced"] * 2, *["added"] * 3]
    assert len(groups) == 1 + 6 + 6 + 50
    members = [member for cause in causes for member in cause["members"]]
    assert [group["output"] for group in groups if group not in members] == ["report.html"]


@pytest.mark.parametrize(("number", "places"), [(0, 6), (1, 6), (4, 16)])
def test_the_command_under_a_folded_cause_opens_it(migration, number, places):
    project, done = migration
    commands = [line for line in squeezed(done.stdout) if line.startswith("open harness ")]
    shown = project.harness(*shlex.split(commands[number])[2:]).stdout
    assert shown.count("✗") == places
    assert "report.html" not in shown


def test_show_takes_an_output_and_a_place(migration):
    project, _ = migration
    shown = project.harness("show", "--output", "*.html").stdout
    assert shown.startswith("s/7 ")
    assert "data.json" not in shown
    shown = project.harness("show", "s/2", "--path", "$.plot.x", "--path", "$.plot.y").stdout
    assert shown.count("key removed") == shown.count("data.json") == 2
    assert "more" not in shown
    refused = project.harness("show", "s/2", "--output", "report.html")
    assert (refused.code, "nothing differs at that output" in refused.stderr) == (2, True)
    for more in ((), ("--path", "$.plot.x"), ("--allowed",)):
        refused = project.harness("show", "--path", "$[", *more)
        assert (refused.code, "`$[` is not a path: it cannot" in refused.stderr) == (2, True)


def test_every_output_that_differs_has_a_line(project):
    body = """
write("many.json", {{a + b: {0} for a in "abcde" for b in "fghijkl"}})
write("last.json", {1})
write("other.json", {{"a": {1}, "b": {1}}})
"""
    in_workers(project, body.format(1, []), body.format(2, [1]), [1])
    printed = squeezed(project.run("--markdown=r.md").stdout)
    assert "✗ last.json $[*] item added 1 difference in 1 case" in printed
    assert "✗ other.json $.a[*] item added 1 difference in 1 case, and 1 more cause" in printed
    assert "… and 16 more; --json lists every cause" in printed
    for name in ("last.json", "other.json"):
        assert f"\n- <code>{name}</code> " in project.read("r.md")


def test_long_values_leave_room_in_markdown_for_every_output(project):
    for side, sign in (("a", "<"), ("b", "*")):
        for name in (first + second for first in "abcdefg" for second in "hijkl"):
            project.write(f"{side}/{name}.json", {"*" * 200: dict.fromkeys("abcde", sign * 99)})
    assert project.harness("compare", "a", "b", "--markdown=r.md").code == 1
    assert project.read("r.md").count(".json</code>") == 35


def test_the_worst_cause_of_all_the_suites_is_named_under_the_verdict(project):
    project.functions("return [x]", "return [x, 1]", cases=[1])
    project.function("worse", "return []")
    _, suite = project.read("harness.toml").split("[suite.s]")
    project.configure(suite + "[suite.t]" + suite.replace("new:f", "worse:f"))
    assert "worst: t result.json $[*] item removed" in squeezed(project.run().stdout)


def test_an_unstable_output_does_not_hide_how_the_others_differ(project):
    body = 'write("log.txt", {0})\nwrite("a.json", {{"at": {0}, "n": {1}}})\nwrite("b.json", [{1}])'
    in_workers(project, body.format("'noon'", 1), body.format("str(time.time_ns())", 2), [1, 2])
    done = project.run("--junit=r.xml", "--html=r.html")
    assert (done.code, done.cause) == (1, "real_instability")
    case, unstable = done.report["cases"][0], {("log.txt", "line 1"), ("a.json", "$.at")}
    assert {(found["output"], found["path"]) for found in case["differences"]} == unstable
    assert [(d["path"], d["legacy"], d["rewrite"]) for d in case["stable_differences"]] == [
        ("$.n", 1, 2),
        ("$[0]", 1, 2),
    ]
    assert len(done.report["groups"]) == 2
    printed = squeezed(done.stdout)
    assert "✗ b.json $[*] number changed 2 differences in 2 cases" in printed
    assert "NON_DETERMINISTIC (real_instability): 2 causes in 2 cases" in printed
    assert "also: what does not vary differs from the baseline, by 2 causes" in printed
    assert "b.json  $[0]  number changed" in project.read("r.xml")
    assert "b.json" in project.harness("show", "--output", "b.json").stdout
    on_the_page = html.fromstring(project.read("r.html")).cssselect("details.cause")
    assert len(on_the_page) == sum(line.startswith(("✗", "!")) for line in printed) == 4
    assert project.harness("except", "--issue=1", "--reason=r", "--all").code == 2


def test_show_has_both_values_of_what_each_rule_let_through(project):
    rules = """
        [[rule]]
        epsilon = 0.01
        why = "noise"
        [[rule]]
        path = "wide"
        epsilon = 0.5
        why = "more noise"
        [[rule]]
        path = "host"
        compare = "ignore"
        why = "where it ran"
        [[rule]]
        path = "note"
        mask = ['v\\d']
        why = "a version"
    """
    legacy = "return {'n': 1.5, 'wide': 2.5, 'host': 'elm', 'note': 'by v1', 'bug': x}"
    rewrite = "return {'n': 1.501, 'wide': 2.502, 'host': 'oak', 'note': 'by v2', 'bug': 1}"
    project.functions(legacy, rewrite, cases=[1, 2], rules=rules)
    assert project.run().causes == {"1": None, "2": "logic_fidelity_gap"}
    wide = {"COLUMNS": "200"}
    for case in ("s/1", "s/2"):
        shown = squeezed(project.harness("show", case, "--allowed", env=wide).stdout)
        rows = {line: shown[n + 2] for n, line in enumerate(shown) if line.startswith("result.")}
        assert rows == {
            "result.json $.n 1.5 1.501": "let through by `epsilon` (tolerances.toml:3)",
            "result.json $.wide 2.5 2.502": "let through by `epsilon` (tolerances.toml:6)",
            "result.json $.host elm oak": "let through by `ignore` (tolerances.toml:10)",
            "result.json $.note by v1 by v2": "let through by `mask` (tolerances.toml:14)",
        }
    shown = project.harness("show", "--allowed", "--path", "$.host").stdout
    assert ("oak" in shown, "1.501" in shown) == (True, False)
    assert "No rule let" in project.harness("show", "--allowed", "--output", "x").stdout


def test_a_long_path_keeps_its_end(project):
    for name, value in (("a.json", 1), ("b.json", 2)):
        project.write(name, {"parent" * 30: {"the_end": value}})
    done = project.harness("compare", "a.json", "b.json", "--markdown=r.md")
    assert ".the_end  number changed" in done.stdout
    assert ".the_end</code>" in project.read("r.md")
