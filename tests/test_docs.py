"""The manual's files are written, its commands are run, and they print what it shows."""

import re
import shlex
import sys
import tomllib
from contextlib import suppress

import pytest
import typer

import harness
from harness.cli import build_app
from harness.config.database import Database
from harness.config.project import load_project
from harness.config.service import Service
from harness.config.settings import ProjectFile, Side, Suite
from harness.config.tolerances import parse_tolerances
from harness.formats.built_in import BUILT_IN
from harness.rules import Check, Rule
from harness.rules.options import CORE_OPTIONS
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


def keys_of(shape, *internal):
    return set(shape.__struct_encode_fields__) - set(internal)


def tables_in(holders, *keys):
    return [holder[key] for holder in holders for key in keys if key in holder]


def test_every_key_of_both_files_is_in_an_example():
    files = [tomllib.loads(text) for page in PAGES for text in toml_examples(page)]
    rules = [rule for file in files for rule in file.get("rule", [])]
    checks = [check for file in files for check in file.get("check", [])]
    suites = [suite for file in files for suite in file.get("suite", {}).values()]
    sides = tables_in(files + suites, "legacy", "rewrite")
    options = {option.name for option in CORE_OPTIONS}
    options |= {name for row in BUILT_IN.values() for name in row.options}
    defined_and_shown = {
        "rule": (keys_of(Rule, "origin", "options") | options, rules),
        "check": (keys_of(Check) - keys_of(Rule) - options, checks),
        "top": (keys_of(ProjectFile), files),
        "suite": (keys_of(Suite, "name"), suites),
        "side": (keys_of(Side, "plugin"), sides),
        "service": (keys_of(Service), tables_in(sides, "service")),
        "database": (keys_of(Database), tables_in(suites + sides, "database")),
    }
    missing = [
        f"{table}.{key}"
        for table, (defined, shown) in defined_and_shown.items()
        for key in sorted(defined.difference(*shown))
    ]
    assert missing == []


def test_every_flag_is_on_a_page_that_names_its_command():
    texts = [page.read_text("utf-8") for page in PAGES]
    missing = []
    for name, command in typer.main.get_command(build_app()).commands.items():
        pages = [text for text in texts if re.search(rf"(`|harness ){name}\b", text)]
        shown = set(re.findall(r"--[\w-]+", "\n".join(pages)))
        flags = [flag for option in command.params for flag in option.opts if flag[:2] == "--"]
        missing += [f"{name} {flag}" for flag in flags if flag not in shown]
    assert missing == []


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
