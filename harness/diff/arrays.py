"""Comparing two arrays: in order, as sets, or as records with a key."""

from collections.abc import Hashable, Sequence
from itertools import pairwise

from harness.diff.alignment import Features, ItemList, Pair, align, nearest, without
from harness.diff.presence import one_sided
from harness.diff.reporter import Reporter
from harness.diff.set_matching.columns import pair_by_columns
from harness.diff.set_matching.pairing import Shape, distinct, pair_up
from harness.diff.shapes import Shaper, features, parts, record_key
from harness.diff.trails import Trail, key_of
from harness.model import Kind
from harness.rules import Place, shown
from harness.values import Value, canonical, indices_of
from harness.wording import shortened

LARGE = 2000
"""From this many items on, a set is worth cutting into columns."""
_ITEM_WIDTH = 120


class _Items:
    """One side's array."""

    def __init__(self, values: list[Value], place: Place, trail: Trail) -> None:
        self.values = values
        self.indices = indices_of(values)
        self.array = place
        self.parent = trail
        self.names = key_of(place)

    def place(self, n: int) -> Place:
        return self.array.any_item or self.array.item(self.indices[n], self.values[n])

    def trail(self, n: int) -> Trail:
        return self.parent, self.indices[n], self.values[n], self.names


class _Arrays:
    def __init__(
        self, walker: Reporter, a: list[Value], b: list[Value], place: Place, trail: Trail
    ) -> None:
        self.walker = walker
        self.collector = walker.collector
        self.place = place
        self.legacy = _Items(a, place, trail)
        self.rewrite = _Items(b, place, trail)
        self.shaper = Shaper()

    def walk(self, i: int, j: int) -> None:
        ours, theirs = self.legacy.values[i], self.rewrite.values[j]
        if ours != theirs:
            self.walker.unlike(ours, theirs, self.legacy.place(i), self.legacy.trail(i))

    def same(self, i: int, j: int) -> bool:
        if self.legacy.values[i] == self.rewrite.values[j]:
            return True
        return self.walker.lenient and self.collector.probe(self.walk, i, j)

    def report_unpaired(self, removed: Sequence[int], added: Sequence[int]) -> None:
        facts = self.place.policy.compare == "facts"
        for kind, side, indices in (
            (Kind.REMOVED, self.legacy, removed),
            (Kind.ADDED, self.rewrite, added),
        ):
            for n in indices:
                value, trail = side.values[n], side.trail(n)
                a, b = one_sided(kind, value)
                message = f"{self.walker.noun(trail)} {kind}"
                if facts:
                    message = "fact missing" if kind is Kind.REMOVED else "fact invented"
                self.walker.report(kind, a, b, side.place(n), trail, message, "", self.place)

    def side(self, items: _Items, chosen: Sequence[int]) -> ItemList:
        def identity(n: int) -> Hashable:
            value = items.values[chosen[n]]
            if not self.walker.lenient and type(value) is str:
                return value
            return self.shaper.shape(value, items.place(chosen[n])).exact

        def traits(n: int) -> Features:
            value = items.values[chosen[n]]
            return [None, *features(value, items.place(chosen[n])), *self.walker.traits(value)]

        return ItemList(len(chosen), identity, traits)


def compare_in_order(
    a: list[Value], b: list[Value], place: Place, trail: Trail, walker: Reporter
) -> None:
    arrays, collector = _Arrays(walker, a, b, place, trail), walker.collector
    left: Sequence[int] = range(len(a))
    right: Sequence[int] = range(len(b))
    if len(a) == len(b):
        if collector.on_trial or len(a) == 1:
            for n in left:
                arrays.walk(n, n)
            return
        mark = len(collector.log)
        unlike = [n for n in left if not collector.attempt(arrays.walk, n, n)]
        if len(unlike) == 1:
            arrays.walk(unlike[0], unlike[0])
            return
        if are_scattered(unlike):
            left = right = unlike
        else:
            del collector.log[mark:]
    collector.differs()
    if left or right:
        _explain_order(arrays, left, right)


def are_scattered(unlike: list[int]) -> bool:
    """A shift makes a run of unlike items. With no run, the others need not be looked at again."""
    return all(last - first > 3 for first, last in zip(unlike, unlike[2:], strict=False))


def _explain_order(arrays: _Arrays, left: Sequence[int], right: Sequence[int]) -> None:
    legacy, rewrite = arrays.legacy, arrays.rewrite
    aligned = align(
        arrays.side(legacy, left),
        arrays.side(rewrite, right),
        lambda x, y: arrays.same(left[x], right[y]),
    )
    pairs, moves = (
        [(left[x], right[y]) for x, y in part] for part in (aligned.pairs, aligned.moves)
    )
    if left is right and len(left) < len(legacy.values):
        # Only the unlike items were aligned, so a pair that changed position jumped over others.
        if aligned.removed:
            for n in left:
                arrays.walk(n, n)
            return
        moves += [(i, j) for i, j in pairs if abs(i - j) > 1]
        pairs = [(i, j) for i, j in pairs if abs(i - j) <= 1]
    for i, j in sorted(pairs + moves):
        arrays.walk(i, j)
    for i, j in sorted(moves):
        before, after = (b"%d" % index for index in (legacy.indices[i], rewrite.indices[j]))
        trail = legacy.trail(i)
        message = f"{arrays.walker.noun(trail)} moved"
        item = legacy.values[i]
        named = arrays.walker.whereabouts(trail, Kind.ORDER) or _naming(item)
        arrays.walker.report(
            Kind.ORDER, before, after, legacy.place(i), trail, message, named, about=item
        )
    arrays.report_unpaired([left[x] for x in aligned.removed], [right[y] for y in aligned.added])


