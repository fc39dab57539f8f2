"""No process outlives its time-out, its case or an interrupted run."""

import signal
import subprocess

import psutil
import pytest

from tests.support.faults import MODES, misbehaving, survivors, wait_until
from tests.support.scratch import HARNESS, clean_environment, hear_ctrl_c

pytestmark = pytest.mark.usefixtures("real_processes")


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
@pytest.mark.parametrize(
    ("stop", "jobs"), [(signal.SIGINT, "1"), (signal.SIGTERM, "2"), (signal.SIGHUP, "2")]
)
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


def hanging_run(project, scratch, jobs, **options):
    """A run whose second case has begun, and waits for a file named `go`."""
    wait = "[time.sleep(0.02) for _ in iter(Path('go').exists, True)]"
    misbehaving(project, "command", f"spawn(**quiet); {wait}", timeout=600)
    scratch.mkdir()
    env = clean_environment() | {"TMPDIR": str(scratch)}
    run = subprocess.Popen([*HARNESS, "run", "--jobs", jobs], cwd=project.root, env=env, **options)
    wait_until(lambda: (project.root / "pids").exists() and project.read("pids"))
    return run


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_killed_run_leaves_no_process_and_no_scratch_folder(project, tmp_path, jobs):
    with hanging_run(project, tmp_path / "scratch", jobs) as run:
        with (project.root / "pids").open("a") as file:
            file.writelines(f"{child.pid}\n" for child in psutil.Process(run.pid).children(True))
        run.kill()
    wait_until(lambda: not any((tmp_path / "scratch").iterdir()))
    assert list((tmp_path / "scratch").iterdir()) == []
    assert survivors(project) == []


def test_a_later_run_clears_up_after_a_killed_one_and_spares_a_live_one(project, tmp_path):
    scratch = tmp_path / "scratch"
    with hanging_run(project, scratch, "1") as run:
        try:
            (scratch / "harness-usersown").mkdir()
            before = set(scratch.iterdir())
            assert project.run("--case", "1", env={"TMPDIR": str(scratch)}).code == 0
            assert set(scratch.iterdir()) == before
            for child in psutil.Process(run.pid).children():
                if "janitor" in child.cmdline():
                    child.kill()
        finally:
            run.kill()
    assert project.run("--case", "1", env={"TMPDIR": str(scratch)}).code == 0
    assert [path.name for path in scratch.iterdir()] == ["harness-usersown"]
    assert len(list((project.root / ".harness/runs").iterdir())) == 2
    assert survivors(project) == []


def test_under_nohup_a_hangup_stops_nothing(project, tmp_path):
    def nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    with hanging_run(project, tmp_path / "scratch", "1", preexec_fn=nohup) as run:
        run.send_signal(signal.SIGHUP)
        project.write("go", "")
    assert run.returncode == 0
