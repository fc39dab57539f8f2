"""Measures a side's process with the harness's copy of coverage.py, and logs the arcs that it runs.

An arc is coverage.py's pair of lines, of which a negative one is the way into or out of a function.
A line of the log is JSON: a file, and arcs in it.
"""

from __future__ import annotations

import atexit
import dis
import fnmatch
import functools
import json
import os
import sys
import threading
import warnings
from collections.abc import Iterable
from types import FrameType
from typing import Any, Callable


def start(load: Callable[[str, str], Any], lent: str, log: str, include: list[str]) -> None:
    """`lent` is the `__init__.py` of coverage.py, and `include` has globs of files."""
    try:
        coverage = sys.modules.get("coverage") or load("coverage", lent)
        measure(coverage, ArcLog(log), include)
    except Exception:  # It was written for a newer Python, and can fail here in any way.
        for name in [name for name in sys.modules if name.partition(".")[0] == "coverage"]:
            del sys.modules[name]
        trace(ArcLog(log), include)


class ArcLog:
    def __init__(self, path: str) -> None:
        self._path = path
        self._known: dict[str, set[tuple[int, int]]] = {}

    def add(self, file: str, arcs: Iterable[tuple[int, int]]) -> None:
        known = self._known.setdefault(file, set())
        new = [arc for arc in arcs if arc not in known]
        if new:
            known.update(new)
            with open(self._path, "ab", buffering=0) as log:
                log.write(f"{json.dumps([file, new])}\n".encode())


def measure(coverage: Any, log: ArcLog, include: list[str]) -> None:
    measured = coverage.Coverage(
        data_file=None, auto_data=True, branch=True, include=include, config_file=False
    )

    def save() -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            data = measured.get_data()
        for file in data.measured_files():
            log.add(file, data.arcs(file) or ())

    measured.save = save  # A data file for each of 100,000 cases would fill a disk.
    measured.set_option("run:disable_warnings", ["no-data-collected", "no-ctracer"])
    measured.set_option("run:sigterm", True)  # That is how a server is stopped.
    measured.set_option("run:patch", ["_exit"])
    measured.start()


def trace(log: ArcLog, include: list[str]) -> None:
    """Where coverage.py cannot run, this notes the same arcs for it to analyse."""

    @functools.lru_cache(maxsize=None)
    def measured_as(name: str) -> str | None:
        file = os.path.realpath(name)
        return file if any(fnmatch.fnmatchcase(file, each) for each in include) else None

    def on_call(frame: FrameType, _event: str, _value: Any) -> Any:
        file = measured_as(frame.f_code.co_filename)
        # A generator that goes on has its tracer still.
        return file and (frame.f_trace or frame_tracer(log, file, frame.f_code.co_firstlineno))

    threading.settrace(on_call)
    sys.settrace(on_call)
    atexit.register(sys.settrace, None)


def frame_tracer(log: ArcLog, file: str, first_line: int) -> Any:
    last = -first_line

    def on_event(frame: FrameType, event: str, _value: Any) -> Any:
        nonlocal last
        if event == "line":
            log.add(file, [(last, frame.f_lineno)])
            last = frame.f_lineno
        elif event == "return" and not is_yielding(frame):
            log.add(file, [(last, -first_line)])
        return on_event

    return on_event


def is_yielding(frame: FrameType) -> bool:
    this, *rest = (dis.opname[op] for op in frame.f_code.co_code[frame.f_lasti :: 2][:2])
    return this == "YIELD_VALUE" or rest == ["YIELD_FROM"]
