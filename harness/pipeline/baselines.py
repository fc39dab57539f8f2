"""What the rewrite is compared with: the legacy side, its snapshot, or a contract."""

from functools import cached_property
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from harness.config import (
    Project,
    Suite,
    contract_tolerances,
    expected_json,
    read_contract,
    result_name,
)
from harness.formats import paired
from harness.frozen import SNAPSHOTS, SnapshotStore, UnusableError
from harness.model import Cause, Outcome, Output, Suspicion
from harness.pipeline.findings import Findings
from harness.pipeline.rulebooks import Rulebooks
from harness.pipeline.same_code import SameCodeCheck
from harness.pipeline.sides import Sides


class Reference(Struct, frozen=True):
    """What the rewrite must match in one case."""

    outcome: Outcome
    dimensions: dict[str, str]
    folded: tuple[int, ...] = ()
    """Issues whose promoted values are already in the outcome."""
    about: str | None = None
    """The output whose fields a contract expects. The others are compared with themselves."""


class Baseline(Protocol):
    """Where a suite gets the outcome that the rewrite must match."""

    def reference(self, findings: Findings) -> Reference | None:
        """Called after the rewrite has run. With `None`, the findings say why."""

    def rulebooks(self, findings: Findings, usual: Rulebooks) -> Rulebooks:
        return usual

    def for_run(self, reference: Outcome, run: Outcome) -> Outcome:
        return reference


class Live(Baseline):
    """The legacy side, run now."""

    def __init__(self, sides: Sides) -> None:
        self._sides = sides

    @cached_property
    def _same_code(self) -> SameCodeCheck:
        return SameCodeCheck(self._sides.runner("legacy"), self._sides.runner("rewrite"))

    def reference(self, findings: Findings) -> Reference:
        legacy = self._sides.runner("legacy")
        outcome = self._sides.execute(findings, "legacy")
        findings.require_outputs(outcome)
        self._same_code.apply(findings)
        return Reference(outcome, legacy.dimensions())


class Snapshots(Baseline):
    """The outputs that `freeze` stored."""

    def __init__(self, project: Project, suite: Suite) -> None:
        self._snapshots = SnapshotStore(project.root / SNAPSHOTS, suite.name)
        self._pairs = suite.pairs

    def reference(self, findings: Findings) -> Reference | None:
        task = findings.task
        try:
            snapshot = self._snapshots.current(task.case.id, task.conditions)
            outcome = self._snapshots.outcome(task.case.id, snapshot)
        except UnusableError as error:
            findings.problems[Cause.CANONICAL_ABSENT] = str(error)
            return None
        findings.suspicions += (
            Suspicion(doubt, f"when it was frozen, {evidence} (freeze again once that is settled)")
            for doubt, evidence in snapshot.doubts.items()
        )
        # A snapshot that was taken from the rewrite has its names.
        outcome = replace(outcome, outputs=paired(outcome.outputs, self._pairs))
        findings.outcomes["legacy"] = outcome
        findings.require_outputs(outcome)
        return Reference(outcome, self._snapshots.environment(snapshot), snapshot.folded)


class Expected(Baseline):
    """The values that each case's contract states."""

    def __init__(self, sides: Sides, suite: Suite, repeats: int) -> None:
        self._sides = sides
        self._suite = suite
        self._repeats = repeats

    def rulebooks(self, findings: Findings, usual: Rulebooks) -> Rulebooks:
        return usual.including(contract_tolerances(read_contract(findings.task.case), self._suite))

    def reference(self, findings: Findings) -> Reference:
        case, run = findings.task.case, findings.outcomes["rewrite"]
        contract = read_contract(case)
        if not (contract.expects_fields or contract.assertions):
            if self._repeats < 2:
                findings.fault(Cause.NOTHING_COMPARED, "a DETERMINISM contract needs --repeats 2")
            if run.status == "ok" and all(output.is_blank for output in run.content.values()):
                findings.fault(Cause.NOTHING_COMPARED, "the result is empty")
        findings.require_outputs(run)
        refuses = contract.expects_refusal and run.status == "rejected"
        expected = (
            {result_name(self._suite): Output(expected_json(case))}
            if contract.expects_fields
            else {}
        )
        outcome = Outcome(status="rejected" if refuses else "ok", outputs=expected)
        dimensions = self._sides.runner("rewrite").dimensions()
        return Reference(outcome, dimensions, about=next(iter(expected), None))

    def for_run(self, reference: Outcome, run: Outcome) -> Outcome:
        """What the contract does not speak of is left to its assertions and the checks."""
        if reference.status != run.status:
            return reference
        return replace(run, outputs=run.outputs | reference.outputs)
