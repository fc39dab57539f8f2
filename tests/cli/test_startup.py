"""A command starts without the heavy libraries that it does not need."""

import subprocess
import sys

from tests.support.imports import installed, loaded_by

POSIX_ONLY = ("fcntl", "grp", "pwd", "resource", "termios")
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


def test_compare_needs_nothing_that_only_posix_has(project):
    project.write("a.json", '{"a": 1}')
    reports = [
        word for kind in ("json", "junit", "markdown", "html") for word in (f"--{kind}", kind)
    ]
    loaded = loaded_by(project, "compare", "a.json", "a.json", *reports, without=POSIX_ONLY)
    posix = ("deadlines", "folders", "processes", "staging")
    assert not loaded & installed("harness.sides", *(f"harness.system.{name}" for name in posix))


def test_every_public_name_imports_without_pytest():
    program = "import sys; sys.modules['pytest'] = None; from harness import *; print(as_tests)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "function as_tests" in done.stdout, done.stderr
