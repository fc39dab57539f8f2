"""How long one call took, by the clock and in processor time."""

from __future__ import annotations

import _thread
import contextlib
import os
import sys
import time
from typing import Any

_thread_time = getattr(time, "thread_time", time.process_time)  # macOS lacks it before 3.10.


class Stopwatch:
    """Processor time counts the call's threads and child processes, and leaves out its imports."""

    def __init__(self, with_processor_time: bool) -> None:
        self._with_processor_time = with_processor_time
        self._importing: set[int] = set()
        # Each kind of import goes through this function, and only for a module not yet loaded.
        self._importer = vars(sys.modules["_frozen_importlib"])
        self._load = self._importer["_find_and_load"]
        if with_processor_time:
            self._importer["_find_and_load"] = self._timed_load
        self.start()

    def start(self) -> None:
        self._in_imports = 0.0
        self._spent_before = _spent() if self._with_processor_time else None
        self._started = time.perf_counter()

    def read(self) -> dict[str, float]:
        """Without processor time if a child is running whose time the system does not tell."""
        times = {"seconds": time.perf_counter() - self._started}
        if self._spent_before is not None and (spent := _spent()) is not None:
            times["processor_seconds"] = max(0.0, spent - self._spent_before - self._in_imports)
        return times

    def close(self) -> None:
        if self._with_processor_time:
            self._importer["_find_and_load"] = self._load

    def _timed_load(self, *arguments: Any) -> Any:
        """A forked call would otherwise pay in every case for what a program imports once."""
        thread, started = _thread.get_ident(), _thread_time()
        if thread in self._importing:
            return self._load(*arguments)
        self._importing.add(thread)
        try:
            return self._load(*arguments)
        finally:
            self._importing.discard(thread)
            self._in_imports += _thread_time() - started


def has_children() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except (ChildProcessError, AttributeError):
        return False
    return True


def _spent() -> float | None:
    import resource  # Only when asked for, since a user's module may have this name.

    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    own = time.process_time() + ended.ru_utime + ended.ru_stime
    if not has_children():
        return own
    return own + _of_descendants() if os.path.exists("/proc/self/stat") else None


def _of_descendants() -> float:
    """Of those not yet waited for, such as a pool that is kept for the next call."""
    children: dict[int, list[tuple[int, int]]] = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()
            parent, ticks = int(fields[1]), sum(map(int, fields[11:15]))
            children.setdefault(parent, []).append((int(pid), ticks))
    family = children.pop(os.getpid(), [])
    for member, _ in family:
        family.extend(children.pop(member, ()))
    return sum(ticks for _, ticks in family) / os.sysconf("SC_CLK_TCK")
