"""`harness init`."""

import json
import re
import tomllib
from pathlib import Path

import jsonschema
import pytest

from harness.cli.templates import PLAIN, RECIPES, find_template


def test_init_writes_a_project_that_passes_and_overwrites_nothing(project):
    assert project.harness("init").code == 0
    assert project.run().code == 0
    project.write("tolerances.toml", "version = 1")
    assert project.run().code == 1
    (project.root / "harness.toml").unlink()
    assert project.harness("init").code == 2
    assert project.read("tolerances.toml") == "version = 1"
    assert not (project.root / "harness.toml").exists()


@pytest.mark.parametrize("template", [PLAIN, *RECIPES], ids=lambda template: template.name)
def test_a_template_is_strict_and_prints_its_next_commands(project, template):
    done = project.harness("init", "--template", template.name, "my work")
    assert done.code == 0
    assert re.findall("^  (.*)", done.stdout, re.MULTILINE) == ["cd 'my work'", *template.commands]
    assert tomllib.loads(project.read("my work/harness.toml"))["strict"] is True


def test_each_settings_file_names_a_schema_that_was_written_and_that_it_meets(project):
    assert project.harness("init", "--template", "data-job").code == 0
    for name in ("harness.toml", "tolerances.toml"):
        directive, _, rest = project.read(name).partition("\n")
        assert rest.encode() == find_template("data-job").files()[Path(name)]
        schema = json.loads(project.read(directive.removeprefix("#:schema ")))
        jsonschema.validate(tomllib.loads(rest), schema)
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(tomllib.loads(f"unknown = 1\n{rest}"), schema)


def test_an_unknown_template_lists_the_names_and_writes_nothing(project):
    done = project.harness("init", "--template", "../commands")
    assert done.code == 2
    assert all(f"\n  {recipe.name}  " in done.stderr for recipe in RECIPES)
    assert not list(project.root.iterdir())


@pytest.mark.parametrize("taken", ["old/tally.sh", "old"])
def test_a_template_writes_nothing_if_a_file_is_in_its_way(project, taken):
    project.write(taken, "mine")
    done = project.harness("init", "--template", "cli-tool")
    assert done.code == 2
    assert f"here already: {taken}. " in done.stderr
    assert "harness init --template cli-tool FOLDER" in done.stderr
    assert project.read(taken) == "mine"
    assert [path.name for path in project.root.iterdir()] == ["old"]
