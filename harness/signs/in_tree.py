"""Files that appear in the project's tree while sides run."""

import os
import re
import time
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from harness.config import Project
from harness.model import Doubt, Signs, Suspicion
from harness.sides import work_tree_location
from harness.system.atomic_files import STATE_FOLDER
from harness.system.reports import is_report
from harness.wording import counted

_MOST_FILES = 200_000
_SLACK_SECONDS = 1.0
_TOOL_FOLDERS = {
    ".git",
    STATE_FOLDER,
    "__pycache__",
    "node_modules",
    ".hypothesis",
    ".idea",
    ".vscode",
}
_MARKS_A_TOOL_FOLDER = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"}
_TOOL_FILE = re.compile(r"\.coverage.*|\.DS_Store|\.harness-.*\.tmp|.*\.sw[a-p]")


class TreeWatch:
    """Looks once, at the end. A file is put down to the suites that ran when it was written."""

    def __init__(self, project: Project) -> None:
        self._root = project.root
        self._folders = _watched_folders(project)
        self._steps: list[tuple[float, float]] = []
        self._started = time.time()
        self._spans: dict[str, tuple[float, float]] = {}

    def ran(self, suite: str, seconds: float, steps: Iterable[tuple[float, float]]) -> None:
        """`steps` says when a `build`, `setup` or `teardown` ran, which may write anywhere."""
        self._steps += steps
        now = time.time()
        self._spans[suite] = self._spans.get(suite, (now - seconds - _SLACK_SECONDS,))[0], now

    def signs(self) -> Iterator[tuple[str, Signs]]:
        """Each finding with a suite whose record it can go in."""
        for found in self._suspicions():
            yield found.suites[0], Signs((found,))

    def _suspicions(self) -> Iterator[Suspicion]:
        changed = self._outside_steps(
            {p: when for p, when in self._times() if when > self._started}
        )
        held = _files_held_open() if changed else set()
        by_suites: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for path, when in changed.items():
            # The harness's own output is still open, here or in a `tee`, and its sides have ended.
            if path not in held and not is_report(path):
                then = [name for name, (start, end) in self._spans.items() if start <= when <= end]
                by_suites[tuple(sorted(then or self._spans))].append(
                    os.path.relpath(path, self._root)
                )
        for suites, names in by_suites.items():
            more = f" and {counted(len(names) - 1, 'other file')}" if names[1:] else ""
            first = min(names).encode(errors="backslashreplace").decode()
            yield Suspicion(
                Doubt.WROTE_ELSEWHERE, f"{first}{more} changed while the sides ran", suites=suites
            )

    def _outside_steps(self, times: dict[str, float]) -> dict[str, float]:
        starts, ends = (sorted(span[part] for span in self._steps) for part in (0, 1))
        return {p: when for p, when in times.items() if bisect(starts, when) == bisect(ends, when)}

    def _times(self) -> Iterator[tuple[str, float]]:
        for path in islice(chain.from_iterable(map(self._files, self._folders)), _MOST_FILES):
            with suppress(OSError):
                yield path, os.lstat(path).st_ctime

    def _files(self, top: Path) -> Iterator[str]:
        for parent, folders, names in os.walk(top):
            if parent != str(top) and not _MARKS_A_TOOL_FOLDER.isdisjoint(names + folders):
                folders.clear()
                continue
            folders[:] = [name for name in folders if name not in _TOOL_FOLDERS]
            yield from (f"{parent}/{name}" for name in names if not _TOOL_FILE.fullmatch(name))


def _watched_folders(project: Project) -> list[Path]:
    """The root, and each side's `cwd` that is elsewhere in the repository."""
    root = project.root
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    sides = (side for suite in project.suites.values() for side in suite.sides.values())
    cwds = {work_tree_location(project, side).cwd for side in sides}
    folders = {root, *(cwd for cwd in cwds if cwd.is_relative_to(top))}
    return [folder for folder in folders if folders.isdisjoint(folder.parents)]


def _files_held_open() -> set[str]:
    import psutil

    listed = (process.info["open_files"] for process in psutil.process_iter(["open_files"]))
    return {file.path for files in listed for file in files or ()}
