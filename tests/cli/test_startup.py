"""A command starts without the heavy libraries that it does not need."""

from tests.support.imports import installed, loaded_by

HEAVY = ("deepdiff", "numpy", "pandas", "scipy")


def test_heavy_libraries_load_only_when_needed(red):
    for arguments in (["--help"], ["run", "--case", "3"]):
        loaded = loaded_by(red, *arguments)
        assert "typer" in loaded
        assert not loaded & installed(*HEAVY, "harness.cloud", "trustme")


def test_a_passing_json_comparison_loads_no_heavy_library(project):
    project.write("a.json", '{"a": [1, 2]}')
    project.write("b.json", '{"a":[1,2]}')
    loaded = loaded_by(project, "compare", "a.json", "b.json")
    assert "harness.diff.walker" in loaded
    assert not loaded & installed(*HEAVY, "lxml", "selectolax", "jiwer")
