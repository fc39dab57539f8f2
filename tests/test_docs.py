"""The manual's files are written, its commands are run, and they print what it shows."""

import re
import shlex
import sys
import tomllib
from contextlib import suppress

import pytest

import harness
from harness.config.project import load_project
from harness.config.tolerances import parse_tolerances
from tests.support.manual import BLOCK, blocks, check_session, type_in
from tests.support.scratch import REPO

PAGES = [REPO / "README.md", *sorted(REPO.glob("docs/**/*.md"))]
# A TOML block and the tables straight after it, whose rows say what passes under its rules.
RESULTS_HEADER = r"\| (?:Legacy's|The rewrite's) `.*\| Result \|\n"
TRIED_RULES = re.compile(rf"```toml\n((?:(?!```).*\n)*)```\n((?:\n{RESULTS_HEADER}(?:\|.*\n)+)+)")


def name_of(page):
    return str(page.relative_to(REPO))


def toml_examples(page):
    found = [content for _, language, content in blocks(page) if language == "toml"]
    return [as_whole_file(content) for content in found]


def as_whole_file(content):
    """A fragment may leave out the `version`, and a suite's sides."""
    keys = tomllib.loads(content).keys()
    if "version" in keys:
        return content
    sides = {"legacy", "rewrite"} - keys if "suite" in keys else ()
    return "\n".join(["version = 1", content, *(f'[{side}]\ncommand = "{side}"' for side in sides)])


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/tutorial.md",
        "docs/exceptions.md",
        "docs/frozen.md",
        "docs/capture.md",
        "docs/coverage.md",
        "docs/functions.md",
        "docs/spellings.md",
        "docs/tables.md",
        "docs/triage.md",
    ],
)
def test_a_reader_can_follow_it(project, page):
    found = blocks(REPO / page)
    assert "console" in [language for _, language, _ in found]
    if page == "README.md":
        project.copy_example()
        project.edit("examples/ocr/rewrite/facts.py", "reads best", "reads well")
    for name, language, content in found:
        if name:
            project.write(name, content)
        elif language == "console":
            check_session(project, content)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_toml_example_loads(project, page):
    for content in toml_examples(page):
        tables = tomllib.loads(content).keys()
        if tables & {"rule", "check"}:
            parse_tolerances(content, "tolerances.toml")
        elif not tables & {"project", "tool", "exception"}:  # These belong to other files.
            load_project(project.write("harness.toml", content))


def tried_rules():
    for page in PAGES:
        text = page.read_text("utf-8")
        tried = list(TRIED_RULES.finditer(text))
        tables = [table for found in tried for table in found[2].strip().split("\n\n")]
        assert len(tables) == len(re.findall(RESULTS_HEADER, text)), page
        for found in tried:
            line = text.count("\n", 0, found.start()) + 1
            yield pytest.param(*found.groups(), id=f"{name_of(page)}:{line}")


def claims_in(tables):
    """Each row as an output's name, its two contents and whether they pass."""
    for table in tables.strip().split("\n\n"):
        header, _, *rows = table.splitlines()
        for row in rows:
            *cells, result = row.strip("| ").split(" | ")
            texts = [cell.strip("`").replace("⏎", "\n") for cell in cells]
            passes = {"passes": True, "fails": False}[re.match(r"\w+", result)[0]]
            yield header.split("`")[1], texts[0], texts[-1], passes


@pytest.mark.parametrize(("rules", "tables"), list(tried_rules()))
def test_a_rule_does_what_its_example_says(rules, tables):
    tolerances = parse_tolerances(as_whole_file(rules), "tolerances.toml")
    same_without_rules = []
    for name, legacy, rewrite, passes in claims_in(tables):
        found = harness.compare(legacy, rewrite, name=name, tolerances=tolerances)
        assert found.equal == passes, (legacy, rewrite, found.differences)
        with suppress(harness.UnreadableError):
            if harness.compare(legacy, rewrite, name=name).equal == passes:
                same_without_rules.append((name, legacy, rewrite, passes))
    assert same_without_rules != list(claims_in(tables)), "no row shows what the rule changes"


def test_the_python_examples_run(project):
    project.functions("return x", "return x + 0", "phase = 5", cases=[1])
    pages = [REPO / "docs/python.md", REPO / "docs/comparators.md"]
    code = [text for page in pages for _, language, text in blocks(page) if language == "python"]
    project.write("examples.py", "\n".join(code))
    done = type_in(project, f"{shlex.quote(sys.executable)} examples.py")
    assert code
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_link_leads_somewhere(page):
    text = BLOCK.sub("", page.read_text("utf-8"))
    for name, anchor in re.findall(r"]\(([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall("(?m)^#+ (.*)", BLOCK.sub("", target.read_text("utf-8")))
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
