"""The time and peak memory of a whole process."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

# A child's peak memory starts from its parent's, so a small launcher stands between the two.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
child = os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ)
_, status, used = os.wait4(child, 0)
seconds = time.perf_counter() - start
with open(sys.argv[1], "w") as out:
    code = os.waitstatus_to_exitcode(status)
    print(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss, code, file=out)
"""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak resident memory of the largest single process."""
    exit_code: int
    stdout: str
    stderr: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} s CPU), {self.megabytes:,.0f} MB"


def measure(
    command: Sequence[str | Path], *, cwd: Path | None = None, runs: int = 1
) -> Measurement:
    """The quickest of `runs` runs, since whatever else the machine does can only add time."""
    return min((_once(command, cwd) for _ in range(runs)), key=lambda run: run.seconds)


def _once(command: Sequence[str | Path], cwd: Path | None) -> Measurement:
    with tempfile.NamedTemporaryFile("r") as figures:
        done = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, figures.name, *command],
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=True,
        )
        seconds, cpu_seconds, peak, code = figures.read().split()
    megabytes = int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Measurement(
        float(seconds), float(cpu_seconds), megabytes, int(code), done.stdout, done.stderr
    )


def machine() -> str:
    cores, load = os.cpu_count(), os.getloadavg()[0]
    return f"{cores} cores, load {load:.1f}, Python {sys.version.split()[0]}, {time.strftime('%F')}"
