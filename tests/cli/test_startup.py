"""A command starts without the heavy libraries that it does not need."""

import subprocess
import sys

from tests.support.scratch import HARNESS


def test_heavy_libraries_load_only_when_needed(red):
    for arguments in (["--help"], ["run", "--case", "3"]):
        done = subprocess.run(
            [sys.executable, "-X", "importtime", *HARNESS[1:], *arguments],
            cwd=red.root,
            capture_output=True,
            text=True,
            check=True,
        )
        loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert "typer" in loaded
        assert not loaded & {"pandas", "scipy", "deepdiff", "numpy", "harness.cloud", "trustme"}


def test_a_passing_json_comparison_loads_no_heavy_library(project):
    project.write("a.json", '{"a": [1, 2]}')
    project.write("b.json", '{"a":[1,2]}')
    finished = project.harness("compare", "a.json", "b.json", env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert finished.code == 0
    assert "harness.compare.walker" in loaded
    assert not loaded & {"numpy", "pandas", "scipy", "deepdiff", "lxml", "selectolax", "jiwer"}
