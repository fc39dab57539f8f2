"""Comparing two NumPy arrays of numbers under a tolerance, as exactly as single numbers are."""

from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.diff import Collector
from harness.rules import Policy
from harness.values import ROUNDING, UNDERFLOW, Tolerance, delta

Values = NDArray[Any]
Mask = NDArray[np.bool_]

BLOCK = 1 << 18
_EXACT_IN_FLOATS = 2.0**53


class Leeway(NamedTuple):
    """How far the numbers at one pattern may move."""

    pattern: str
    policy: Policy
    tolerance: Tolerance | None
    unit: int = 1
    """How many steps of the numbers make an `epsilon` of 1."""


class Excess(NamedTuple):
    """Which numbers of two arrays are too far apart."""

    beyond: Mask
    """Where the numbers differ by more than their bound."""
    worst: tuple[int, ...]
    """The index of the largest such difference, if there is any."""


def excess(legacy: Values, rewrite: Values, bound: Leeway, collector: Collector) -> Excess:
    """The arrays have one shape. What moved is told to `collector`, for `drift` and the rules."""
    ours, theirs = legacy.reshape(-1), rewrite.reshape(-1)
    beyond, largest, worst = np.zeros(ours.size, bool), -1.0, 0
    scaled = bound.tolerance and Tolerance.of(
        bound.tolerance.epsilon * bound.unit, bound.tolerance.relative
    )
    with np.errstate(all="ignore"):
        for start in range(0, ours.size, BLOCK):
            block = slice(start, start + BLOCK)
            at = start + np.flatnonzero(_unequal(ours[block], theirs[block], scaled is None))
            if not at.size:
                continue
            a, b = ours[at], theirs[at]
            gaps = _gaps(a, b)
            beyond[at] = failed = ~_within(a, b, gaps, scaled)
            for passed, part in ((True, ~failed), (False, failed)):
                _tell_moves(a[part], gaps[part], passed, bound, collector)
            sizes = np.where(failed, np.nan_to_num(np.abs(gaps), nan=np.inf), -1)
            if sizes.max() > largest:
                largest, worst = sizes.max(), at[sizes.argmax()]
    index = np.unravel_index(worst, legacy.shape) if largest >= 0 else ()
    return Excess(beyond.reshape(legacy.shape), tuple(map(int, index)))


def spelt(number: Any) -> bytes:
    """One of an array's numbers, as JSON would hold it."""
    if number.dtype.kind != "f":
        return b"%d" % number
    if not np.isfinite(number):
        return b"NaN" if np.isnan(number) else b"Infinity" if number > 0 else b"-Infinity"
    if _EXACT_IN_FLOATS <= abs(float(number)) <= 2.0**64 and number == float(number):
        return b"%d.0" % number  # Its shortest spelling would be that of another integer.
    return str(float(number) if number == float(number) else number).encode()


def _unequal(a: Values, b: Values, signed_zeros: bool) -> Mask:
    unequal: Mask = a != b
    if a.dtype.kind == b.dtype.kind == "f":
        unequal &= ~(np.isnan(a) & np.isnan(b))
        if signed_zeros:
            unequal |= (a == 0) & (np.signbit(a) != np.signbit(b))
    elif a.dtype.kind != b.dtype.kind:
        # NumPy compares an integer with a float as two floats, in which 2⁵³ + 1 is 2⁵³.
        for n in np.flatnonzero(~unequal & (np.abs(a.astype(float)) >= _EXACT_IN_FLOATS)):
            unequal[n] = int(a[n]) != int(b[n])
    return unequal


def _gaps(a: Values, b: Values) -> Values:
    gaps: Values = b.astype(float) - a.astype(float)
    for n in np.flatnonzero((gaps == 0) & (a != 0)):  # What floats are too coarse to tell apart.
        gaps[n] = delta(spelt(a[n]), spelt(b[n]))
    return gaps


def _within(a: Values, b: Values, gaps: Values, tolerance: Tolerance | None) -> Mask:
    """Of unequal numbers. Floats settle the clear cases, and decimals those near the bound."""
    if tolerance is None or not (tolerance.epsilon or tolerance.relative):
        return np.zeros(a.size, bool)
    sizes = np.abs(a.astype(float)) + np.abs(b.astype(float))
    bounds = _bounds(a, tolerance)
    margins = np.abs(gaps) - bounds
    within: Mask = margins < 0
    unsure = ~(np.abs(margins) > (sizes + bounds) * ROUNDING + UNDERFLOW)
    if "f" not in (a.dtype.kind, b.dtype.kind):
        whole = int(min(tolerance.epsilon, Decimal(_EXACT_IN_FLOATS)))
        clear = (sizes < _EXACT_IN_FLOATS) & (np.abs(gaps) <= whole)
        within, unsure = within | clear, unsure & ~clear
    for n in np.flatnonzero(unsure):
        within[n] = tolerance.holds_exactly(spelt(a[n]), spelt(b[n]))
    return within


def _bounds(legacy: Values, tolerance: Tolerance) -> Values:
    relative = np.abs(legacy.astype(float)) * tolerance.rough_relative
    bounds: Values = np.maximum(tolerance.rough_epsilon, relative)
    return bounds


def _tell_moves(a: Values, gaps: Values, passed: bool, bound: Leeway, collector: Collector) -> None:
    moved = np.isfinite(gaps) & (gaps != 0)
    if not moved.any():
        return
    a, gaps, share = a[moved] / bound.unit, gaps[moved] / bound.unit, None
    if bound.tolerance and (bounds := _bounds(a, bound.tolerance)).all():
        share = float(np.max(np.abs(gaps) / bounds))
        share = min(share, 1.0) if passed else share
    collector.moved_all((bound.pattern, bound.policy, bound.tolerance, passed), gaps, share)
