"""A project whose rewrite misbehaves in one case."""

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
