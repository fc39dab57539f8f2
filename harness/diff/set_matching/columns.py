"""The quick way to pair two large sets whose items all have one layout."""

from itertools import count
from operator import itemgetter
from typing import Any

from harness.diff.collector import Collector
from harness.diff.moves import MovedAt
from harness.rules import Place
from harness.values import Value, canonical_number

_WIDEST = 200


class _Columns:
    """Both sides' items, one after the other, cut into a column for each place in them."""

    def __init__(self) -> None:
        self.exact: list[list[Value]] = []
        self.numeric: list[tuple[Place, list[bytes]]] = []

    def cut(self, values: list[Value], place: Place) -> bool:
        """Whether the values are regular enough, and their rules plain enough, to be cut."""
        policy, types = place.policy, set(map(type, values))
        if policy.compare not in (None, "exact") or policy.key or place.selective:
            return False
        if types in ({dict}, {list}):
            return self._cut_containers(values, place)
        if types == {bytes} and place.tolerance:
            self.numeric.append((place, values))
            return True
        if not types <= {str, bytes, bool, type(None)} or (bytes in types and place.tolerance):
            return False
        if bytes in types:
            spelt = {v: canonical_number(v).encode() for v in set(values) if type(v) is bytes}
            values = list(map(spelt.get, values, values))
        self.exact.append(values)
        return str not in types or not (policy.numbers or policy.rates_text)

    def _cut_containers(self, values: list[Any], place: Place) -> bool:
        first = values[0]
        if len(first) > _WIDEST or len(set(map(len, values))) > 1:
            return False
        if isinstance(first, dict):
            field = place.fields(first)
            steps: list[tuple[Any, Place]] = [(key, field(key)) for key in first]
        else:
            steps = [(index, place.item()) for index in range(len(first))]
        try:
            return all(self.cut(list(map(itemgetter(step), values)), to) for step, to in steps)
        except KeyError:
            return False


def pair_by_columns(
    legacy: list[Value], rewrite: list[Value], place: Place, collector: Collector
) -> tuple[list[int], list[int], bool] | None:
    """The items of each side that a largest pairing leaves, and whether it reordered any.

    `place` is that of the items. Gives `None` if the items are not regular enough.
    """
    columns = _Columns()
    if not columns.cut(legacy + rewrite, place):
        return None
    import numpy as np

    from harness.diff.set_matching.points import Points, moves
    from harness.diff.set_matching.sorting import pair_points

    n, m = len(legacy), len(rewrite)
    groups = _groups(columns.exact) if columns.exact else [0] * (n + m)
    left = Points.of([texts[:n] for _, texts in columns.numeric], groups[:n])
    right = Points.of([texts[n:] for _, texts in columns.numeric], groups[n:])
    if not all((np.abs(column) < 1e150).all() for column in left.values + right.values):
        return None
    tolerances = [at.tolerance for at, _ in columns.numeric if at.tolerance]
    xs, ys = pair_points(left, right, tolerances)
    for column, (at, _) in enumerate(columns.numeric):
        moved_at = MovedAt(at.pattern, at.policy, at.tolerance, True)
        collector.log.append((moved_at, moves(left, right, xs, ys, column, tolerances[column])))
    removed = np.setdiff1d(np.arange(n), xs, assume_unique=True).tolist()
    added = np.setdiff1d(np.arange(m), ys, assume_unique=True).tolist()
    return removed, added, bool((np.diff(ys[np.argsort(xs)]) < 0).any())


def _groups(columns: list[list[Value]]) -> list[int]:
    known: dict[Value, int] = {}
    keys = columns[0] if len(columns) == 1 else zip(*columns, strict=True)
    return list(map(known.setdefault, keys, count()))
