"""A project whose rewrite misbehaves in one case."""

import time

import psutil
import pytest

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


def assert_blames_the_disk(code, text):
    assert code == 3
    assert "the disk is full" in text
    assert "legacy" not in text
    assert "rewrite" not in text
