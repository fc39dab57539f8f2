"""The rules of one suite, or of one contract, for each purpose."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from harness.compare import Purpose, Rulebook
from harness.config.rules import Tolerances
from harness.judge.outcomes import Stability, judge_stability
from harness.model import Outcome, SideName
from harness.results import Spread


class Rulebooks:
    def __init__(
        self,
        tolerances: Tolerances,
        suite: str,
        open_issues: frozenset[int] = frozenset(),
        spreads: Iterable[Spread] = (),
    ) -> None:
        self._tolerances = tolerances
        self._suite = suite
        self._open_issues = open_issues
        self._noise = {(spread.output, spread.path): spread.spread for spread in spreads}
        self._repeats: dict[tuple[Purpose, SideName], Rulebook] = {}

    @cached_property
    def baseline(self) -> Rulebook:
        return Rulebook(
            self._tolerances, suite=self._suite, noise=self._noise, open_issues=self._open_issues
        )

    def between_runs(self, purpose: Purpose, side: SideName) -> Rulebook:
        if (purpose, side) not in self._repeats:
            self._repeats[purpose, side] = Rulebook(
                self._tolerances,
                suite=self._suite,
                purpose=purpose,
                side=side,
                open_issues=self._open_issues,
            )
        return self._repeats[purpose, side]

    def stability(self, side: SideName, runs: Sequence[Outcome]) -> Stability:
        exact = self.between_runs(Purpose.REPEAT_EXACT, side)
        return judge_stability(runs, exact, self.between_runs(Purpose.REPEAT_DECLARED, side))

    def including(self, more: Tolerances) -> "Rulebooks":
        own = self._tolerances
        both = Tolerances(own.rules + more.rules, own.checks + more.checks)
        books = Rulebooks(both, self._suite, self._open_issues)
        books._noise = self._noise
        return books
