"""Applying a project's exceptions to one suite's cases."""

from msgspec import Struct

from harness.compare import Rulebook
from harness.config.settings import Project
from harness.model import Comparison, Outcome


class Waived(Struct, frozen=True):
    comparison: Comparison
    """Accepted differences carry their issue; promoted ones are gone."""
    accepted: bool = False
    """An open exception or one of its temporary rules let something through."""
    stale: tuple[int, ...] = ()


class Waivers:
    def __init__(self, project: Project, suite: str) -> None:
        self.open_issues: frozenset[int] = frozenset()

    def promoted_issues(self, case_id: str) -> tuple[int, ...]:
        """The issues that `freeze --from-rewrite` folds into this case's snapshot."""
        return ()

    def apply(
        self,
        case_id: str,
        comparison: Comparison,
        *,
        baseline: Outcome,
        rewrite: Outcome,
        rulebook: Rulebook,
        folded: tuple[int, ...],
    ) -> Waived:
        return Waived(comparison)