def _naming(item: Value) -> str:
    return f"the item is {shortened(canonical(shown(item)), _ITEM_WIDTH)}"


def compare_sets(
    a: list[Value], b: list[Value], place: Place, trail: Trail, walker: Reporter
) -> None:
    sets = _Sets(walker, a, b, place, trail)
    left, right = sets.unpaired_by_columns()
    for ours, theirs in sets.groups(left, right):
        sets.compare_group(ours, theirs)
    if sets.reordered or any(x[1] > y[1] for x, y in pairwise(sorted(sets.pairs))):
        option = "compare" if place.policy.compare in ("set", "facts") else "key"
        walker.reordered(place, option)


class _Sets(_Arrays):
    def __init__(
        self, walker: Reporter, a: list[Value], b: list[Value], place: Place, trail: Trail
    ) -> None:
        super().__init__(walker, a, b, place, trail)
        self.pure = place.policy.duplicates == "ignore"
        self.pairs: list[Pair] = []
        self.reordered = False
        if not self.pure and len(a) != len(b):
            self.collector.differs()

    def unpaired_by_columns(self) -> tuple[Sequence[int], Sequence[int]]:
        a, b, place = self.legacy.values, self.rewrite.values, self.place
        if min(len(a), len(b)) >= LARGE and not (self.pure or place.selective):
            keys = [place.item().field(name) for name in self.legacy.names or ()]
            blurred = any(at.tolerance for at in keys)
            if not blurred and (found := pair_by_columns(a, b, place.item(), self.collector)):
                left, right, self.reordered = found
                return left, right
        return range(len(a)), range(len(b))

    def groups(
        self, left: Sequence[int], right: Sequence[int]
    ) -> list[tuple[Sequence[int], Sequence[int]]]:
        names = self.legacy.names
        if not names:
            return [(left, right)]
        groups: dict[Hashable, tuple[list[int], list[int]]] = {}
        place = self.place.item()
        for side, (items, chosen) in enumerate(((self.legacy, left), (self.rewrite, right))):
            for n in chosen:
                groups.setdefault(record_key(items.values[n], names, place), ([], []))[side].append(
                    n
                )
        return list(groups.values())

    def compare_group(self, left: Sequence[int], right: Sequence[int]) -> None:
        keyed = bool(self.legacy.names)
        if keyed and len(left) == 1 == len(right):
            self.pairs.append((left[0], right[0]))
            self.walk(left[0], right[0])
            return
        removed, added = self._pair(left, right)
        if removed or added:
            self.collector.differs()
        changed = []
        if keyed and len(removed) == 1 == len(added):
            changed = [(removed[0], added[0])]
        elif removed and added:
            ours = {i: features(self.legacy.values[i], self.legacy.place(i)) for i in removed}
            theirs = {j: features(self.rewrite.values[j], self.rewrite.place(j)) for j in added}
            changed = nearest(ours, theirs, self._likeness)
        for i, j in changed:
            self.walk(i, j)
        self.report_unpaired(*without(removed, added, changed))

    def _likeness(self, i: int, j: int) -> float:
        """The share of two items' parts that the rules call equal."""
        ours = parts(self.legacy.values[i], self.legacy.place(i))
        theirs = parts(self.rewrite.values[j], self.rewrite.place(j))
        equal = sum(
            value == theirs[name][0]
            or self.collector.probe(self.walker.unlike, value, theirs[name][0], place, ())
            for name, (value, place) in ours.items()
            if name in theirs
        )
        return equal / max(len(ours), len(theirs))

    def _pair(self, left: Sequence[int], right: Sequence[int]) -> tuple[list[int], list[int]]:
        if not self.pure and not (left and right):
            return list(left), list(right)
        self.shaper = Shaper()
        if self.place.rules.any_allow:
            for i in left:
                self.shaper.learn(self.legacy.values[i], self.legacy.place(i))
        ours, theirs = self._shapes(self.legacy, left), self._shapes(self.rewrite, right)
        if self.pure:
            ours, theirs = distinct(ours), distinct(theirs)
            if len(left) - len(ours) != len(right) - len(theirs):
                self.collector.used(self.place.policy, "duplicates", self.place.pattern)
        pairs = sorted(pair_up(ours, theirs, self.same))
        self.pairs += pairs
        for i, j in pairs:
            self.walk(i, j)
        return without(list(ours), list(theirs), pairs)

    def _shapes(self, items: _Items, chosen: Sequence[int]) -> dict[int, Shape]:
        if not self.place.by_index:
            return {n: self.shaper.shape(items.values[n], items.place(n)) for n in chosen}
        # A rule on a legacy index follows that item to whichever item it is paired with.
        shapes = {n: Shape() for n in chosen}
        for n, shape in shapes.items():
            shape.unsure(canonical(items.values[n]))
        return shapes
