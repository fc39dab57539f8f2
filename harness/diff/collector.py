"""What a comparison of one output has found so far."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from harness.diff.moves import (
    SAMPLE_SIZE,
    MovedAt,
    Moves,
    Use,
    add_up,
    clamped,
    even_sample,
    numeric_use,
)
from harness.model import Allowance, Difference, Kind, Movement, TableSummary
from harness.rules import Policy
from harness.values import ABSENT, BY_VALUE, NOT_FINITE, ZERO, Tolerance, Value, canonical

WHOLE = "(whole output)"
_DEEP = 4


class Mismatch(Exception):
    """Ends a trial at its first difference."""

    levels = 0
    """How many nested comparisons it has come up through."""


class Collector:
    """Takes the differences of one output, and what the rules let through in it."""

    def __init__(self, output: str) -> None:
        self.output = output
        self.differences: list[Difference] = []
        self.tables: list[TableSummary] = []
        self.log: list[Any] = []
        """Uses and moved numbers, in order, so that a failed trial can be taken back."""
        self.on_trial = False
        self._unequal: dict[tuple[int, int], object] = {}

    def descend(self, walk: Callable[..., None], a: object, b: object, *more: Any) -> None:
        """Walks into two containers. A deep difference is remembered, or else the trial at each
        level above it would go all the way down again."""
        if not self.on_trial:
            walk(a, b, *more)
            return
        if self._unequal and (id(a), id(b)) in self._unequal:
            raise Mismatch
        try:
            walk(a, b, *more)
        except Mismatch as mismatch:
            mismatch.levels += 1
            if mismatch.levels > _DEEP:
                self._unequal[id(a), id(b)] = a, b  # Held, so that their ids are not reused.
            raise

    def attempt(self, walk: Callable[..., None], *arguments: Any) -> bool:
        """Whether a walk finds no difference. If it finds one, it leaves no trace."""
        mark, outer = len(self.log), self.on_trial
        self.on_trial = True
        try:
            walk(*arguments)
        except Mismatch:
            del self.log[mark:]
            return False
        finally:
            self.on_trial = outer
        return True

    def probe(self, walk: Callable[..., None], *arguments: Any) -> bool:
        """Whether a walk finds no difference. It leaves no trace either way."""
        mark = len(self.log)
        same = self.attempt(walk, *arguments)
        del self.log[mark:]
        return same

    def differs(self) -> None:
        """Called once the verdict is known and before any work goes into explaining it."""
        if self.on_trial:
            raise Mismatch

    def add(
        self,
        path: str,
        pattern: str,
        kind: Kind,
        legacy: Value,
        rewrite: Value,
        message: str,
        policy: Policy,
        *,
        tolerance: Tolerance | None = None,
        hard: bool = False,
        unordered: bool = False,
        detail: str = "",
        option: str = "",
    ) -> None:
        """`option` names the one whose rule explains this difference best."""
        self.differs()
        numeric = ("tolerance", "noise") if tolerance or not policy.tolerance else ()
        self.differences.append(
            Difference(
                output=self.output,
                path=path,
                pattern=pattern,
                kind=kind,
                legacy_json=None if legacy is ABSENT else canonical(legacy),
                rewrite_json=None if rewrite is ABSENT else canonical(rewrite),
                message=message,
                detail=detail,
                epsilon=tolerance.epsilon if tolerance else ZERO,
                relative=tolerance.relative if tolerance else ZERO,
                rule=policy.origin(option, *numeric, "compare", "hard") if policy.owners else None,
                hard=hard or bool(policy.hard),
                unordered=unordered,
            )
        )

    def amend(self, **fields: Any) -> None:
        """Sets more fields of the difference that was added last."""
        self.differences[-1] = replace(self.differences[-1], **fields)

    def moved(self, moved_at: tuple[Any, ...], legacy: bytes, rewrite: bytes) -> None:
        """`moved_at` holds the fields of a `MovedAt`; a plain tuple is much quicker to make."""
        if legacy not in NOT_FINITE and rewrite not in NOT_FINITE:
            self.log.append((moved_at, legacy, rewrite))

    def moved_all(self, moved_at: tuple[Any, ...], gaps: Any, share: float | None) -> None:
        """As `moved`, for a NumPy array of deltas, with the largest as a share of its bound."""
        largest, sample = Decimal(repr(float(abs(gaps).max()))), even_sample(gaps, SAMPLE_SIZE)
        total, share = clamped(float(gaps.sum())), share and clamped(share)
        self.log.append((MovedAt(*moved_at), Moves(len(gaps), total, largest, share, sample)))

    def used(self, policy: Policy, option: str, pattern: str, count: int = 1) -> None:
        if count and (rule := policy.origin(option)):
            name = policy.compare if option == "compare" else option
            self.log.append(Use(rule, name or option, pattern, count))

    def hid(self, legacy: "Hidden", rewrite: "Hidden") -> None:
        """Counts what ignores and masks took out, where it was not the same on both sides."""
        for source in legacy | rewrite:
            a, b = Counter(legacy.get(source, ())), Counter(rewrite.get(source, ()))
            if count := max((a - b).total(), (b - a).total()):
                self.log.append(Use(*source, count))

    def absorb(self, part: "Collector", placed: Callable[[str], str]) -> None:
        """Takes what was found in a part of the output. `placed` makes a path of it the whole's."""
        self.differences += [
            replace(found, path=placed(found.path), pattern=placed(found.pattern))
            for found in part.differences
        ]
        self.tables += [replace(table, path=placed(table.path)) for table in part.tables]
        self.log += [e._replace(pattern=placed(e.pattern)) for e in part.log if type(e) is Use]
        self.log += [(at._replace(pattern=placed(at.pattern)), m) for at, m in part._moves()]

    def summary(self) -> tuple[list[Allowance], list[Movement]]:
        uses = [entry for entry in self.log if type(entry) is Use]
        moves: dict[str, list[Moves]] = {}
        tolerances: dict[str, set[Tolerance | None]] = {}
        for moved_at, moved in self._moves():
            if moved.size:
                moves.setdefault(moved_at.pattern, []).append(moved)
                tolerances.setdefault(moved_at.pattern, set()).add(moved_at.tolerance)
            if moved_at.passed and moved_at.tolerance and (use := numeric_use(moved_at, moved)):
                uses.append(use)
        grouped: dict[tuple[str, str, str], list[Use]] = {}
        for use in uses:
            grouped.setdefault((use.rule, use.option, use.pattern), []).append(use)
        return (
            [self._allowance(group) for group in grouped.values()],
            [self._movement(at, parts, _one_bound(tolerances[at])) for at, parts in moves.items()],
        )

    def _moves(self) -> Iterable[tuple[MovedAt, Moves]]:
        pairs: dict[tuple[Any, ...], list[Any]] = {}
        for entry in self.log:
            if len(entry) == 3:
                pairs.setdefault(entry[0], []).append(entry)
            elif len(entry) == 2:
                yield entry
        for fields, entries in pairs.items():
            moved_at = MovedAt(*fields)
            yield moved_at, add_up(entries, moved_at.tolerance or BY_VALUE)

    def _allowance(self, uses: list[Use]) -> Allowance:
        top = max(uses, key=lambda use: use.largest)
        return Allowance(
            rule=top.rule,
            option=top.option,
            output=self.output,
            pattern=top.pattern,
            count=sum(use.size for use in uses),
            largest=top.largest,
            epsilon=top.bound,
            absolute=top.absolute,
            relative=top.relative,
            share=max(use.share for use in uses),
        )

    def _movement(self, pattern: str, parts: list[Moves], bound: float) -> Movement:
        count = sum(part.size for part in parts)
        shares = [part.share for part in parts if part.share is not None]
        sample = [
            value
            for part in parts
            for value in even_sample(part.sample, max(1, part.size * SAMPLE_SIZE // count))
        ]
        return Movement(
            output=self.output,
            pattern=pattern,
            count=count,
            total=sum(part.total for part in parts),
            largest=max(part.largest for part in parts),
            share=max(shares) if len(shares) == len(parts) else None,
            sample=tuple(even_sample(sample, SAMPLE_SIZE)),
            bound=bound,
        )


Hidden = dict[tuple[str, str, str], list[Hashable]]
"""What was taken out of one side, by rule, option and pattern."""


def _one_bound(tolerances: set[Tolerance | None]) -> float:
    tolerance, *others = tolerances
    return 0.0 if others or not tolerance or tolerance.relative else tolerance.rough_epsilon
