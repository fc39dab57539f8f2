"""A case that misbehaves costs that case alone, and a run leaves nothing behind."""

import resource
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.scratch import HARNESS, clean_environment, hear_ctrl_c

pytestmark = pytest.mark.usefixtures("real_processes")
MODES = pytest.mark.parametrize("mode", ["case", "worker", "command"])
SPAWN = """
import subprocess
def spawn(**options):
    child = subprocess.Popen(["sleep", "600"], **options)
    with open("pids", "a") as pids:
        pids.write(f"{child.pid}\\n{os.getpid()}\\n")
quiet = dict(stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
"""


def misbehaving(project, mode, fault, timeout=30):
    """The second of four cases commits `fault`."""
    settings, body = f"timeout = {timeout}\n", f"{SPAWN}\nif x == 2: {fault}\nprint(x)\n"
    if mode == "command":
        project.commands("print(x)", body, settings, cases=[1, 2, 3, 4])
    else:
        settings += f'isolation = "{mode}"'
        project.functions("return x", body + "return x", settings, cases=[1, 2, 3, 4])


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
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("os.abort()", "SIGABRT"),
        ("os._exit(7)", "code 7"),
        ("[os.write(1, b'y' * 2**20) for _ in iter(int, 1)]", "more than 256 MiB"),
        ("[os.write(2, b'y' * 2**20) for _ in iter(int, 1)]", "more than 256 MiB"),
        ("os.closerange(0, 99)", "rewrite"),
        ("sys.stdout.close()", "rewrite"),
    ],
)
def test_a_fault_costs_one_case(project, mode, fault, words):
    misbehaving(project, mode, fault)
    done = project.run("--jobs", "1", env={"PYTHONUNBUFFERED": "1"})
    assert done.causes == {"1": None, "2": "replay_error", "3": None, "4": None}
    assert words in done.report["cases"][1]["problem"]


@pytest.mark.parametrize("mode", ["case", "worker"])
def test_leaving_without_returning_is_not_success(project, mode):
    misbehaving(project, mode, "os._exit(0)")
    assert project.run().causes["2"] == "replay_error"


@pytest.mark.parametrize("mode", ["case", "worker"])
def test_a_function_that_forks_answers_once(project, mode):
    misbehaving(project, mode, "os.fork()")
    assert project.run("--jobs", "1").code == 0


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


def test_a_job_that_is_killed_costs_one_case(project):
    misbehaving(project, "command", "os.kill(os.getppid(), signal.SIGKILL)")
    done = project.run("--jobs", "2")
    assert done.causes == {"1": None, "2": "replay_error", "3": None, "4": None}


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
