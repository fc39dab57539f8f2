"""The doubts of work that makes no stored run: `freeze`, and suites as pytest tests."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from harness.model import CaseResult, Doubt, Notice
from harness.pipeline.plan import Assignment, Plan
from harness.pipeline.provenance import start_provenance, with_observed
from harness.pipeline.sides import Observed
from harness.pipeline.work import Done
from harness.signs import TreeWatch
from harness.verdict import Doubts


class DoubtWatch:
    """Made before the first case runs."""

    def __init__(self, assignment: Assignment, plan: Plan) -> None:
        self._made = start_provenance(assignment, plan)
        self._tree = TreeWatch(assignment.project)
        self._doubts = Doubts()
        self._in_settings = {name: suite.signs.suspicions for name, suite in plan.suites.items()}

    def add(self, done: Done[Any], results: Iterable[CaseResult]) -> None:
        self._tree.ran(done.suite, done.seconds, done.observed.steps, done.observed.exports)
        self._observe(done.suite, done.observed)
        for result in results:
            self._doubts.count(result)

    def notices(self) -> list[Notice]:
        """Once the sides have stopped."""
        for suite, signs in self._tree.signs():
            self._observe(suite, Observed(signs=signs))
        return [notice for notice in self._doubts.notices(self._made) if notice.name]

    def shown_by_running(self, suite: str) -> dict[Doubt, str]:
        """After `notices`: the doubts, answered or not, that settings and outputs do not tell."""
        records = {name: replace(each, no_doubt={}) for name, each in self._made.suites.items()}
        shown = {each for record in records.values() for each in record.signs.suspicions}
        shown.difference_update(*self._in_settings.values())
        evidence = {each.evidence for each in shown}
        raised = self._doubts.raised(replace(self._made, suites=records))
        return {r.doubt: r.evidence for r in raised if suite in r.suites and r.evidence in evidence}

    def _observe(self, suite: str, observed: Observed) -> None:
        self._made.suites[suite] = with_observed(self._made.suites[suite], observed)
