"""Pairing large sets of rows of numbers by sorting them, a column at a time."""

import numpy as np

from harness.diff.set_matching.points import Indices, Points, are_close, rough_bounds, zip_equal
from harness.values import ROUNDING, UNDERFLOW, Tolerance

_SEARCH_PER_ROW = 20
"""Past this much work for each row, the general method is quicker than a search."""


def pair_points(
    left: Points, right: Points, tolerances: list[Tolerance]
) -> tuple[Indices, Indices]:
    """A largest pairing. Sorting proposes pairs, and is believed only where it leaves no doubt."""
    xs, ys = np.arange(len(left.groups)), np.arange(len(right.groups))
    found: list[tuple[Indices, Indices]] = []
    for column in _most_telling(left):
        a, b = _zip_sorted(left, right, xs, ys, column)
        close = are_close(left, right, a, b, tolerances)
        found.append((a[close], b[close]))
        xs = np.setdiff1d(xs, a[close], assume_unique=True)
        ys = np.setdiff1d(ys, b[close], assume_unique=True)
        if not len(xs) or not len(ys):
            break
    a, b = (np.concatenate(part) for part in zip(*found, strict=True))
    if not (len(xs) and len(ys) and tolerances):
        return a, b
    doubtful = _within_reach(left, right, (a, b), xs, tolerances)
    if doubtful is None:
        return a, b
    from harness.diff.set_matching.flow import pair_by_flow

    sure = ~np.isin(a, doubtful[0])
    xs, ys = pair_by_flow(left, right, *doubtful, tolerances)
    return np.concatenate((a[sure], xs)), np.concatenate((b[sure], ys))


def _within_reach(
    left: Points,
    right: Points,
    pairs: tuple[Indices, Indices],
    single: Indices,
    tolerances: list[Tolerance],
) -> tuple[Indices, Indices] | None:
    """The rows whose pairs might be undone to make room for a single row, or `None` if none can.

    These are a single row's neighbours, their partners, the neighbours of those, and so on.
    """
    windows = _Windows(left, right, tolerances)
    owner = np.full(len(right.groups), -1)
    owner[pairs[1]] = pairs[0]
    reached = np.zeros(len(owner), bool)
    frontier, budget = single, _SEARCH_PER_ROW * len(owner)
    while len(frontier):
        starts, sizes = windows.around(frontier)
        budget -= int(sizes.sum()) + len(owner) // _SEARCH_PER_ROW
        if budget < 0:
            groups = np.intersect1d(left.groups[single], right.groups[owner < 0])
            xs, ys = (np.flatnonzero(np.isin(side.groups, groups)) for side in (left, right))
            return (xs, ys) if len(groups) else None
        xs = np.repeat(frontier, sizes)
        ys = windows.order[np.repeat(starts - sizes.cumsum() + sizes, sizes) + np.arange(len(xs))]
        ys = np.unique(ys[are_close(left, right, xs, ys, tolerances) & ~reached[ys]])
        reached[ys] = True
        frontier = owner[ys][owner[ys] >= 0]
    owners = owner[reached]
    if (owners >= 0).all():
        return None
    return np.concatenate((single, owners[owners >= 0])), np.flatnonzero(reached)


class _Windows:
    """For a legacy row, the rewrite's rows of its group that are near it in one column."""

    def __init__(self, left: Points, right: Points, tolerances: list[Tolerance]) -> None:
        column = _most_telling(left)[0] or 0
        self.left, self.column, self.tolerance = left, column, tolerances[column]
        by_value = np.argsort(right.values[column])
        self.values = right.values[column][by_value]
        keys = right.groups[by_value] * (len(by_value) + 1) + np.arange(len(by_value))
        by_key = np.argsort(keys)
        self.keys, self.order = keys[by_key], by_value[by_key]

    def around(self, rows: Indices) -> tuple[Indices, Indices]:
        """Where each row's window starts in `order`, and its size."""
        values = self.left.values[self.column][rows]
        with np.errstate(all="ignore"):
            reach = (
                rough_bounds(values, self.tolerance) * 1.001 + np.abs(values) * ROUNDING + UNDERFLOW
            )
            known = np.isfinite(reach)
            low = np.where(known, np.searchsorted(self.values, values - reach), 0)
            high = np.searchsorted(self.values, np.where(known, values + reach, np.inf), "right")
        base = self.left.groups[rows] * (len(self.values) + 1)
        starts, ends = (np.searchsorted(self.keys, base + rank) for rank in (low, high))
        return starts, ends - starts


def _most_telling(points: Points) -> list[int | None]:
    """The columns to sort by in turn, those with most distinct values first."""
    variety = [len(np.unique(column[:1000])) for column in points.values]
    ranked = sorted(range(len(variety)), key=lambda column: -variety[column])[:3]
    return [*ranked, *ranked] or [None]


def _zip_sorted(
    left: Points, right: Points, xs: Indices, ys: Indices, column: int | None
) -> tuple[Indices, Indices]:
    """The first row of each group with the other side's first, and so on."""
    if column is not None:
        xs = xs[np.argsort(left.values[column][xs])]
        ys = ys[np.argsort(right.values[column][ys])]
    xs = xs[np.argsort(left.groups[xs], kind="stable")]
    ys = ys[np.argsort(right.groups[ys], kind="stable")]
    a, b = zip_equal(left.groups[xs], right.groups[ys])
    return xs[a], ys[b]
