"""A largest pairing of rows of numbers, as a maximum flow through all the close pairs."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow
from scipy.spatial import KDTree

from harness.diff.set_matching.points import Floats, Indices, Points, are_close
from harness.values import Tolerance, require_pairs

_CHUNK = 1_000_000


def pair_by_flow(
    left: Points, right: Points, xs: Indices, ys: Indices, tolerances: list[Tolerance]
) -> tuple[Indices, Indices]:
    """Identical rows become one node with a capacity, so that they add no candidate pairs."""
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
        close[part] = are_close(left, right, xs[a[part]], ys[b[part]], tolerances)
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
