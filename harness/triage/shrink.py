"""`harness shrink`: the least of an input on which both sides still differ by one cause."""

import glob
import hashlib
import os
import time
from collections.abc import Callable
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from harness.config import Project, Selection, read_conversation, read_text, require_outside_corpora
from harness.errors import ConfigError, ToolingError
from harness.formats import Holds, cut_list, format_of, holds_with
from harness.model import Case, CaseResult, Cause, Difference
from harness.pipeline import Assignment, Job, Judging, Task, make_plan
from harness.system.atomic_files import write_whole
from harness.system.deadlines import OutOfTime, time_limit
from harness.system.folders import remove_tree
from harness.system.scratch import scratch_folder
from harness.verdict import is_markup, tip

Files = dict[str, bytes]
"""A folder's files by their paths in it, or one file by its name."""

_LINE_FILE = "line.json"
_PATIENCE = 10
"""A cut input that takes this many times as long as the whole one has hung."""


class Shrunk(Struct, kw_only=True):
    """The smallest input so far, and how the search for it went."""

    files: Files
    first_size: int
    difference: Difference
    """As it shows on the smallest input."""
    other_causes: int
    tries: int = 0
    ending: Literal["done", "budget", "interrupted"] = "done"

    @property
    def size(self) -> int:
        return _size(self.files)


def shrink(
    project: Project,
    name: str,
    to: Path,
    *,
    place: str | None,
    budget: float,
    progress: Callable[[Shrunk], None],
) -> Shrunk:
    """Writes the smallest input so far to `to`, however the search ends."""
    assignment, task = _assignment(project, name)
    source = _Source(project, task.case)
    _require_harmless(project, to, source)
    with scratch_folder() as scratch:
        started = time.monotonic()
        with closing(Job(Judging, assignment, scratch)) as job:
            found = _open_differences(job.do([task]).results[0])
        spent = time.monotonic() - started
        files, causes = source.read(), {_cause(difference) for difference in found}
        best = Shrunk(
            files=files,
            first_size=_size(files),
            difference=_chosen(found, place),
            other_causes=len(causes) - 1,
        )
        try:
            with closing(Job(Judging, _hasty(assignment, spent), scratch)) as job:
                search = _Search(job, task, source, scratch / "input", best, progress)
                search.run(budget - spent)
        finally:
            source.write(best.files, to)
    return best


class _Source:
    """A case as files, whether it is a file, a folder or a line."""

    def __init__(self, project: Project, case: Case) -> None:
        if case.path is None:
            raise ConfigError(f"suite {case.suite} has no `corpus`, so there is no input to cut.")
        self._root, self._case, self._path = project.root, case, project.root / case.path
        self._is_conversation = project.suites[case.suite].has_service
        self.is_folder = self._path.is_dir()

    def read(self) -> Files:
        if self._case.line is not None:
            return {_LINE_FILE: self._case.line.encode()}
        if not self.is_folder:
            return {self._path.name: self._path.read_bytes()}
        inside = [Path(at, n) for at, _, ns in os.walk(self._path, followlinks=True) for n in ns]
        return {str(path.relative_to(self._path)): path.read_bytes() for path in sorted(inside)}

    def write(self, files: Files, to: Path) -> None:
        if not self.is_folder:
            (content,) = files.values()
            write_whole(to, content if self._case.line is None else content + b"\n")
            return
        to.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            write_whole(to / name, content)
            if os.access(self._path / name, os.X_OK):
                (to / name).chmod(0o755)

    def cut(self, name: str, content: bytes, holds: Holds[bytes]) -> bytes:
        """Less of one of its files. A conversation loses whole requests, and nothing else."""
        if not self._is_conversation:
            return _cut_file(name, content, holds)
        from harness.conversations import with_only

        # Each round starts from the case itself, where every request still has its own number.
        text = read_text(self._path, name)
        every = list(range(len(read_conversation(self._root, self._case).requests)))
        kept = cut_list(every, lambda some: holds(with_only(text, name, some).encode()))
        return with_only(text, name, kept).encode()

    def as_case(self, files: Files, folder: Path) -> Case:
        """Under the same id and file name, on which fixtures, checks and programs may depend."""
        if self._case.line is not None:
            return replace(self._case, line=files[_LINE_FILE].decode())
        remove_tree(folder)
        self.write(files, folder / self._path.name)
        return replace(self._case, path=str(folder / self._path.name))


