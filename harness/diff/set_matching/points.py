"""Rows of numbers as NumPy columns, and which of them are within tolerance of each other."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.diff.moves import SAMPLE_SIZE, Moves, even_sample
from harness.values import ROUNDING, UNDERFLOW, ZERO, Tolerance, delta

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]


class Points(NamedTuple):
    """One side's rows of numbers, held by column."""

    texts: Sequence[Sequence[bytes]]
    """For each column, its numbers as they were written."""
    values: list[Floats]
    groups: Indices
    """Only rows of one group can be paired."""

    @classmethod
    def of(cls, texts: Sequence[Sequence[bytes]], groups: list[int] | None = None) -> "Points":
        values = [np.fromiter(map(float, column), float, len(column)) for column in texts]
        ids = np.zeros(len(texts[0]), np.intp) if groups is None else np.array(groups, np.intp)
        return cls(texts, values, ids)


def moves(
    left: Points, right: Points, xs: Indices, ys: Indices, column: int, tolerance: Tolerance
) -> Moves:
    """How one column moved over pairs that are within its tolerance."""
    ours, theirs = left.texts[column], right.texts[column]
    order = np.argsort(xs)
    xs, ys = xs[order], ys[order]
    a, b = left.values[column][xs], right.values[column][ys]
    gaps, error = b - a, (np.abs(a) + np.abs(b)) * ROUNDING + UNDERFLOW
    blurred = np.flatnonzero(np.abs(gaps) <= error * 100)
    rows = zip(xs[blurred].tolist(), ys[blurred].tolist(), strict=True)
    gaps[blurred] = [0 if ours[x] == theirs[y] else delta(ours[x], theirs[y]) for x, y in rows]
    moved = np.flatnonzero(gaps)
    if not len(moved):
        return Moves(0, 0.0, ZERO, None, [])
    size = np.abs(gaps[moved])
    top = moved[size + error[moved] >= (size - error[moved]).max()]
    rows = zip(xs[top].tolist(), ys[top].tolist(), strict=True)
    largest = max(delta(ours[x], theirs[y]).copy_abs() for x, y in rows)
    share = float((size / np.maximum(rough_bounds(a[moved], tolerance), UNDERFLOW)).max())
    sample = even_sample(gaps[moved], SAMPLE_SIZE)
    return Moves(len(moved), float(gaps.sum()), largest, min(share, 1.0), sample)


def zip_equal(ours: NDArray[Any], theirs: NDArray[Any]) -> tuple[Indices, Indices]:
    """Positions that pair the equal values of two sorted arrays one to one."""
    rank = np.arange(len(ours)) - np.searchsorted(ours, ours)
    across = np.searchsorted(theirs, ours) + rank
    inside = np.flatnonzero(across < len(theirs))
    hit = inside[theirs[across[inside]] == ours[inside]]
    return hit, across[hit]


def rough_bounds(values: Floats, tolerance: Tolerance) -> Floats:
    return np.maximum(tolerance.rough_epsilon, tolerance.rough_relative * np.abs(values))


def are_close(
    left: Points, right: Points, xs: Indices, ys: Indices, tolerances: list[Tolerance]
) -> NDArray[np.bool_]:
    """As `Tolerance.holds` does: floats settle the clear cases, and decimals the rest."""
    close = np.ones(len(xs), bool)
    unsure = []
    for column, tolerance in enumerate(tolerances):
        a, b = left.values[column][xs], right.values[column][ys]
        with np.errstate(all="ignore"):
            bound = rough_bounds(a, tolerance)
            margin = np.abs(a - b) - bound
            clear = np.abs(margin) > (np.abs(a) + np.abs(b) + bound) * ROUNDING + UNDERFLOW
        close &= ~clear | (margin < 0)
        unsure.append(~clear)
    for column, tolerance in enumerate(tolerances):
        ours, theirs = left.texts[column], right.texts[column]
        rows = np.flatnonzero(unsure[column] & close)
        close[rows] = [
            ours[x] == theirs[y] or tolerance.holds_exactly(ours[x], theirs[y])
            for x, y in zip(xs[rows].tolist(), ys[rows].tolist(), strict=True)
        ]
    return close
