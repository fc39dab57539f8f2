"""Finding the processes that a command started, also those that have lost their parent.

A daemon may leave its session, close its files and empty its environment, but it keeps its
resource limits. So on Linux each process is marked, in a limit that the kernel does not enforce,
with a number that stands for its command's scratch folder. A subreaper would adopt the orphans of
whatever program embeds the harness as well, and could not tell them from a side's.
"""

import hashlib
import os
import re
import resource
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

SCRATCH_PREFIX = "harness-"  # Short, since a socket's path in `TMPDIR` may have 104 bytes.
_RLIMIT_LOCKS = 10
_SWEEPS = 10


def start_marked(argv: Sequence[str], scratch: str, **options: Any) -> "subprocess.Popen[bytes]":
    """A process in a session of its own. `scratch` is any folder in the command's."""
    if sys.platform != "linux":
        return subprocess.Popen(argv, start_new_session=True, **options)
    before = resource.getrlimit(_RLIMIT_LOCKS)
    marked = (_inherited_mark(scratch), before[1])
    # A mark that is inherited is there from the start, but other threads' children would get it.
    if threading.active_count() == 1:
        try:
            _set_limit(0, marked)
            return subprocess.Popen(argv, start_new_session=True, **options)
        finally:
            _set_limit(0, before)
    process = subprocess.Popen(argv, start_new_session=True, **options)
    _set_limit(process.pid, marked)
    return process


def end_strays(scratch: str) -> None:
    """Ends each process that has this folder's mark, or its `TMPDIR` in this folder."""
    import psutil

    mark = _mark(scratch)
    for _ in range(_SWEEPS):
        strays = []
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                if _has_mark(pid, mark) or _works_in(process.environ(), scratch):
                    process.kill()
                    strays.append(process)
        if not strays:
            return


def _works_in(env: dict[str, str], scratch: str) -> bool:
    return env.get("TMPDIR", "").startswith(f"{scratch}/")


def _has_mark(pid: int, mark: int) -> bool:
    if sys.platform == "linux" and pid != os.getpid():
        with suppress(OSError):
            return resource.prlimit(pid, _RLIMIT_LOCKS)[0] == mark
    return False


def _set_limit(pid: int, limits: tuple[int, int]) -> None:
    if sys.platform == "linux":
        with suppress(OSError, ValueError):  # It has ended, or the hard limit is lower.
            resource.prlimit(pid, _RLIMIT_LOCKS, limits)


@lru_cache(maxsize=16)
def _inherited_mark(scratch: str) -> int:
    whole = re.match(rf".*/{SCRATCH_PREFIX}[^/]+", scratch, re.DOTALL)
    return _mark(whole[0] if whole else scratch)


def _mark(folder: str) -> int:
    return 2**60 + int.from_bytes(hashlib.sha256(os.fsencode(folder)).digest()[:7])