class _Search:
    def __init__(
        self,
        job: Job[CaseResult],
        task: Task,
        source: _Source,
        folder: Path,
        best: Shrunk,
        progress: Callable[[Shrunk], None],
    ) -> None:
        self._job, self._task, self._source, self._folder = job, task, source, folder
        self._best, self._progress = best, progress
        self._cause = _cause(best.difference)
        self._known: dict[bytes, bool] = {}

    def run(self, seconds: float) -> None:
        try:
            with time_limit(seconds):
                before = None
                while self._best.files != before:
                    before = self._best.files
                    self._cut(before)
        except OutOfTime:
            self._best.ending = "budget"
        except KeyboardInterrupt:
            self._best.ending = "interrupted"

    def _cut(self, files: Files) -> None:
        if self._source.is_folder:
            files = dict(cut_list(list(files.items()), lambda kept: self._holds(dict(kept))))
        for name in files:
            holds = holds_with(files, name, self._holds)
            files = files | {name: self._source.cut(name, files[name], holds)}

    def _holds(self, files: Files) -> bool:
        digest = hashlib.sha256(repr(files).encode()).digest()
        if digest not in self._known:
            self._known[digest] = self._try(files)
        return self._known[digest]

    def _try(self, files: Files) -> bool:
        task = replace(self._task, case=self._source.as_case(files, self._folder))
        (result,) = self._job.do([task]).results
        differences = result.differences if result.cause is Cause.LOGIC_FIDELITY_GAP else ()
        same = [d for d in differences if d.issue is None and _cause(d) == self._cause]
        best = self._best
        best.tries += 1
        # A database keeps its size until a whole page of it is free.
        if same and (_size(files), len(files)) <= (best.size, len(best.files)):
            best.files, best.difference = files, same[0]
        self._progress(best)
        return bool(same)


def _cut_file(name: str, content: bytes, holds: Holds[bytes]) -> bytes:
    def encoded(text: str) -> bytes:
        return text.encode(errors="surrogateescape")

    text = content.decode(errors="surrogateescape")
    return encoded(format_of(name).shrink(text, lambda smaller: holds(encoded(smaller))))


def _size(files: Files) -> int:
    return sum(map(len, files.values()))


def _cause(found: Difference) -> tuple[str, ...]:
    """In markup, what holds an element may be cut away."""
    pattern = tip(found.pattern) if is_markup(found) else found.pattern
    return found.output, pattern, found.kind, found.message if is_markup(found) else ""


def _assignment(project: Project, name: str) -> tuple[Assignment, Task]:
    suite, _, case = name.partition("/")
    if not case:
        raise ConfigError(f"`{name}` is not SUITE/CASE. `harness show` names the failing cases.")
    plan = make_plan(project, Selection(suites=(glob.escape(suite),), cases=(name,)))
    tasks = plan.tasks[suite]
    named = [task for task in tasks if task.case.id == case] or tasks
    if len(named) > 1:
        raise ConfigError(f"`{name}` matches {len(named):,} cases. Name one.")
    if project.suites[suite].legacy is None or project.suites[suite].baseline == "expected":
        raise ConfigError(f"suite {suite} has no legacy side, and shrinking runs both sides live.")
    task = named[0] if named[0].case.missing else replace(named[0], unlocked="")
    return Assignment(project=project, suites=plan.suites, live=True), task


def _hasty(assignment: Assignment, spent: float) -> Assignment:
    """Each side runs once, and is not waited for long, unless a time-out is itself an answer."""
    project, patience = assignment.project, Decimal(round(1 + spent * _PATIENCE))
    suites = {
        name: replace(suite, timeout=min(suite.timeout, patience))
        for name, suite in project.suites.items()
        if "timeout" not in suite.rejects
    }
    return replace(assignment, repeats=1, project=replace(project, suites=project.suites | suites))


def _require_harmless(project: Project, to: Path, source: _Source) -> None:
    require_outside_corpora(project, "--to", to)
    if source.is_folder and to.exists() and (not to.is_dir() or any(to.iterdir())):
        raise ConfigError(f"--to: `{to}` is taken, and the case is a folder. Name a new folder.")
    if not source.is_folder and to.is_dir():
        raise ConfigError(f"--to: `{to}` is a folder. Name a file.")


def _open_differences(result: CaseResult) -> list[Difference]:
    if result.passed:
        raise ConfigError(f"{result.name} passes when both sides run live. Name a case that fails.")
    if result.cause is not Cause.LOGIC_FIDELITY_GAP:
        raise ToolingError(
            f"{result.name} is {result.cause}, so it has no steady difference to keep: "
            f"{result.problem}\nnext: {result.advice}"
        )
    return [found for found in result.differences if found.issue is None]


def _chosen(found: list[Difference], place: str | None) -> Difference:
    for difference in found:
        if place in (None, difference.path, difference.pattern, _cause(difference)[1]):
            return difference
    places = ", ".join(list(dict.fromkeys(f"`{each.pattern}`" for each in found))[:10])
    raise ConfigError(f"--path: the case does not differ at `{place}`. It does at {places}.")
