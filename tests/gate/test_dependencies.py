"""A library that two live sides share can move both, so a change to its version is told."""

import pytest

from harness.gate.dependencies import is_dependency_file
from tests.support.pull_request import branch_off, failure, gate, notices

GUARD = 'legacy.sources = ["requirements.txt"]'


def bumped(project, github, suite):
    project.functions("return x", "return x + 0", suite, cases=(1,))
    project.write("requirements.txt", "rates==1")
    project.commit("Release")
    project.git("tag", "v1")
    if "snapshot" in suite:
        project.harness("freeze")
    branch_off(project)
    project.write("requirements.txt", "rates==2")
    project.commit("Bump")
    return gate(project, github)


def test_a_changed_dependency_file_is_noted_with_its_guard(project, github):
    finished = bumped(project, github, "")
    (note,) = notices(finished, "note")
    assert (finished.code, note.startswith("s: a dependency file was changed")) == (0, True)
    assert '`legacy.sources`, as in ["requirements.txt"]' in finished.stdout


@pytest.mark.parametrize("suite", [GUARD, f'{GUARD}\nlegacy.ref = "v1"'])
def test_sources_guards_it(project, github, suite):
    finished = bumped(project, github, suite)
    assert "code was changed (requirements.txt)" in failure(finished)
    assert notices(finished, "note") == []


def test_a_snapshot_cannot_move_with_a_library(project, github):
    assert bumped(project, github, 'baseline = "snapshot"').report["notices"] == []


def test_which_files_are_dependency_files():
    known = ["../uv.lock", "web/package-lock.json", "requirements/ci.in", "dev-requirements.txt"]
    others = ["frozen/lock.json", "docs/requirements.md", "my_package.json", "clock.py"]
    assert list(filter(is_dependency_file, known + others)) == known
