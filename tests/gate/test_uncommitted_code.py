"""A saved report of code that is not in the commit is refused."""

import pytest

from tests.support.pull_request import branch_off, gate


def test_a_shard_that_was_run_with_uncommitted_changes(project, tmp_path):
    project.functions("return x", "return x")
    project.write("table.json", [1])
    branch_off(project)
    first, second = tmp_path / "1.json", tmp_path / "2.json"
    project.harness("run", "--shard", "1/2", "--json", first)
    project.write("table.json", [2])
    project.harness("run", "--shard", "2/2", "--json", second)
    merged = project.harness("merge", first, second)
    assert (merged.code, "uncommitted changes" in merged.stderr) == (2, True)


@pytest.mark.parametrize("deleted", [True, False])
def test_a_report_that_ran_an_untracked_module(project, github, tmp_path, deleted):
    project.functions("return x", "import fix\nreturn x")
    branch_off(project)
    module = project.write("fix.py", "")
    assert project.harness("run", "--json", tmp_path / "run.json").code == 0
    if deleted:
        module.unlink()
    done = gate(project, github, "--from", tmp_path / "run.json")
    assert (done.code, "it ran fix.py" in done.stderr) == (2, True)
