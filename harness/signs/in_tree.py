"""Files that appear in and around the project's tree while sides run."""

import os
import time
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from harness.config import Project
from harness.model import Doubt, Signs, Suspicion
from harness.signs.watched import changed_around, changed_in
from harness.system.reports import is_report
from harness.vcs import exports
from harness.wording import counted, storable

_SLACK_SECONDS = 1.0


class TreeWatch:
    """Looks once, at the end. A file is put down to the suites that ran when it was written."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._steps: list[tuple[float, float]] = []
        self._exports: dict[Path, set[str]] = defaultdict(set)
        self._started = time.time()
        self._spans: dict[str, tuple[float, float]] = {}

    def ran(
        self,
        suite: str,
        seconds: float,
        steps: Iterable[tuple[float, float]],
        ran_in: Iterable[Path],
    ) -> None:
        """`steps` says when a `build`, `setup` or `teardown` ran, which may write anywhere.

        `ran_in` holds the export of each side with a `ref`.
        """
        self._steps += steps
        for export in ran_in:
            self._exports[export].add(suite)
        now = time.time()
        self._spans[suite] = self._spans.get(suite, (now - seconds - _SLACK_SECONDS,))[0], now

    def signs(self) -> Iterator[tuple[str, Signs]]:
        """Each finding with a suite whose record it can go in."""
        for found in (*self._in_the_work_tree(), *self._in_exports()):
            yield found.suites[0], Signs((found,))

    def _in_the_work_tree(self) -> Iterator[Suspicion]:
        changed = self._outside_steps(changed_around(self._project, self._started))
        held = _files_held_open() if changed else set()
        by_suites: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for path, when in changed.items():
            # The harness's own output is still open, here or in a `tee`, and its sides have ended.
            if path not in held and not is_report(path):
                then = [name for name, (start, end) in self._spans.items() if start <= when <= end]
                by_suites[tuple(sorted(then or self._spans))].append(path)
        for suites, paths in by_suites.items():
            evidence = f"{self._in_words(paths)} changed while the sides ran"
            yield Suspicion(Doubt.WROTE_ELSEWHERE, evidence, suites=suites)

    def _in_exports(self) -> Iterator[Suspicion]:
        """An export is kept for later runs, which would find the file there and not write it."""
        for export, suites in self._exports.items():
            since = max(self._started, exports.made_at(export))
            if paths := exports.note_written(
                export, self._outside_steps(changed_in(export, since))
            ):
                evidence = (
                    f"{self._in_words(paths)} changed in the export of a `ref` while a side ran; "
                    "once no side writes there, delete the export"
                )
                yield Suspicion(Doubt.WROTE_ELSEWHERE, evidence, suites=tuple(sorted(suites)))

    def _outside_steps(self, times: dict[str, float]) -> dict[str, float]:
        starts, ends = (sorted(span[part] for span in self._steps) for part in (0, 1))
        return {p: when for p, when in times.items() if bisect(starts, when) == bisect(ends, when)}

    def _in_words(self, paths: list[str]) -> str:
        first = min(os.path.relpath(path, self._project.root) for path in paths)
        more = f" and {counted(len(paths) - 1, 'other file')}" if paths[1:] else ""
        return storable(first) + more


def _files_held_open() -> set[str]:
    import psutil

    listed = (process.info["open_files"] for process in psutil.process_iter(["open_files"]))
    return {file.path for files in listed for file in files or ()}
