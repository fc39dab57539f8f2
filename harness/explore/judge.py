"""The judgement of `harness run`, for one input. Every find rests on it."""

import json
import re
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from harness.errors import UnreadableError
from harness.explore.inputs import Input, write_case
from harness.explore.results import CauseKey
from harness.model import CaseResult, Cause, Difference, Kind, Outcome, SideName
from harness.pipeline import Assignment, Findings, Judging, Task
from harness.sides import Runner
from harness.system.folders import remove_tree
from harness.verdict import OUTCOME, compare_outcomes, distinct, is_markup, tip

_KEY = re.compile(r"""\.([^.\[\]]+)|\[("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')]""")
_NEVER_RAN = ("could not start", "could not be started")
_MOST_REMEMBERED = 2**22


class Causes:
    """Tells which differences have one cause. A key that the corpus's outputs lack is data."""

    def __init__(self) -> None:
        self._written = bytearray()

    def learn(self, output: bytes) -> None:
        if len(self._written) < _MOST_REMEMBERED:
            self._written += output[:_MOST_REMEMBERED]

    def of(self, differences: Iterable[Difference]) -> dict[CauseKey, Difference]:
        causes: dict[CauseKey, Difference] = {}
        for found in differences:
            causes.setdefault(self._key(found), found)
        return causes

    def _key(self, found: Difference) -> CauseKey:
        if is_markup(found):
            return found.output, tip(found.pattern), found.kind, found.message
        # Which request of a conversation it was changes as requests come and go.
        output = re.sub(r"^\d+(?=\.(head|body)\.)", "*", found.output)
        return output, _KEY.sub(self._unless_data, found.pattern), found.kind

    def _unless_data(self, key: re.Match[str]) -> str:
        name = key[1] or key[2][1:-1]
        return key[0] if f'"{name}"'.encode(errors="replace") in self._written else ".*"


def failure_key(ending: str) -> CauseKey:
    return OUTCOME, "failure", ending


class Judgement(Struct, frozen=True):
    """What the judging of `harness run` made of one input."""

    result: CaseResult
    outcomes: dict[SideName, Outcome]
    legacy: str
    """`ok` or `rejected`; or `error`, if what it did is no baseline."""
    causes: dict[CauseKey, Difference]
    """Those that would fail a run."""
    accepted: frozenset[CauseKey]

    @property
    def is_clear(self) -> bool:
        """Whether the two sides were really held against each other."""
        return self.result.passed or bool(self.causes)

    @property
    def hides_no_difference(self) -> bool:
        """Of one that is not clear: both sides did the very same, and it could not be read."""
        is_unread = self.result.cause in (Cause.OUTPUT_UNREADABLE, Cause.NOTHING_COMPARED)
        return is_unread and len(distinct(list(self.outcomes.values()))) == 1


class _Judging(Judging):
    findings: Findings

    def result(self, findings: Findings) -> CaseResult:
        self.findings = findings
        return findings.conclude()


class Judge:
    """Judges inputs as a run does. Its sides start with the first, and again after `close`."""

    def __init__(self, assignment: Assignment, suite: str, scratch: Path, causes: Causes) -> None:
        self._assignment = assignment
        self._suite = assignment.project.suites[suite]
        self._scratch = scratch
        self._causes = causes
        self._started: tuple[_Judging, Path] | None = None

    def varied(self, *, repeats: int, isolation: str, seconds: float | None = None) -> "Judge":
        """Another, which waits at most `seconds` for a side, unless a time-out is an answer."""
        suite, project = replace(self._suite, isolation=isolation), self._assignment.project
        if seconds is not None and "timeout" not in suite.rejects:
            suite = replace(suite, timeout=min(suite.timeout, Decimal(round(seconds))))
        project = replace(project, suites=project.suites | {suite.name: suite})
        assignment = replace(self._assignment, project=project, repeats=repeats)
        return Judge(assignment, suite.name, self._scratch, self._causes)

    @property
    def work(self) -> Judging:
        return self._start()[0]

    def runner(self, side: SideName) -> Runner:
        return self.work.sides.runner(side)

    def judge(self, input: Input, *, case_id: str | None = None) -> Judgement:
        """Under its origin's id and file name, on which fixtures and programs may depend."""
        task = input.origin.task
        case = replace(task.case, id=case_id or task.case.id)
        if case.line is not None:
            return self.judge_task(replace(task, case=replace(case, line=input.text)))
        folder = self._start()[1] / "input"
        remove_tree(folder)
        path = folder / Path(str(case.path)).name
        write_case(self._assignment.project.root, input.as_new_case, path)
        return self.judge_task(replace(task, case=replace(case, path=str(path))))

    def judge_task(self, task: Task) -> Judgement:
        work = self._start()[0]
        result = work.do(replace(task, unlocked=""))
        outcomes = work.findings.outcomes
        legacy = self._standing(task, outcomes.get("legacy"))
        judged = result.cause in (Cause.LOGIC_FIDELITY_GAP, Cause.INTENTIONAL_REGRESSION)
        differences = result.differences if judged else ()
        causes = self._causes.of(found for found in differences if found.issue is None)
        if legacy != "error" and self._only_the_rewrite_failed(outcomes, result):
            causes = _failure(outcomes, result)
        accepted = frozenset(self._causes.of(found for found in differences if found.issue))
        return Judgement(result, outcomes, legacy, causes, accepted)

    def close(self) -> None:
        if self._started is not None:
            (work, folder), self._started = self._started, None
            try:
                work.sides.close()
            finally:
                remove_tree(folder)

    def _start(self) -> tuple[_Judging, Path]:
        if self._started is None:
            folder = Path(tempfile.mkdtemp(prefix="", dir=self._scratch))
            self._started = _Judging(self._assignment, self._suite.name, folder), folder
        return self._started

    def _only_the_rewrite_failed(
        self, outcomes: dict[SideName, Outcome], result: CaseResult
    ) -> bool:
        """Given that legacy ended well."""
        legacy, rewrite = outcomes["legacy"], outcomes["rewrite"]
        if result.cause is Cause.REPLAY_ERROR:
            return rewrite.status == "error" and not rewrite.problem.startswith(_NEVER_RAN)
        if result.cause is Cause.OUTPUT_UNREADABLE:
            with suppress(UnreadableError):
                return not compare_outcomes(legacy, legacy, self.work.books.baseline).unread
        return False

    def _standing(self, task: Task, legacy: Outcome | None) -> str:
        if legacy is None:
            return "error"
        alone = Findings.start(self._suite, replace(task, unlocked=""))
        alone.note_outcome("legacy", legacy, "")
        alone.require_outputs(legacy)
        return "error" if alone.evidence.faults else legacy.status


def _failure(outcomes: dict[SideName, Outcome], result: CaseResult) -> dict[CauseKey, Difference]:
    """The rewrite's crash, hang or unreadable output, in the form of a difference."""
    legacy, rewrite = outcomes["legacy"], outcomes["rewrite"]
    found = Difference(
        output=OUTCOME,
        path="failure",
        pattern="failure",
        kind=Kind.CHANGED,
        legacy_json=json.dumps(
            "answered" if legacy.status == "ok" else f"refused: {legacy.ending}"
        ),
        rewrite_json=json.dumps(rewrite.problem or result.problem),
        message="only the rewrite failed",
        detail=rewrite.stderr.strip().rpartition("\n")[2][:200],
    )
    return {failure_key(rewrite.ending): found}
