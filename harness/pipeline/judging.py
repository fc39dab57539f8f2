"""One case, from its input to its verdict."""

from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from harness.config import case_matches
from harness.formats import Rulebook, as_pinned, check_outputs, unpaired
from harness.frozen import kept_folder, write_outputs
from harness.model import OBSERVED_OUTPUTS, CaseResult, Cause, Comparison, Kind, Outcome
from harness.pipeline.advice import ALL_IGNORED
from harness.pipeline.baselines import Baseline, Expected, Live, Reference, Snapshots
from harness.pipeline.findings import Findings
from harness.pipeline.illustrator import Illustrator
from harness.pipeline.plan import Assignment, Task
from harness.pipeline.rulebooks import Rulebooks
from harness.pipeline.work import Work
from harness.signs import Hints, unpaired_outputs
from harness.verdict import (
    Determinism,
    Match,
    Parity,
    ParityFinding,
    compare_outcomes,
    decide_verdict,
    distinct,
    judge_parity,
    unobserved_differences,
    with_shared_observations,
)
from harness.waivers import Waived

KEPT_CASES = 100
_KEPT_BYTES = 256 * 2**20


class Judging(Work[CaseResult]):
    """The work of `harness run`."""

    def __init__(self, assignment: Assignment, suite: str, scratch: Path) -> None:
        super().__init__(assignment, suite, scratch)
        self._plan = assignment.suites[suite]
        self._baseline = self._choose_baseline()
        self._hints = Hints(self.suite)
        self._parity: tuple[object, ParityFinding] | None = None
        self._illustrator = Illustrator()
        self._kept_cases = self._kept_bytes = 0

    @classmethod
    def lost(cls, assignment: Assignment, task: Task) -> CaseResult:
        findings = Findings.start(assignment.project.suites[task.case.suite], task)
        findings.fault(Cause.REPLAY_ERROR, "its job was killed, perhaps for want of memory")
        return findings.conclude()

    def investigate(self, findings: Findings) -> None:
        runs = self.run_repeatedly(findings, "rewrite")
        if runs[0].traffic is not None and not runs[0].traffic.used:
            findings.hints += ("no fixture was used",)
        reference = self._baseline.reference(findings)
        if reference is not None:
            findings.evidence.has_baseline = True
            findings.require_same_traffic(reference.outcome, runs)
        if findings.evidence.faults - {Cause.NOTHING_COMPARED}:
            return
        books = self._baseline.rulebooks(findings, self.books)
        findings.note_stability("rewrite", books.stability("rewrite", runs))
        if reference is not None:
            findings.hints += tuple(self._hints.of(reference.outcome, runs[0]))
            self._check_noise(findings, reference.outcome, books)
            self._compare(findings, reference, runs, books)
            self._check_parity(findings, reference)
            self._suspect_legacy(findings, reference.outcome, books)
            if self.suite.observe is None and isinstance(self._baseline, Live):
                findings.unobserved = unobserved_differences(
                    reference.outcome, runs[0], self._for_notes
                )

    def result(self, findings: Findings) -> CaseResult:
        result = findings.conclude()
        self.gather_signs(findings, result, "legacy")
        if not result.passed:
            self._keep_outputs(findings)
            if self.assignment.pictures:
                return self._illustrator.illustrated(result, findings.outcomes)
        return result

    def compare(self, baseline: Outcome, run: Outcome, rulebook: Rulebook) -> Comparison:
        """A subclass overrides this to see the two outcomes and the rules in force."""
        return compare_outcomes(baseline, run, rulebook)

    def ends_the_run(self, result: CaseResult) -> bool:
        return self.assignment.fail_fast and not result.passed

    @cached_property
    def _for_notes(self) -> Rulebook:
        """A rulebook of its own, so that a rule does not seem used by what is not compared."""
        return Rulebook(self.assignment.project.tolerances, suite=self.suite.name)

    def _choose_baseline(self) -> Baseline:
        if self.suite.baseline == "expected":
            return Expected(self.sides, self.suite, self.assignment.repeats)
        if self.suite.baseline == "snapshot" and not self.assignment.live:
            return Snapshots(self.assignment.project, self.suite)
        return Live(self.sides)

    def _check_noise(self, findings: Findings, baseline: Outcome, books: Rulebooks) -> None:
        noise, case = self._plan.noise, findings.task.case
        patterns = (noise.cases or ("*",)) if noise else ()
        measured = any(case_matches(case.suite, case.id, pattern) for pattern in patterns)
        if not measured and books.baseline.needs_noise(baseline.outputs):
            findings.evidence.noise_missing = True
            problem = f"a rule needs measured noise, but {self._plan.no_noise}"
            findings.problems[Cause.EPSILON_PROD_UNMEASURED] = problem

    def _compare(
        self, findings: Findings, reference: Reference, runs: list[Outcome], books: Rulebooks
    ) -> None:
        """Runs that vary by residue must each match the baseline: the first that fails is told."""
        varies = findings.evidence.determinism is Determinism.RESIDUE
        for run in distinct(runs) if varies else runs[:1]:
            waived = self._compare_run(findings, reference, run, books)
            findings.comparison, findings.stale = waived.comparison, waived.stale
            findings.uneven = waived.uneven
            findings.evidence.outputs = _match(waived, reference)
            if findings.evidence.outputs is Match.NOT_COMPARED:
                problem = ALL_IGNORED if run.content else "there is no output"
                findings.fault(Cause.NOTHING_COMPARED, problem)
            if findings.evidence.outputs is Match.DIFFERENT:
                return

    def _compare_run(
        self, findings: Findings, reference: Reference, run: Outcome, books: Rulebooks
    ) -> Waived:
        case_id = findings.task.case.id
        rulebook, baseline = books.baseline, self._baseline.for_run(reference.outcome, run)
        rulebook = rulebook.by_digest(self.waivers.pinned_by_digest(case_id, reference.folded))
        refused = run.status == "rejected"
        checked = run.with_silent_outputs if books.baseline.checks else {}
        if pinned := self.waivers.pinned_files(case_id, reference.folded):
            (ours, theirs), rulebook = as_pinned([baseline.outputs, run.outputs], pinned, rulebook)
            baseline, run = replace(baseline, outputs=ours), replace(run, outputs=theirs)
        comparison = self.compare(baseline, run, rulebook)
        if failed := check_outputs(checked, books.baseline, case=case_id, rejected=refused):
            comparison = replace(comparison, differences=comparison.differences + failed)
        baseline, run = with_shared_observations(baseline, run, rulebook)
        findings.hints += tuple({*unpaired_outputs(comparison, baseline, run)} - {*findings.hints})
        return self.waivers.apply(
            case_id,
            comparison,
            baseline=baseline,
            rewrite=run,
            rulebook=rulebook,
            folded=reference.folded,
        )

    def _check_parity(self, findings: Findings, reference: Reference) -> None:
        pair = (reference.dimensions, self.sides.runner("rewrite").dimensions())
        if self._parity is None or self._parity[0] != pair:
            self._parity = (pair, judge_parity(*pair, self.suite.parity))
        found = self._parity[1]
        findings.evidence.parity = found.parity
        gap = found.parity is Parity.DIFFERS
        findings.problems[Cause.ENV_PARITY_GAP if gap else Cause.ENV_PARITY_UNVERIFIED] = (
            found.problem
        )
        if found.hints and findings.evidence.outputs is Match.DIFFERENT:
            findings.hints += (f"the environments differ too: {', '.join(found.hints)}",)

    def _suspect_legacy(self, findings: Findings, first: Outcome, books: Rulebooks) -> None:
        """Before the rewrite is blamed, the legacy side must agree with itself."""
        if not isinstance(self._baseline, Live) or self.assignment.repeats < 2:
            return
        if decide_verdict(findings.evidence).cause is not Cause.LOGIC_FIDELITY_GAP:
            return
        if all(found.kind is Kind.CHECK for found in findings.comparison.differences):
            return
        again = self.sides.execute(findings, "legacy", 1)
        if not findings.evidence.faults:
            findings.note_stability("legacy", books.stability("legacy", [first, again]))

    def _keep_outputs(self, findings: Findings) -> None:
        case = findings.task.case
        sides = {side: unpaired(run.outputs) for side, run in findings.outcomes.items()}
        size = sum(content.size for files in sides.values() for content in files.values())
        full = self._kept_cases >= KEPT_CASES or self._kept_bytes + size > _KEPT_BYTES
        if self.assignment.keep_in is None or full or not size:
            return
        self._kept_cases += 1
        self._kept_bytes += size
        for side, files in sides.items():
            write_outputs(kept_folder(self.assignment.keep_in, case.suite, case.id, side), files)


def _only_describes(comparison: Comparison) -> bool:
    """An accepted difference in `(files)` or `(types)` is no sign that anything was compared."""
    outputs = {found.output for found in comparison.differences}
    return not comparison.compared and outputs <= OBSERVED_OUTPUTS.keys()


def _match(waived: Waived, reference: Reference) -> Match:
    if any(found.issue is None for found in waived.comparison.differences):
        return Match.DIFFERENT
    if waived.accepted and not _only_describes(waived.comparison):
        return Match.ACCEPTED
    compared = waived.comparison.compared and reference.about not in waived.comparison.passed_over
    return Match.EQUAL if compared else Match.NOT_COMPARED
