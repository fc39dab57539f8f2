"""`harness coverage`: the lines and branches of each side's own code that no case reaches."""

import json
import os
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import ClassVar

from msgspec import Struct

from harness.config import Project, Selection, Suite
from harness.errors import PrerequisiteError
from harness.model import CaseResult, Notice, SideName
from harness.pipeline import Assignment, Findings, Progress, Work, do_locally, make_plan
from harness.sides import OwnCode, imported_by, is_python, locate, measuring_hook, search_path
from harness.system.scratch import scratch_folder
from harness.wording import counted

Arc = tuple[int, int]
"""From one line to another. A negative line is the way out of a function."""
Arcs = set[tuple[str, int, int]]
"""Each with its file."""


class FileCoverage(Struct, frozen=True, kw_only=True):
    path: Path
    name: str
    reached_lines: list[int]
    missing_lines: list[int]
    reached_branches: list[Arc]
    missing_branches: list[Arc]

    @property
    def reached(self) -> int:
        return len(self.reached_lines) + len(self.reached_branches)

    @property
    def total(self) -> int:
        return self.reached + len(self.missing_lines) + len(self.missing_branches)


class SideCoverage(Struct, frozen=True):
    suite: str
    side: SideName
    files: list[FileCoverage] = []
    not_measured: str = ""
    """Why there are no `files`."""

    @property
    def percent(self) -> float:
        return percent_of(self.files)


class Coverage(Struct, frozen=True):
    sides: list[SideCoverage]
    notices: list[Notice]

    @property
    def exit_code(self) -> int:
        levels = {notice.level for notice in self.notices}
        is_empty = not any(side.files for side in self.sides)
        return 1 if "failure" in levels else 3 if "inconclusive" in levels or is_empty else 0


def percent_of(files: list[FileCoverage]) -> float:
    """Rounded down to a tenth, so that 100 means all."""
    return 1000 * sum(file.reached for file in files) // sum(file.total for file in files) / 10


class Measuring(Work[tuple[CaseResult, dict[SideName, Arcs]]]):
    """Runs each Python side once on a case. A result has the arcs that are new to this job."""

    looks_for_state = False
    side_names: ClassVar[tuple[SideName, ...]] = ("legacy", "rewrite")

    def __init__(self, assignment: Assignment, suite: str, scratch: Path) -> None:
        super().__init__(assignment, suite, scratch)
        assert assignment.keep_in is not None
        self._logs = {
            name: assignment.keep_in / suite / name / scratch.name
            for name in self.suite.sides
            if name in self.side_names
        }
        self._known: dict[SideName, Arcs] = {name: set() for name in self._logs}

    def investigate(self, findings: Findings) -> None:
        for name, log in self._logs.items():
            launcher = self.sides.runner(name).driver.launcher
            if not launcher.hook and is_python(launcher.location):
                log.parent.mkdir(parents=True, exist_ok=True)
                launcher.hook = measuring_hook(launcher.location, log)
            if launcher.hook:
                self.sides.execute(findings, name)

    def result(self, findings: Findings) -> tuple[CaseResult, dict[SideName, Arcs]]:
        new: dict[SideName, Arcs] = {}
        if not self.suite.has_service:  # A server may be writing to its log at any time.
            for name, log in self._logs.items():
                new[name] = _take_arcs(log) - self._known[name]
                self._known[name] |= new[name]
        return findings.conclude_alone(), new


class MeasuringLegacy(Measuring):
    side_names = ("legacy",)


def measure(
    project: Project,
    selection: Selection,
    jobs: int | None,
    progress: Progress | None = None,
    work: type[Measuring] = Measuring,
) -> Coverage:
    plan = make_plan(project, selection)
    suites = [project.suites[name] for name in plan.tasks]
    arcs: dict[tuple[str, SideName], Arcs] = {
        (suite.name, side): set() for suite in suites for side in work.side_names
    }
    failed, count = [], 0
    with scratch_folder() as logs:
        assignment = Assignment(project=project, suites=plan.suites, repeats=1, keep_in=logs)
        with closing(do_locally(work, assignment, plan.tasks, jobs)) as batches:
            for done in batches:
                for result, new in done.results:
                    failed += [result] if result.problem else []
                    for side, reached in new.items():
                        arcs[done.suite, side] |= reached
                count += len(done.results)
                if progress is not None:
                    progress(count, len(failed), plan.size)
        for (name, side), reached in arcs.items():
            reached.update(*map(_take_arcs, (logs / name / side).glob("*")))
    sides = [_of_side(project, project.suites[name], side, arcs[name, side]) for name, side in arcs]
    floors = (_floor_notices(project.suites[s.suite], s) for s in sides if s.side == "legacy")
    return Coverage(sides, [*(each for found in floors for each in found), *_failures(failed)])


