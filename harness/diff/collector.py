"""What a comparison of one output has found so far."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from decimal import Decimal
from typing import Any, NamedTuple

from msgspec.structs import replace

from harness.model import Allowance, Difference, Kind, Movement, TableSummary
from harness.rules import Policy
from harness.values import ABSENT, BY_VALUE, NOT_FINITE, ZERO, Tolerance, Value, canonical, delta

WHOLE = "(whole output)"
SAMPLE_SIZE = 200
_DEEP = 4
_LARGEST_FLOAT = 1e300


class Mismatch(Exception):
    """Ends a trial at its first difference."""

    levels = 0
    """How many nested comparisons it has come up through."""


class MovedAt(NamedTuple):
    """Where numbers moved, and whether a rule let them."""

    pattern: str
    policy: Policy
    tolerance: Tolerance | None
    passed: bool


class Moves(NamedTuple):
    """The sum of some moves at one place."""

    size: int
    total: float
    largest: Decimal
    share: float | None
    sample: list[float]


class Use(NamedTuple):
    """A rule let something through."""

    rule: str
    option: str
    pattern: str
    size: int = 1
    largest: float = 0.0
    bound: float = 0.0
    share: float = 0.0
    relative: float = 0.0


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
        largest, sample = Decimal(repr(float(abs(gaps).max()))), spread(gaps, SAMPLE_SIZE)
        total, share = _finite(float(gaps.sum())), share and _finite(share)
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
            if moved_at.passed and moved_at.tolerance and (use := _numeric_use(moved_at, moved)):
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
            yield moved_at, _add_up(entries, moved_at.tolerance or BY_VALUE)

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
            relative=top.relative,
            share=max(use.share for use in uses),
        )

    def _movement(self, pattern: str, parts: list[Moves], bound: float) -> Movement:
        count = sum(part.size for part in parts)
        shares = [part.share for part in parts if part.share is not None]
        sample = [
            value
            for part in parts
            for value in spread(part.sample, max(1, part.size * SAMPLE_SIZE // count))
        ]
        return Movement(
            output=self.output,
            pattern=pattern,
            count=count,
            total=sum(part.total for part in parts),
            largest=max(part.largest for part in parts),
            share=max(shares) if len(shares) == len(parts) else None,
            sample=tuple(spread(sample, SAMPLE_SIZE)),
            bound=bound,
        )


Hidden = dict[tuple[str, str, str], list[Hashable]]
"""What was taken out of one side, by rule, option and pattern."""


def spread(values: Any, size: int) -> list[float]:
    """All of the values, or `size` of them at even steps."""
    count = len(values)
    size = min(size, count)
    return [float(values[index * count // size]) for index in range(size)]


def _add_up(entries: list[Any], tolerance: Tolerance) -> Moves:
    moved = [(gap, legacy) for _, legacy, rewrite in entries if (gap := delta(legacy, rewrite))]
    rough = [_finite(float(gap)) for gap, _ in moved]
    largest = max([gap.copy_abs() for gap, _ in moved], default=ZERO)
    share = None
    if tolerance.relative:
        bounds = [float(tolerance.bound(legacy)) for _, legacy in moved]
        if all(bounds):
            shares = (abs(gap) / bound for gap, bound in zip(rough, bounds, strict=True))
            share = _finite(max(shares, default=0.0))
    elif tolerance.epsilon:
        share = _finite(float(largest) / tolerance.rough_epsilon)
    return Moves(len(moved), sum(rough), largest, share, spread(rough, SAMPLE_SIZE))


def _one_bound(tolerances: set[Tolerance | None]) -> float:
    tolerance, *others = tolerances
    return 0.0 if others or not tolerance or tolerance.relative else tolerance.rough_epsilon


def _finite(value: float) -> float:
    return value if abs(value) < _LARGEST_FLOAT else _LARGEST_FLOAT * (1 if value > 0 else -1)


def _numeric_use(moved_at: MovedAt, moved: Moves) -> Use | None:
    assert moved_at.tolerance
    measured = moved_at.tolerance != (moved_at.policy.tolerance or BY_VALUE)
    rule = moved_at.policy.origin("noise" if measured else "tolerance")
    if not rule or not moved.size:
        return None
    largest, share = _finite(float(moved.largest)), moved.share or 0.0
    bound, relative = moved_at.tolerance.rough_epsilon, float(moved_at.tolerance.relative)
    option = "noise" if measured else "epsilon" if moved_at.tolerance.epsilon else "relative"
    return Use(rule, option, moved_at.pattern, moved.size, largest, bound, share, relative)
