"""`harness.run` and the public names."""

import pytest

import harness


def test_run(project):
    project.functions("return [x]", "return [min(x, 2)]", "phase = 1")
    run = harness.run(harness.load_project(project.root), phase=1, jobs=2)
    assert (run.exit_code, run.passed) == (1, False)
    (failed,) = (case for case in run.cases if not case.passed)
    assert (failed.case, failed.verdict) == ("3", harness.Verdict.CANONICAL_DIVERGENCE)
    assert [(d.path, d.legacy, d.rewrite) for d in failed.differences] == [("$[0]", 3, 2)]
    with pytest.raises(harness.ConfigError, match="no case selected"):
        harness.run(harness.load_project(project.root), case="9")


def test_every_public_name_loads():
    assert all(getattr(harness, name).__name__ == name for name in harness.__all__)
    assert callable(harness.compare)


def test_a_result_cannot_be_taken_for_a_pass(project):
    project.functions("return x", "return -x")
    run = harness.run(project.root, jobs=1)
    assert run.exit_code == 1
    for result in (run, harness.compare(1, 2)):
        with pytest.raises(TypeError, match="neither true nor false"):
            bool(result)
