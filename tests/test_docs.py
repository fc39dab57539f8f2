"""The manual's files are written, its commands are run, and they print what it shows."""

import re

import pytest

from harness.config.project import load_project
from harness.config.tolerances import parse_tolerances
from tests.support.manual import BLOCK, blocks, check_session
from tests.support.scratch import REPO

PAGES = [REPO / "README.md", *sorted(REPO.glob("docs/**/*.md"))]


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/tutorial.md",
        "docs/exceptions.md",
        "docs/capture.md",
        "docs/coverage.md",
        "docs/functions.md",
        "docs/spellings.md",
        "docs/tables.md",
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


def test_every_whole_settings_file_loads(project):
    whole = [
        content
        for page in PAGES
        for _, language, content in blocks(page)
        if language == "toml" and content.startswith("version = 1")
    ]
    assert len(whole) == sum(page.read_text("utf-8").count("\nversion = 1\n") for page in PAGES) > 0
    for content in whole:
        if "[suite." in content:
            assert load_project(project.write("harness.toml", content)).suites
        else:
            assert parse_tolerances(content, "tolerances.toml").rules


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    text = BLOCK.sub("", page.read_text("utf-8"))
    for name, anchor in re.findall(r"]\(([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