def coverage_notices(project: Project, jobs: int | None) -> list[Notice]:
    """For the gate: measures the legacy side of each suite that has a `min_coverage`."""
    names = tuple(name for name, suite in project.suites.items() if suite.min_coverage)
    if not names:
        return []
    return measure(project, Selection(suites=names), jobs, work=MeasuringLegacy).notices


def _take_arcs(log: Path) -> Arcs:
    arcs: Arcs = set()
    with suppress(FileNotFoundError):
        for line in log.read_bytes().splitlines():
            with suppress(ValueError):  # Its process was killed as it wrote.
                file, pairs = json.loads(line)
                arcs.update((file, *pair) for pair in pairs)
        log.unlink()
    return arcs


def _of_side(project: Project, suite: Suite, name: SideName, arcs: Arcs) -> SideCoverage:
    from coverage import CoverageException

    def not_measured(why: str) -> SideCoverage:
        return SideCoverage(suite.name, name, not_measured=why)

    if (side := suite.side(name)) is None:
        return not_measured("the suite has no such side")
    try:
        location = locate(project, side)
    except PrerequisiteError as error:
        return not_measured(str(error))
    if not is_python(location):
        return not_measured("it is not a Python program that the harness starts")
    own = OwnCode(location)
    ran = {Path(file) for file in {file for file, _, _ in arcs} if Path(file) in own}
    if not ran:
        return not_measured("none of its own code was seen to run")
    # A module that only an unreached line imports is unreached code too.
    named = {*ran, *(file for file in location.code_files() if file.suffix == ".py")}
    files = {*named, *imported_by(named, search_path(location), own.top)}
    try:
        found = _analysed({f.resolve() for f in files if f.resolve() in own}, arcs, location.root)
    except (CoverageException, SyntaxError, UnicodeError) as error:
        return not_measured(f"coverage.py cannot read its code: {error}")
    return SideCoverage(suite.name, name, found) if found else not_measured("it has no statements")


def _analysed(files: set[Path], arcs: Arcs, root: Path) -> list[FileCoverage]:
    import coverage

    by_file: dict[str, list[Arc]] = {str(file): [] for file in files}
    for file, start, end in arcs:
        if file in by_file:
            by_file[file].append((start, end))
    library = coverage.Coverage(data_file=None, branch=True, config_file=False)
    with (
        tempfile.NamedTemporaryFile() as report,
        warnings.catch_warnings(action="ignore"),
        closing(library.get_data()) as data,
    ):
        data.add_arcs(by_file)
        library.json_report(list(by_file), outfile=report.name)
        told = json.loads(Path(report.name).read_bytes())["files"]
    found = [
        FileCoverage(
            path=Path(name).resolve(),
            name=os.path.relpath(name, root),
            reached_lines=each["executed_lines"],
            missing_lines=each["missing_lines"],
            reached_branches=list(map(tuple, each["executed_branches"])),
            missing_branches=list(map(tuple, each["missing_branches"])),
        )
        for name, each in told.items()
    ]
    return sorted((file for file in found if file.total), key=lambda file: file.name)


def _floor_notices(suite: Suite, legacy: SideCoverage) -> Iterator[Notice]:
    if not (least := suite.min_coverage):
        return
    if legacy.not_measured:
        why = f"{suite.name} has a `min_coverage`, and legacy was not measured"
        yield Notice("inconclusive", f"{why}: {legacy.not_measured}")
    elif 100 * sum(f.reached for f in legacy.files) < least * sum(f.total for f in legacy.files):
        yield Notice(
            "failure",
            f"the cases of {suite.name} reach {legacy.percent:g}% of legacy's lines and branches, "
            f"below its `min_coverage` of {least:g}\n"
            f"add cases for what `harness coverage --suite {suite.name}` lists as missing",
        )
    elif least <= 1:
        yield Notice("warning", f"the `min_coverage` of {suite.name} is a percentage: {least:g}%")


def _failures(failed: list[CaseResult]) -> Iterator[Notice]:
    if failed:
        yield Notice(
            "inconclusive",
            f"{counted(len(failed), 'case')} did not run soundly, so the figures prove nothing\n"
            f"{failed[0].name}: {failed[0].problem}",
        )
