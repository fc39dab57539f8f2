"""Suites as pytest tests."""

import subprocess
import sys

import pytest

from tests.support.scratch import clean_environment

ONE_LINE = "import harness\ntest_cases = harness.as_tests({})\n"


def run_pytest(project, *arguments):
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-W", "error", *arguments],
        cwd=project.root,
        env=clean_environment(),
        capture_output=True,
        encoding="utf-8",
    )
    return done.returncode, done.stdout


@pytest.mark.parametrize("workers", [[], ["-n", "2"]])
def test_one_line_gives_a_test_for_each_case(project, workers):
    project.functions("return [x]", "return [min(x, 2)]", "phase = 5")
    project.write("checks/test_it.py", ONE_LINE.format("phase=5"))
    code, printed = run_pytest(project, *workers)
    assert code == 1
    assert "1 failed, 2 passed" in printed
    assert "test_cases[s/3]" in printed
    assert "✗ result.json  $[*]" in printed


def test_a_suite_that_refuses_everything_fails_under_pytest_too(project):
    project.functions("raise KeyError", "raise KeyError(x)", 'rejects = ["KeyError"]')
    project.write("test_it.py", ONE_LINE.format("suite='s'"))
    assert "3 failed" in run_pytest(project)[1]
    for name in ("old", "new"):
        project.function(name, "if x < 3: raise KeyError\nreturn x")
    assert "3 passed" in run_pytest(project)[1]


def test_selecting_nothing_is_an_error(project):
    project.functions("return x", "return x + 0")
    project.write("test_it.py", ONE_LINE.format("suite='z'"))
    code, printed = run_pytest(project)
    assert code == 2
    assert "no suite matches `z`" in printed


def test_it_does_nothing_in_a_project_that_does_not_use_it(project):
    project.write("harness.toml", "not even TOML")
    project.write("test_it.py", "import sys\ndef test_alone(): assert 'harness' not in sys.modules")
    assert run_pytest(project)[0] == 0
