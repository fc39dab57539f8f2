"""Pairing large sets of rows of numbers, a column at a time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.compare.findings import SAMPLE_SIZE, Moves, spread
from harness.compare.limits import require_pairs
from harness.compare.numbers import ROUNDING, UNDERFLOW, ZERO, Tolerance, delta

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
_CHUNK = 1_000_000


class Points(NamedTuple):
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


def pair_points(
    left: Points, right: Points, tolerances: list[Tolerance]
) -> tuple[Indices, Indices]:
    """A largest pairing. Sorting proposes pairs, and is believed only where it leaves no doubt."""
    xs, ys = np.arange(len(left.groups)), np.arange(len(right.groups))
    found: list[tuple[Indices, Indices]] = []
    for column in _most_telling(left):
        a, b = _zip_sorted(left, right, xs, ys, column)
        close = _close(left, right, a, b, tolerances)
        found.append((a[close], b[close]))
        xs = np.setdiff1d(xs, a[close], assume_unique=True)
        ys = np.setdiff1d(ys, b[close], assume_unique=True)
        if not len(xs) or not len(ys):
            break
    a, b = (np.concatenate(part) for part in zip(*found, strict=True))
    crowded = [np.flatnonzero(np.bincount(side.groups) > 1) for side in (left, right)]
    doubtful = np.intersect1d(left.groups[xs], right.groups[ys])
    doubtful = doubtful[np.isin(doubtful, np.concatenate(crowded))]
    if not len(doubtful) or not tolerances:
        return a, b
    sure = ~np.isin(left.groups[a], doubtful)
    xs, ys = (np.flatnonzero(np.isin(side.groups, doubtful)) for side in (left, right))
    xs, ys = _by_flow(left, right, xs, ys, tolerances)
    return np.concatenate((a[sure], xs)), np.concatenate((b[sure], ys))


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
    share = float((size / np.maximum(_bounds(a[moved], tolerance), UNDERFLOW)).max())
    sample = spread(gaps[moved], SAMPLE_SIZE)
    return Moves(len(moved), float(gaps.sum()), largest, min(share, 1.0), sample)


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


def zip_equal(ours: NDArray[Any], theirs: NDArray[Any]) -> tuple[Indices, Indices]:
    """Positions that pair the equal values of two sorted arrays one to one."""
    rank = np.arange(len(ours)) - np.searchsorted(ours, ours)
    across = np.searchsorted(theirs, ours) + rank
    inside = np.flatnonzero(across < len(theirs))
    hit = inside[theirs[across[inside]] == ours[inside]]
    return hit, across[hit]


def _bounds(values: Floats, tolerance: Tolerance) -> Floats:
    return np.maximum(tolerance.rough_epsilon, tolerance.rough_relative * np.abs(values))


def _close(
    left: Points, right: Points, xs: Indices, ys: Indices, tolerances: list[Tolerance]
) -> NDArray[np.bool_]:
    """As `Tolerance.holds` does: floats settle the clear cases, and decimals the rest."""
    close = np.ones(len(xs), bool)
    unsure = []
    for column, tolerance in enumerate(tolerances):
        a, b = left.values[column][xs], right.values[column][ys]
        with np.errstate(all="ignore"):
            bound = _bounds(a, tolerance)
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


def _by_flow(
    left: Points, right: Points, xs: Indices, ys: Indices, tolerances: list[Tolerance]
) -> tuple[Indices, Indices]:
    """Identical rows become one node with a capacity, so that they add no candidate pairs."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_flow

    ours, theirs = _merge_identical(left, xs), _merge_identical(right, ys)
    a, b = _edges(left, right, ours.first, theirs.first, tolerances)
    n, m = len(ours.first), len(theirs.first)
    source, sink = n + m, n + m + 1
    tails = np.concatenate((np.full(n, source), a, np.arange(n, n + m))).astype(np.int32)
    heads = np.concatenate((np.arange(n), b + n, np.full(m, sink))).astype(np.int32)
    capacities = np.concatenate((ours.counts, ours.counts[a], theirs.counts)).astype(np.int32)
    graph = csr_array((capacities, (tails, heads)), shape=(sink + 1, sink + 1))
    flow = maximum_flow(graph, source, sink, method="dinic").flow[:n, n : n + m].tocoo()
    used = flow.data > 0
    a, b = (np.repeat(nodes[used], flow.data[used]) for nodes in (flow.row, flow.col))
    return ours.rows_for(a), theirs.rows_for(b)


