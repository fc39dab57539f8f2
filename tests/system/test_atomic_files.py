"""Killing a command that writes `frozen/`, or failing its write, leaves old state or new."""

import itertools
import shutil
import subprocess
import sys

import pytest

from tests.support.scratch import FUNCTION_SUITE, clean_environment

SABOTEUR = """
import errno, os, sys
from harness.cli import main

how, countdown = sys.argv.pop(1), int(sys.argv.pop(1))

def on_event(event, arguments):
    global countdown
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event in ("os.rename", "os.remove", "os.link", "shutil.rmtree"):
        if "frozen" in str(arguments[0]) or "staging" in str(arguments[0]):
            countdown -= 1
            if countdown == 0:
                print("sabotaged", flush=True)
                if how == "kill":
                    os.kill(os.getpid(), 9)
                raise OSError(errno.ENOSPC, "No space left on device")

sys.addaudithook(on_event)
main()
"""


def state(project):
    files = (path for path in (project.root / "frozen").rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if path.suffix != ".tmp"}


@pytest.mark.parametrize("how", ["kill", "full disk"])
@pytest.mark.parametrize(
    "command", [["lock"], ["freeze", "--reason", "r"], ["calibrate", "--runs", "2"]]
)
def test_at_every_write(project, tmp_path, how, command):
    suite = FUNCTION_SUITE + ('baseline = "snapshot"\n' if command[0] == "freeze" else "")
    project.functions("return x", "return x + 0", cases=[1])
    project.configure(f"{suite}\n[suite.t]{suite}")
    assert project.harness(*command).code == 0
    old = state(project)
    shutil.copytree(project.root / "frozen", tmp_path / "old")
    project.lines(2)
    assert project.harness(*command).code == 0
    new = state(project)
    assert new != old
    for countdown in itertools.count(1):
        shutil.rmtree(project.root / "frozen")
        shutil.rmtree(project.root / ".harness", ignore_errors=True)
        shutil.copytree(tmp_path / "old", project.root / "frozen")
        done = subprocess.run(
            [sys.executable, "-c", SABOTEUR, how, str(countdown), *command]
            + ([] if command == ["lock"] else ["--jobs", "1"]),
            cwd=project.root,
            env=clean_environment() | {"TMPDIR": str(tmp_path)},
            capture_output=True,
            text=True,
        )
        assert "Traceback" not in done.stderr
        assert state(project) in (old, new)
        if done.returncode > 0:
            assert "the disk is full" in done.stderr
        if "sabotaged" not in done.stdout:
            break
    assert countdown > 2
    assert state(project) == new
