"""What only Linux can do: find any daemon, and give a test a small disk."""

import subprocess
import sys

import pytest

from tests.support.faults import MODES, assert_blames_the_disk, misbehaving, survivors
from tests.support.scratch import HARNESS, clean_environment, require

CARELESS = """
try:
    (out / "big.txt").write_bytes(b"x" * 2**22)
except OSError:
    pass
"""


DAEMON = "spawn(start_new_session=True, env={}, **quiet)"
HOST = """
import subprocess, sys, threading, harness
threading.Thread(target=threading.Event().wait, daemon=True).start() if sys.argv[1] else None
own = subprocess.Popen(["sleep", "600"], start_new_session=True, env={})
try:
    assert harness.run(jobs=1).exit_code == 0
    assert own.poll() is None
finally:
    own.kill()
"""


@MODES
def test_a_daemon_with_its_own_session_and_environment_is_ended(project, mode):
    misbehaving(project, mode, DAEMON)
    assert project.run("--jobs", "2" if mode == "case" else "1").code == 0
    assert survivors(project) == []


@pytest.mark.parametrize(("mode", "threads"), [("command", ""), ("worker", "threads")])
def test_inside_another_program_only_the_sides_processes_are_ended(project, mode, threads):
    misbehaving(project, mode, DAEMON)
    host = [sys.executable, "-c", HOST, threads]
    subprocess.run(host, cwd=project.root, env=clean_environment(), check=True)
    assert survivors(project) == []


def test_outputs_that_were_cut_short_alike_do_not_pass(project, tmp_path):
    """The disk is a small one in a private mount namespace."""
    (disk := tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=1m none "$TMPDIR" && exec "$@"'
    on_it = [require("unshare"), "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    options = {"cwd": project.root, "env": clean_environment() | {"TMPDIR": str(disk)}}
    assert not subprocess.run([*on_it, "true"], **options).returncode, (
        "prerequisite missing: mounts"
    )
    project.commands(CARELESS, CARELESS + "pass", cases=[1])
    done = subprocess.run([*on_it, *HARNESS, "run"], capture_output=True, text=True, **options)
    assert_blames_the_disk(done.returncode, done.stdout + done.stderr)
    assert str(disk) in done.stderr