class _Nodes(NamedTuple):
    rows: Indices
    """Identical rows stand together."""
    starts: Indices
    counts: Indices
    first: Indices

    def rows_for(self, nodes: Indices) -> Indices:
        """Another row of a node for each time that it is named."""
        order = np.argsort(nodes, kind="stable")
        ranked = nodes[order]
        rows = np.empty(len(nodes), np.intp)
        turn = np.arange(len(nodes)) - np.searchsorted(ranked, ranked)
        rows[order] = self.rows[self.starts[ranked] + turn]
        return rows


def _merge_identical(points: Points, rows: Indices) -> _Nodes:
    chosen = rows.tolist()
    columns = [map(column.__getitem__, chosen) for column in points.texts]
    keys = zip(points.groups[rows].tolist(), *columns, strict=True)
    first: dict[Any, int] = {}
    nodes = np.fromiter(map(first.setdefault, keys, range(len(chosen))), np.intp)
    order = np.argsort(nodes, kind="stable")
    _, starts, counts = np.unique(nodes[order], return_index=True, return_counts=True)
    return _Nodes(rows[order], starts, counts, rows[order][starts])


def _edges(
    left: Points, right: Points, xs: Indices, ys: Indices, tolerances: list[Tolerance]
) -> tuple[Indices, Indices]:
    """Every pair within tolerance, as positions in `xs` and `ys`."""
    from scipy.spatial import KDTree

    ours, theirs = (
        KDTree(_coordinates(points, rows, tolerances), balanced_tree=False)
        for points, rows in ((left, xs), (right, ys))
    )
    radius = 1.05
    _require_few_neighbours(ours, theirs, radius)
    near = ours.sparse_distance_matrix(theirs, radius, p=np.inf, output_type="ndarray")
    a, b = near["i"], near["j"]
    close = np.zeros(len(a), bool)
    for start in range(0, len(a), _CHUNK):
        part = slice(start, start + _CHUNK)
        close[part] = _close(left, right, xs[a[part]], ys[b[part]], tolerances)
    return a[close], b[close]


def _require_few_neighbours(ours: Any, theirs: Any, radius: float) -> None:
    """Counts in growing batches, so that a crowded set is refused after the first few."""
    count, start, size = 0, 0, 64
    while start < ours.n:
        batch = ours.data[ours.indices[start : start + size]]
        count += int(theirs.query_ball_point(batch, radius, p=np.inf, return_length=True).sum())
        require_pairs(count)
        start, size = start + size, min(2 * size, 2048)


def _coordinates(points: Points, rows: Indices, tolerances: list[Tolerance]) -> Floats:
    """A space in which any two rows within tolerance are at most 1 apart on every axis.

    An axis is linear where the absolute bound rules and logarithmic where the relative one does.
    The relative bound is widened a little, to cover the rounding of floats.
    """
    axes = [points.groups[rows] * 4.0]
    for values, tolerance in zip(points.values, tolerances, strict=True):
        epsilon = max(tolerance.rough_epsilon, 1e-290)
        relative = tolerance.rough_relative + 1e-11
        if relative < 0.99 and epsilon < 1e280:
            size, knee = np.minimum(np.abs(values[rows]), 1e300), epsilon / relative
            beyond = np.log(np.maximum(size, knee)) - np.log(knee)
            distance = np.minimum(size, knee) / epsilon + beyond / relative
            axes.append(np.sign(values[rows]) * distance * (1 - relative))
    return np.column_stack(axes)
