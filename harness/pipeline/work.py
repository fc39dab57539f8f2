"""The part of a command that a job does case by case, and the job that does it."""

import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from harness.diff import with_inputs
from harness.errors import ConfigError, PrerequisiteError, ToolingError, UnreadableError
from harness.formats import is_as_seeded
from harness.model import DATABASE_OUTPUT, CaseResult, Cause, Outcome, ProcessorTime, SideName
from harness.pipeline.advice import OUR_FAULT
from harness.pipeline.conversations import with_exact_statuses
from harness.pipeline.findings import Findings
from harness.pipeline.given import given_inputs
from harness.pipeline.plan import Assignment, Task
from harness.pipeline.rulebooks import Rulebooks
from harness.pipeline.shared_state import StateHints
from harness.pipeline.sides import Observed, Sides
from harness.pipeline.timing import processor_time_of
from harness.rules import Purpose
from harness.signs import SuiteWatch
from harness.system.folders import remove_tree
from harness.verdict import compare_outcomes
from harness.waivers import Waivers

T = TypeVar("T")


class Done(Struct, Generic[T], frozen=True):
    """A job's answer to one batch of tasks."""

    suite: str
    results: list[T]
    observed: Observed
    seconds: float
    processor_time: ProcessorTime = ProcessorTime()
    """Of these results' cases, in a suite with `max_slowdown`."""


class Work(ABC, Generic[T]):
    """What a command does with each case of one suite. A subclass fills in the two steps."""

    looks_for_state = True
    """Whether the workers that repeat a case are to have run other cases than the first."""

    def __init__(self, assignment: Assignment, suite: str, scratch: Path) -> None:
        project, noise = assignment.project, assignment.suites[suite].noise
        self.assignment = assignment
        self.suite = project.suites[suite]
        past = assignment.suites[suite].sample if self.looks_for_state else ()
        self.sides = Sides(project, self.suite, scratch, past, assignment.run)
        self.waivers = Waivers(project, suite)
        spreads = noise.spreads if noise else ()
        tolerances = with_exact_statuses(project.tolerances, self.suite)
        self.books = Rulebooks(tolerances, suite, self.waivers.open_issues, spreads)
        self._watch = SuiteWatch(self.suite, self.books.baseline)
        self._state_hints = StateHints(self.books, self.sides.isolated_rewrite)
        self._processor_time = ProcessorTime()

    @abstractmethod
    def investigate(self, findings: Findings) -> None:
        """Runs the case, and notes what it shows. Not called if the case cannot be run."""

    @abstractmethod
    def result(self, findings: Findings) -> T:
        """What the job sends back for the case, also where that had a fault."""

    def observed(self) -> Observed:
        return replace(self.sides.observed(), signs=self._watch.signs(self.sides.first_runners()))

    def take_processor_time(self) -> ProcessorTime:
        """Of the cases done since the last call."""
        taken, self._processor_time = self._processor_time, ProcessorTime()
        return taken

    def gather_signs(self, findings: Findings, result: CaseResult, baseline: SideName) -> None:
        self._watch.see(result, findings.outcomes, findings.suspicions)
        self._watch.see_comparison(findings.comparison)
        if (outcome := findings.outcomes.get(baseline)) and outcome.status == "ok":
            # A snapshot does not say which files its side changed, but the rewrite does.
            changed = tuple(name for each in findings.outcomes.values() for name in each.changed)
            task = findings.task
            self._watch.sample(
                task.case, task.conditions, replace(outcome, changed=changed), baseline
            )

    def ends_the_run(self, result: T) -> bool:
        return False

    def do(self, task: Task) -> T:
        with with_inputs(
            partial(given_inputs, self.assignment.project.root, self.suite, task.case)
        ):
            return self._do(task)

    def _do(self, task: Task) -> T:
        findings = Findings.start(self.suite, task)
        try:
            self.sides.require_prerequisites()
            if not findings.evidence.faults:
                self.investigate(findings)
                self._state_hints.add_to(findings)
                findings.as_seeded = all(
                    is_as_seeded(run.outputs[DATABASE_OUTPUT], side, self.books.baseline)
                    for side, run in findings.outcomes.items()
                    if DATABASE_OUTPUT in run.outputs
                )
        except PrerequisiteError as error:
            findings.fault(Cause.PREREQUISITE_MISSING, str(error))
        except UnreadableError as error:
            findings.fault(Cause.OUTPUT_UNREADABLE, str(error))
        except (ConfigError, ToolingError, OSError):
            raise
        except Exception as error:
            findings.fault(Cause.REPLAY_ERROR, f"{OUR_FAULT}: {error!r}")
        if self.suite.max_slowdown is not None:
            self._processor_time += processor_time_of(findings.outcomes)
        return self.result(findings)

    def run_repeatedly(self, findings: Findings, side: SideName) -> list[Outcome]:
        """Each run is in a process of its own. One that fails is the last."""
        runs: list[Outcome] = []
        for repeat in range(self.assignment.repeats):
            if not findings.evidence.faults:
                runs.append(self.sides.execute(findings, side, repeat, self.varied(repeat)))
        return runs

    def varied(self, repeat: int) -> dict[str, str]:
        """The fixed variables that this repeat overrides."""
        return {}

    def require_readable(self, findings: Findings, side: SideName, run: Outcome) -> None:
        """For work on one side alone, where no comparison would otherwise read its outputs."""
        rulebook = self.books.between_runs(Purpose.REPEAT_EXACT, side)
        if not compare_outcomes(run, run, rulebook).compared:
            findings.fault(Cause.NOTHING_COMPARED, "there is no output that the rules look at")

    @classmethod
    def lost(cls, assignment: Assignment, task: Task) -> T:
        """The result for a case that took its job down with it."""
        raise ToolingError(
            f"a job was killed while it ran {task.case.suite}/{task.case.id}, "
            "perhaps for want of memory. Try fewer --jobs."
        )


class Job(Generic[T]):
    """Keeps one suite warm at a time."""

    def __init__(self, kind: type[Work[T]], assignment: Assignment, scratch: Path) -> None:
        self._kind = kind
        self._assignment = assignment
        self._scratch = scratch
        self._work: Work[T] | None = None
        self._folder = scratch

    def do(self, tasks: list[Task], abandoned: Callable[[], bool] = lambda: False) -> Done[T]:
        """The tasks are all of one suite. `abandoned` says that nobody waits for the rest."""
        suite, started = tasks[0].case.suite, time.perf_counter()
        if self._work is None or self._work.suite.name != suite:
            self.close()
            self._folder = Path(tempfile.mkdtemp(prefix="", dir=self._scratch))
            self._work = self._kind(self._assignment, suite, self._folder)
        results = []
        for task in tasks:
            results.append(self._work.do(task))
            if self._work.ends_the_run(results[-1]) or abandoned():
                break
        observed, spent = self._work.observed(), self._work.take_processor_time()
        return Done(suite, results, observed, time.perf_counter() - started, spent)

    def close(self) -> None:
        if self._work is not None:
            work, self._work = self._work, None
            try:
                work.sides.close()
            finally:
                remove_tree(self._folder)
