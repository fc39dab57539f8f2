"""The JSON Schemas of the two TOML files."""

import json
import re
import tomllib

import pytest
from jsonschema import Draft7Validator

from harness.config import descriptions, json_schema, load_project, parse_tolerances
from harness.errors import ConfigError
from tests.formats.test_format_interface import FOLDED, install
from tests.support.manual import blocks
from tests.support.plugins import install_plugin
from tests.support.scratch import REPO

FILES = ("harness", "tolerances")
SHIPPED = {
    name: (REPO / f"harness/schemas/{name}.schema.json").read_text("utf-8") for name in FILES
}
SUITE = 'version = 1\n[suite.s]\nlegacy.command = "a"\nrewrite.command = "b"\n'
RULE = 'version = 1\n[[rule]]\nwhy = "test"\n'


def faults(schema, text):
    found = Draft7Validator(json.loads(schema)).iter_errors(tomllib.loads(text))
    return [error.message for error in found]


def keys_of(schema):
    """The name and the schema of every key, at any depth."""
    if isinstance(schema, dict):
        yield from schema.get("properties", {}).items()
        schema = [part for name, part in schema.items() if name != "no_doubt"]
    for part in schema if isinstance(schema, list) else ():
        yield from keys_of(part)


@pytest.mark.parametrize("name", FILES)
def test_the_shipped_schema_is_current(name):
    remedy = f"without plugins: harness schema {name} > harness/schemas/{name}.schema.json"
    assert SHIPPED[name] == json_schema(name, with_plugins=False), remedy
    Draft7Validator.check_schema(json.loads(SHIPPED[name]))


def test_every_key_has_a_description_and_every_description_a_key():
    tables = [table for table in vars(descriptions).values() if isinstance(table, dict)]
    written = {pair for table in tables if "__name__" not in table for pair in table.items()}
    keys = [key for text in SHIPPED.values() for key in keys_of(json.loads(text))]
    assert {(name, schema.get("description")) for name, schema in keys} == written


@pytest.mark.parametrize("name", FILES)
def test_every_settings_file_of_the_repository_is_valid(name):
    folders = ("benchmarks", "examples", "harness", "integration", "tests")
    files = [REPO / f"{name}.toml", *(f for d in folders for f in (REPO / d).rglob(f"{name}.toml"))]
    assert len(files) > 5
    for file in files:
        if "plugin" not in file.parent.name:
            assert not faults(SHIPPED[name], file.read_text("utf-8-sig")), file


def test_every_whole_file_and_every_rule_of_the_manual_is_valid():
    checked = 0
    for page in (REPO / "README.md", *REPO.glob("docs/**/*.md")):
        for _, language, text in blocks(page):
            is_rules = re.search(r"^\[\[(rule|check)]]", text, re.MULTILINE)
            is_whole = re.search("^version = 1$", text, re.MULTILINE)
            if language == "toml" and (is_rules or (is_whole and "[suite." in text)):
                whole = text if is_whole else f"version = 1\n{text}"
                assert not faults(SHIPPED["tolerances" if is_rules else "harness"], whole), text
                checked += 1
    assert checked > 30


@pytest.mark.parametrize(
    "text",
    [
        "seed = 1",
        "version = 2",
        "version = 1\nsede = 1",
        "version = 1\nseed = -1",
        "version = 1\n[legacy]\ncwd = 1",
        SUITE + "timout = 1",
        SUITE + 'timeout = "1"',
        SUITE + 'name = "other"',
        SUITE + 'baseline = "frozen"',
        SUITE + 'observe = ["stder"]',
        SUITE + 'no_doubt.constant = "meant"',
        SUITE + "rewrite.comand = 1",
        SUITE + "rewrite.env.A = 1",
        SUITE + 'database.seeds = "a.sql"',
        RULE + "epsilonn = 1",
        RULE + 'epsilon = "1"',
        RULE + 'compare = "fuzzy"',
        RULE + "skip_rows = -1",
        RULE + 'same = "a"',
        RULE + 'max_pixels = "all"',
        RULE + 'compare = "facts"\npriority.field = "a"',
        "version = 1\n[[check]]\nminimum = 0",
    ],
)
def test_what_the_harness_refuses_as_a_key_or_type_is_invalid(project, text):
    is_rules = "[[" in text
    assert faults(SHIPPED["tolerances" if is_rules else "harness"], text)
    with pytest.raises(ConfigError):
        parse_tolerances(text, "t") if is_rules else load_project(project.write("h.toml", text))


def test_the_command_prints_a_schema_that_has_the_keys_of_plugins(project):
    env = install(project)
    install_plugin(project, "harness.drivers", "remote", "far:Driver", "")
    uses = {
        "harness": "version = 1\n[suite.s]\nrewrite.remote = { pool = 2 }",
        "tolerances.toml": f"version = 1\n{FOLDED}",
    }
    for name, text in uses.items():
        printed = project.harness("schema", name, env=env).stdout
        assert not faults(printed, text)
        assert faults(printed, f"{text}\nunknown = 1")
    assert project.harness("schema", "lock").code == 2
