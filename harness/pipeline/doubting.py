"""The doubts of work that makes no stored run: `freeze`, and suites as pytest tests."""

from collections.abc import Iterable
from typing import Any

from harness.model import CaseResult, Notice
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

    def _observe(self, suite: str, observed: Observed) -> None:
        self._made.suites[suite] = with_observed(self._made.suites[suite], observed)
