"""`harness --help` and `harness --version`."""

import re

import harness
from tests.support.imports import installed, loaded_by
from tests.support.scratch import REPO


def test_the_version_is_printed(project):
    assert project.harness("--version").stdout == f"harness {harness.__version__}\n"


def test_every_command_is_listed_once_under_its_task_with_its_whole_summary(project):
    text = project.harness("--help").stdout
    sections = re.findall(r"^(\S.*):\n((?:  .*\n)+)", text, re.MULTILINE)
    tasks = {task: re.findall(r"^  (\w+)  ", rows, re.MULTILINE) for task, rows in sections}
    modules = (REPO / "harness/cli/commands").glob("[a-z]*.py")
    listed = [name for names in tasks.values() for name in names]
    assert sorted(listed) == sorted(module.stem.rstrip("_") for module in modules)
    assert "init" in tasks["Set up a project"]
    assert "gate" in tasks["Guard a pull request"]
    assert "...\n" not in text.partition("Options:")[2]


def test_the_help_is_drawn_without_rich(project):
    assert not loaded_by(project, "--help") & installed("rich")
