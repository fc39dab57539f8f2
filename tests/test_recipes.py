"""A reader can follow each recipe, and its page shows the files that its template writes."""

import re

import pytest

from harness.cli.templates import RECIPES
from tests.support.manual import BLOCK, blocks, check_session
from tests.support.scratch import REPO

EDIT = r"^In `([^`]+)`, change `([^`]+)` to `([^`]+)`\."
STEP = re.compile(f"{BLOCK.pattern}|{EDIT}", BLOCK.flags)

each_recipe = pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.name)


def page_of(recipe):
    return REPO / f"docs/recipes/{recipe.name}.md"


def test_each_page_has_a_template_and_each_template_a_page():
    assert set(REPO.glob("docs/recipes/*")) == set(map(page_of, RECIPES))
    folders = {folder.name for folder in REPO.glob("harness/cli/starter/*")}
    assert folders == {"plain", *(recipe.name for recipe in RECIPES)}


@each_recipe
def test_the_page_shows_the_templates_files_and_starts_with_its_commands(recipe):
    files = {str(path): content.decode() for path, content in recipe.files().items()}
    shown = {name: content for name, _, content in blocks(page_of(recipe)) if name}
    assert shown.keys() >= {name for name in files if name.endswith(".toml")} >= {"harness.toml"}
    assert shown.items() <= files.items()
    first = [f"harness init --template {recipe.name}", *recipe.commands]
    typed = re.findall(r"^\$ (.*)", page_of(recipe).read_text("utf-8"), re.MULTILINE)
    assert typed[: len(first)] == first


@each_recipe
def test_a_reader_sees_it_pass_and_fail(project, recipe):
    page = page_of(recipe).read_text("utf-8")
    assert re.search("^FIDELITY_OK.*^✗ ", page, re.MULTILINE | re.DOTALL)
    for _, language, content, edited, old, new in STEP.findall(page):
        if edited:
            project.edit(edited, old, new)
        elif language == "console":
            check_session(project, content)


@pytest.mark.parametrize("index", ["README.md", "docs/examples.md"])
def test_each_recipe_can_be_found(index):
    linked = re.findall(r"recipes/([\w-]+)\.md", (REPO / index).read_text("utf-8"))
    assert set(linked) == {recipe.name for recipe in RECIPES}
