"""The rules of one suite, or of one contract, for each purpose."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec.structs import replace

from harness.formats import Rulebook
from harness.model import Outcome, SideName, Spread
from harness.rules import Purpose, Rule, Tolerances, is_exact, is_hard, tolerance_of
from harness.verdict import Stability, judge_stability


class Rulebooks:
    """Makes each rulebook once: that against the baseline, and those between runs of one side."""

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

    def including(self, contract: Tolerances) -> "Rulebooks":
        """Between two runs the project's rules hold in full, for the fields that vary."""
        own = self._tolerances
        both = Tolerances(own.rules + contract.rules, own.checks + contract.checks)
        books = Rulebooks(both, self._suite, self._open_issues)
        narrowed = tuple(_within(rule, contract.rules) for rule in own.rules)
        books.baseline = Rulebook(
            Tolerances(narrowed + contract.rules, both.checks),
            suite=self._suite,
            open_issues=self._open_issues,
        )
        books.baseline.reach = self.baseline.reach
        return books


def _within(rule: Rule, contract: Sequence[Rule]) -> Rule:
    """A project's rule, less what it would free beyond a contract."""
    if any(map(is_hard, contract)) and not rule.priority:
        taken = {"hard", *contract[0].options}
        return rule.keeping(lambda option: not option.cleared_by_exact and option.name not in taken)
    if rule.issue or not (tolerance_of(rule) or rule.noise):
        return rule
    bounds = [found.epsilon for found in map(tolerance_of, (rule, *contract)) if found]
    rest = rule.keeping(lambda option: option.name not in ("epsilon", "relative", "class", "noise"))
    if any(map(is_exact, contract)) or not tolerance_of(rule):
        return rest
    return replace(rest, options=rest.options | {"epsilon": min(bounds)})
