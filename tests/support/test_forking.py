"""A fork stands in for a new interpreter in most tests, so the two must behave alike."""

import re
from dataclasses import replace

import pytest


def untimed(finished):
    return replace(finished, stdout=re.sub(r"[\d.,]+ m?s\b", "…", finished.stdout))


@pytest.mark.parametrize("arguments", [["run"], ["run", "--case", "3"], ["run", "--wrong"]])
def test_a_fork_prints_and_exits_as_a_new_interpreter_does(red, arguments):
    forked = red.harness(*arguments)
    red.forks = False
    assert untimed(forked) == untimed(red.harness(*arguments))


def test_a_variable_reaches_one_command_and_no_later_one(project):
    project.functions("return 'unset'", "return os.getenv('ONCE', 'unset')", cases=[1])
    codes = [project.run(env=env).code for env in ({"ONCE": "set"}, {}, {})]
    assert codes == [1, 0, 0]


def test_a_variable_that_python_reads_at_start_gets_a_new_interpreter(project):
    assert "import time" in project.harness("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
