"""No process outlives its time-out, its case or an interrupted run."""

import signal
import subprocess
import time

import psutil
import pytest

from tests.support.faults import MODES, misbehaving
from tests.support.scratch import HARNESS, clean_environment, hear_ctrl_c

pytestmark = pytest.mark.usefixtures("real_processes")


def survivors(project):
    def alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    pids = [int(pid) for pid in project.read("pids").split()]
    wait_until(lambda: not any(map(alive, pids)), seconds=5)
    return list(filter(alive, pids))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)


@MODES
def test_a_time_out_ends_the_whole_tree(project, mode):
    fault = "spawn(); spawn(start_new_session=True, env={}); time.sleep(600)"
    misbehaving(project, mode, fault, timeout=2)
    assert project.run().causes == {"1": None, "2": "replay_error", "3": None, "4": None}
    assert survivors(project) == []


@MODES
def test_children_left_behind_are_ended(project, mode):
    misbehaving(project, mode, "spawn(**quiet); spawn(start_new_session=True, **quiet)")
    assert project.run().code == 0
    assert survivors(project) == []


def test_output_that_a_leftover_child_could_still_add_to_is_not_trusted(project):
    misbehaving(project, "command", "spawn()")
    done = project.run()
    assert done.causes == {"1": None, "2": "replay_error", "3": None, "4": None}
    assert survivors(project) == []


@MODES
@pytest.mark.parametrize(("stop", "jobs"), [(signal.SIGINT, "1"), (signal.SIGTERM, "2")])
def test_an_interrupt_leaves_no_process_and_no_scratch_folder(project, tmp_path, mode, stop, jobs):
    misbehaving(project, mode, "spawn(start_new_session=True); time.sleep(600)", timeout=600)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    with subprocess.Popen(
        [*HARNESS, "run", "--jobs", jobs],
        cwd=project.root,
        env=clean_environment() | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        preexec_fn=hear_ctrl_c,
    ) as run:
        pids = project.root / "pids"
        wait_until(lambda: pids.exists() and pids.read_text())
        with pids.open("a") as file:
            file.writelines(f"{child.pid}\n" for child in psutil.Process(run.pid).children(True))
        run.send_signal(stop)
        assert b"Traceback" not in run.communicate(timeout=60)[1]
    assert run.returncode == 130
    assert survivors(project) == []
    assert list(scratch.iterdir()) == list((project.root / ".harness/runs").iterdir()) == []
