"""A side that crashes, hangs or never starts is an error, and the report says why."""

import pytest

BOTH_KINDS = pytest.mark.parametrize("kind", ["functions", "commands"])


@BOTH_KINDS
def test_a_crash_on_both_sides(project, kind):
    getattr(project, kind)("1 / 0", "1 / 0  # the same crash")
    done = project.run()
    assert (done.code, done.cause) == (3, "replay_error")
    assert "ZeroDivisionError" in done.text
    assert "`rejects`" in done.text


@BOTH_KINDS
def test_a_hang(project, kind):
    getattr(project, kind)("time.sleep(99)", "time.sleep(98)", "timeout = 0.4", cases=[1])
    done = project.run()
    assert (done.code, done.cause) == (3, "replay_error")
    assert "legacy did not finish within 0.4 s" in done.text


def test_a_failed_import_is_not_a_refusal(project):
    project.functions("return x", "return x", 'rejects = ["ImportError"]')
    project.write("new.py", "raise ImportError('broken')")
    done = project.run()
    assert (done.code, done.cause) == (3, "replay_error")
    assert "could not load new:f" in done.text


@pytest.mark.parametrize("fault", ["script", "library"])
def test_a_program_that_never_started_is_not_a_refusal(project, fault):
    project.commands("sys.exit(x)", "import no_such_library", "rejects = [1, 2]", cases=(1, 2))
    if fault == "script":
        (project.root / "new.py").unlink()
    assert project.run().cause == "replay_error"


@pytest.mark.parametrize(("cwd", "cause"), [("new", "prerequisite_missing"), ("{output}", None)])
def test_a_program_in_the_root_does_not_stand_in_for_one_in_the_cwd(project, cwd, cause):
    project.write("report", "#!/bin/sh\necho same\n").chmod(0o755)
    project.write("new/report", "#!/bin/sh\necho not executable\n")
    rewrite = f'rewrite = {{ command = "./report", cwd = "{cwd}" }}'
    project.configure(f'legacy.command = "echo same"\n{rewrite}')
    done = project.run()
    assert (done.cause, "`{root}/report`" in done.text) == (cause, bool(cause))
