"""The results that runs keep under `.harness/`."""

import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.scratch import HARNESS, clean_environment

pytestmark = pytest.mark.usefixtures("real_processes")


def test_two_runs_at_once(project):
    meet = "Path(f'mark{x}').touch()\nwhile not Path(f'mark{3 - x}').exists(): time.sleep(0.01)"
    project.functions("return 1", f"{meet}\nreturn x", cases=[1, 2])
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda case: project.harness("run", "--case", case), "12")
    assert (first.code, second.code) == (0, 1)
    assert "0 of 1 case" in second.stdout


def test_only_the_last_few_runs_are_kept_and_git_sees_none(project):
    project.configure('legacy.command = "echo a"\nrewrite.command = "echo b"')
    project.commit("Start")
    for _ in range(7):
        project.harness("run")
    assert len(list((project.root / ".harness/runs").iterdir())) == 5
    assert project.git("status", "--porcelain") == ""


def test_a_write_that_fails_is_a_clear_error(project):
    project.functions("return 'a' * 50_000", "return 'b' * 50_000")
    done = subprocess.run(
        [*HARNESS, "run"],
        cwd=project.root,
        env=clean_environment(),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000)),
    )
    assert (done.returncode, done.stderr[:7]) == (3, "error: ")
    assert "no run has finished" in project.harness("show").stderr
