"""What is learnt about one case on the way to its verdict."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from msgspec import Struct

from harness.config import Suite
from harness.model import (
    DATABASE_OUTPUT,
    CaseResult,
    Cause,
    Comparison,
    Difference,
    Kind,
    Outcome,
    SideName,
    Suspicion,
    Verdict,
)
from harness.pipeline import conversations
from harness.pipeline.advice import advice_for, after_new_keys
from harness.pipeline.executions import executions_of, stderr_of
from harness.pipeline.plan import Task
from harness.sides import without_secrets
from harness.system.lfs import not_fetched
from harness.verdict import Determinism, Evidence, Match, Parity, Stability, decide_verdict


class Findings(Struct):
    """All that is known of one case so far."""

    suite: Suite
    task: Task
    evidence: Evidence
    problems: dict[Cause, str] = {}
    outcomes: dict[SideName, Outcome] = {}
    comparison: Comparison = Comparison()
    unstable: tuple[Difference, ...] = ()
    hints: tuple[str, ...] = ()
    stale: tuple[int, ...] = ()
    uneven: tuple[str, ...] = ()
    suspicions: list[Suspicion] = []
    unobserved: dict[str, str] = {}
    as_seeded: bool = False
    """No side changed anything in its database that the rules look at."""

    @classmethod
    def start(cls, suite: Suite, task: Task) -> "Findings":
        findings = cls(suite, task, Evidence(residue_allowed=suite.residue == "allow"))
        if task.unlocked:
            findings.fault(Cause.CORPUS_CHANGED, task.unlocked)
        if task.lfs_pointer:
            findings.fault(Cause.PREREQUISITE_MISSING, not_fetched(task.lfs_pointer))
        return findings

    @property
    def empty(self) -> bool:
        baseline = self.outcomes.get("legacy") or self.outcomes.get("rewrite")
        if baseline and conversations.was_denied(baseline):
            return True
        if baseline and conversations.was_never_served(baseline, self.suite.ok_codes):
            return self.as_seeded
        return bool(self.outcomes) and all(
            content.is_blank or name in self.comparison.passed_over
            for run in self.outcomes.values()
            if run.status != "rejected"
            for name, content in run.content.items()
            if not (name == DATABASE_OUTPUT and self.as_seeded)
        )

    @property
    def refused(self) -> bool:
        """By every side. A contract says itself what must be refused."""
        runs = self.outcomes.values()
        statuses = {"rejected" if conversations.was_denied(run) else run.status for run in runs}
        return statuses == {"rejected"} and self.suite.baseline != "expected"

    def fault(self, cause: Cause, problem: str) -> None:
        self.evidence.faults |= {cause}
        known = self.problems.get(cause)
        self.problems[cause] = problem if known in (None, problem) else f"{known}; {problem}"

    def note_outcome(self, side: SideName, outcome: Outcome, label: str) -> None:
        """Keeps an execution, and notes whatever makes it worthless."""
        who = f"{side}{label}"
        if side not in self.outcomes or outcome.status == "error":
            self.outcomes[side] = outcome
        if outcome.status == "error":
            colon = ":" if outcome.cause is Cause.PREREQUISITE_MISSING else ""
            self.fault(outcome.cause, f"{who}{colon} {outcome.problem}")
        if outcome.traffic and outcome.traffic.misses:
            self.fault(Cause.FIXTURE_MISMATCH, f"{who}: {outcome.traffic.misses[0]}")

    def require_outputs(self, baseline: Outcome) -> None:
        for _, flaw in conversations.flaws(baseline, self.suite.ok_codes):
            self.fault(Cause.REPLAY_ERROR, f"the baseline {flaw}")
            break
        for pattern in self.suite.outputs if baseline.status == "ok" else ():
            if not any(fnmatchcase(name, pattern) for name in baseline.content):
                self.fault(Cause.NOTHING_COMPARED, f"the baseline has no output like `{pattern}`")

    def require_same_traffic(self, baseline: Outcome, runs: Sequence[Outcome]) -> None:
        for run in runs:
            if baseline.traffic and run.traffic and "error" not in (baseline.status, run.status):
                for exchange in sorted(baseline.traffic.unshared(run.traffic))[:1]:
                    idle = "rewrite" if exchange in baseline.traffic.used else "legacy"
                    problem = f"{idle} never asked for {exchange}, which the other side used"
                    self.fault(Cause.FIXTURE_MISMATCH, problem)

    def note_stability(self, side: SideName, stability: Stability) -> None:
        self.evidence.determinism = stability.determinism
        if stability.determinism in (Determinism.RESIDUE, Determinism.UNSTABLE):
            self.unstable = stability.differences
            problem = f"two runs of the {side} side differ"
            self.problems[Cause.REAL_INSTABILITY] = problem
            self.problems[Cause.NUMERIC_RESIDUE] = f"{problem}, only in numbers and within ε"

    def conclude_alone(self) -> CaseResult:
        """For work on one side, which is its own baseline: only the first questions apply."""
        self.evidence.has_baseline = True
        self.evidence.parity, self.evidence.outputs = Parity.EQUAL, Match.EQUAL
        return self.conclude()

    def conclude(self) -> CaseResult:
        verdict, cause = decide_verdict(self.evidence)
        case = self.task.case
        unstable = verdict is Verdict.NON_DETERMINISTIC
        comparison = self.comparison if verdict.is_judged else Comparison()
        differences = self.unstable if unstable else comparison.differences
        differences = conversations.with_unsent_marked(differences, self.outcomes)
        stable = self._stable_differences() if unstable else ()
        seconds = {side: round(run.seconds, 6) or None for side, run in self.outcomes.items()}
        allowances = comparison.allowances
        if self.suite.baseline == "expected":  # What a contract does not name is no freedom.
            allowances = tuple(each for each in allowances if each.option != "allow")
        # Whether its whole suite compared nothing is known only later.
        unjudged = verdict is Verdict.INCONCLUSIVE_TOOLING or self.empty
        matches = verdict is Verdict.FIDELITY_OK and not unjudged
        problem = without_secrets(self.problems.get(cause, "")) if cause else ""
        advice = self._advice(cause, problem, stable) if cause else ""
        at_fault = conversations.requests_at_fault(self.outcomes, differences, self.suite.ok_codes)
        shown = () if verdict is Verdict.FIDELITY_OK else at_fault
        return CaseResult(
            suite=case.suite,
            case=case.id,
            position=self.task.position,
            verdict=verdict,
            cause=cause,
            problem=problem,
            advice=advice,
            difference_count=sum(found.count for found in differences),
            differences=differences,
            stable_differences=conversations.with_unsent_marked(stable, self.outcomes),
            allowances=allowances,
            movements=comparison.movements,
            tables=tuple(table for table in comparison.tables if table.rows_differ),
            hints=self.hints + conversations.early_end(self.outcomes),
            stale=self.stale if verdict.is_judged else (),
            uneven=self.uneven,
            stderr={} if matches else stderr_of(self.outcomes),
            executions=executions_of(self.suite, self.outcomes) if unjudged else {},
            empty=self.empty,
            refused=self.refused,
            unobserved=self.unobserved,
            input_bytes=self.task.input_bytes,
            legacy_seconds=seconds.get("legacy"),
            rewrite_seconds=seconds.get("rewrite"),
            exchanges=conversations.exchanges_of(self.outcomes, shown),
        )

    def _advice(self, cause: Cause, problem: str, stable: tuple[Difference, ...]) -> str:
        new_keys = {(found.output, found.pattern) for found in stable if _is_new_key(found)}
        varying = {(found.output, found.pattern) for found in self.unstable}
        if cause is Cause.REAL_INSTABILITY and varying and varying <= new_keys:
            return after_new_keys(pattern for _, pattern in varying)
        return advice_for(cause, problem, self.suite, self.task.case.id, self.outcomes)

    def _stable_differences(self) -> tuple[Difference, ...]:
        """Those from the baseline that the instability does not explain."""
        if self.evidence.noise_missing:
            return ()
        # Residue is within ε, so it explains no difference that is beyond.
        varying = self.unstable if self.evidence.determinism is Determinism.UNSTABLE else ()
        places = {(found.output, found.pattern) for found in varying}
        reshaped = {found.output for found in varying if found.kind is not Kind.CHANGED}
        return tuple(
            found
            for found in self.comparison.differences
            if found.issue is None
            and found.output not in reshaped
            and ((found.output, found.pattern) not in places or _is_new_key(found))
        )


def _is_new_key(found: Difference) -> bool:
    """That it is there is stable, even if its value is not."""
    return found.message == "key added"
