"""The entries of a collector's log: how far numbers moved, and what a rule let through."""

from decimal import Decimal
from typing import Any, NamedTuple

from harness.rules import Policy
from harness.values import BY_VALUE, ZERO, Tolerance, delta

SAMPLE_SIZE = 200
_LARGEST_FLOAT = 1e300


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
    absolute: float = 0.0
    relative: float = 0.0


def even_sample(values: Any, size: int) -> list[float]:
    """All of the values, or `size` of them at even steps."""
    count = len(values)
    size = min(size, count)
    return [float(values[index * count // size]) for index in range(size)]


def add_up(entries: list[Any], tolerance: Tolerance) -> Moves:
    """Each entry of the log holds a place, legacy's number and the rewrite's."""
    moved = [(gap, legacy) for _, legacy, rewrite in entries if (gap := delta(legacy, rewrite))]
    rough = [clamped(float(gap)) for gap, _ in moved]
    largest = max([gap.copy_abs() for gap, _ in moved], default=ZERO)
    share = None
    if tolerance.relative:
        bounds = [float(tolerance.bound(legacy)) for _, legacy in moved]
        if all(bounds):
            shares = (abs(gap) / bound for gap, bound in zip(rough, bounds, strict=True))
            share = clamped(max(shares, default=0.0))
    elif tolerance.epsilon:
        share = clamped(float(largest) / tolerance.rough_epsilon)
    return Moves(len(moved), sum(rough), largest, share, even_sample(rough, SAMPLE_SIZE))


def clamped(value: float) -> float:
    """Kept well inside the range of floats, so that a sum of such values is finite too."""
    return value if abs(value) < _LARGEST_FLOAT else _LARGEST_FLOAT * (1 if value > 0 else -1)


def numeric_use(moved_at: MovedAt, moved: Moves) -> Use | None:
    """What the rule behind a tolerance let through, for numbers that stayed within it."""
    assert moved_at.tolerance
    measured = moved_at.tolerance != (moved_at.policy.tolerance or BY_VALUE)
    rule = moved_at.policy.origin("noise" if measured else "tolerance")
    if not rule or not moved.size:
        return None
    largest, share = clamped(float(moved.largest)), moved.share or 0.0
    bound, relative = moved_at.tolerance.rough_epsilon, float(moved_at.tolerance.relative)
    option = "noise" if measured else "epsilon" if moved_at.tolerance.epsilon else "relative"
    use = Use(rule, option, moved_at.pattern, moved.size, largest, bound, share)
    if not relative:
        return use
    return use._replace(
        bound=largest / share if share else bound, absolute=bound, relative=relative
    )
