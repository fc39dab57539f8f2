"""Pairing the items of two sets, as many as can be, when equal means "close enough".

Closeness is not transitive, so this is a maximum matching. Items are first split by everything
about them that must be exactly the same, which leaves most of them with one candidate.
"""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable

from harness.diff.alignment import Pair
from harness.diff.strings import split_numbers
from harness.diff.timestamps import read_timestamp
from harness.rules import Policy, is_in_group
from harness.values import (
    NOT_FINITE,
    Tolerance,
    canonical_number,
    exact,
    read_number,
    require_pairs,
)

SMALL = 2500
"""Up to this many candidate pairs, plain Python beats loading NumPy."""


class Shape:
    """An item, split into what must be the same and what may be merely close."""

    __slots__ = ("exact", "numbers", "tolerances", "vague")

    def __init__(self) -> None:
        self.exact: Hashable = None
        self.numbers: list[bytes] = []
        self.tolerances: list[Tolerance] = []
        self.vague: list[Hashable] = []
        """The parts that only a full comparison can judge."""

    def number(self, number: bytes, tolerance: Tolerance | None) -> Hashable:
        """Takes a number in, and gives what stands for it in the exact part."""
        if tolerance is None or number in NOT_FINITE:
            return canonical_number(number).encode()
        self.numbers.append(number)
        self.tolerances.append(tolerance)
        return tolerance

    def text(self, text: str, policy: Policy, tolerance: Tolerance | None) -> Hashable:
        if policy.seconds and (stamp := read_timestamp(text)):
            return stamp.has_offset, self.number(stamp.seconds, Tolerance.of(policy.seconds))
        if tolerance and not policy.numbers and is_in_group(text) and (number := read_number(text)):
            self.unsure(text)
            return self.number(number, tolerance)
        if policy.rates_text:
            return self.unsure(text)
        if not policy.numbers:
            return text
        words, numbers = split_numbers(text)
        return words, tuple([self.number(number, tolerance) for number in numbers])

    def unsure(self, part: Hashable) -> Hashable:
        self.vague.append(part)
        return ...

    def unordered(self, items: list["Shape"], *, counted: bool) -> Hashable:
        """What stands for a set inside the item."""
        identities = Counter([item.identity() for item in items])
        members = frozenset(identities.items() if counted else identities)
        loose = any(item.numbers or item.vague for item in items)
        return self.unsure(members) if loose else members

    def is_close(self, other: "Shape") -> bool:
        """For two items with one exact part: whether their numbers are within tolerance."""
        numbers = zip(self.tolerances, self.numbers, other.numbers, strict=True)
        return all(a == b or tolerance.holds(a, b) for tolerance, a, b in numbers)

    def identity(self) -> Hashable:
        """The same for two items that are one another's duplicates."""
        return self.exact, tuple(map(exact, self.numbers)), tuple(self.vague)


def pair_up(
    left: dict[int, Shape], right: dict[int, Shape], same: Callable[[int, int], bool]
) -> list[Pair]:
    """A largest one-to-one pairing. `same` is asked only about items with vague parts."""
    groups: dict[Hashable, tuple[list[int], list[int]]] = {}
    for side, shapes in enumerate((left, right)):
        for index, shape in shapes.items():
            groups.setdefault(shape.exact, ([], []))[side].append(index)
    pairs: list[Pair] = []
    for ours, theirs in groups.values():
        if ours and theirs:
            pairs += _pair_group({i: left[i] for i in ours}, {j: right[j] for j in theirs}, same)
    return pairs


def distinct(shapes: dict[int, Shape]) -> dict[int, Shape]:
    first: dict[Hashable, int] = {}
    return {i: shape for i, shape in shapes.items() if first.setdefault(shape.identity(), i) == i}


def _pair_group(
    left: dict[int, Shape], right: dict[int, Shape], same: Callable[[int, int], bool]
) -> Iterable[Pair]:
    tolerances = next(iter(left.values())).tolerances
    vague = any(shape.vague for shapes in (left, right) for shape in shapes.values())
    if not tolerances and not vague:
        return zip(left, right, strict=False)

    def close(i: int, j: int) -> bool:
        return left[i].is_close(right[j]) and (not vague or same(i, j))

    if len(tolerances) == 1 and tolerances[0].relative <= 1:
        start = _pair_on_a_line(left, right, tolerances[0])
    elif tolerances and len(left) * len(right) > SMALL:
        start = _pair_in_space(left, right, tolerances)
    else:
        return _augment(left, right, _identical(left, right, close), close)
    if not vague:
        return start
    return _augment(left, right, [pair for pair in start if close(*pair)], close)


def _pair_on_a_line(
    left: dict[int, Shape], right: dict[int, Shape], tolerance: Tolerance
) -> list[Pair]:
    """With one number each, both ends of the allowed range rise with it, so a sweep is exact."""
    ours = sorted((exact(shape.numbers[0]), i) for i, shape in left.items())
    theirs = sorted((exact(shape.numbers[0]), j) for j, shape in right.items())
    pairs, x, y = [], 0, 0
    while x < len(ours) and y < len(theirs):
        (a, i), (b, j) = ours[x], theirs[y]
        if a == b or tolerance.holds(left[i].numbers[0], right[j].numbers[0]):
            pairs.append((i, j))
            x, y = x + 1, y + 1
        elif a < b:
            x += 1
        else:
            y += 1
    return pairs


def _pair_in_space(
    left: dict[int, Shape], right: dict[int, Shape], tolerances: list[Tolerance]
) -> list[Pair]:
    from harness.diff.set_matching.points import Points
    from harness.diff.set_matching.sorting import pair_points

    ours, theirs = (
        Points.of(list(zip(*(shape.numbers for shape in side.values()), strict=True)))
        for side in (left, right)
    )
    xs, ys = pair_points(ours, theirs, tolerances)
    i, j = list(left), list(right)
    return [(i[x], j[y]) for x, y in zip(xs.tolist(), ys.tolist(), strict=True)]


def _identical(
    left: dict[int, Shape], right: dict[int, Shape], close: Callable[[int, int], bool]
) -> list[Pair]:
    waiting: dict[Hashable, deque[int]] = {}
    for j, shape in right.items():
        waiting.setdefault(shape.identity(), deque()).append(j)
    pairs = []
    for i, shape in left.items():
        if (queue := waiting.get(shape.identity())) and close(i, queue[0]):
            pairs.append((i, queue.popleft()))
    return pairs


def _augment(
    left: Iterable[int],
    right: dict[int, Shape],
    start: list[Pair],
    close: Callable[[int, int], bool],
) -> list[Pair]:
    """Grows a pairing to a largest one, undoing earlier pairs where that makes room."""
    partner = dict(start)
    owner = {j: i for i, j in start}
    single = [i for i in left if i not in partner]
    neighbours: dict[int, list[int]] = {}

    def reachable(i: int) -> list[int]:
        if i not in neighbours:
            require_pairs(max(len(single), len(neighbours)) * len(right))
            neighbours[i] = [j for j in right if close(i, j)]
        return neighbours[i]

    came_from: dict[int, int] = {}
    for root in single:
        if len(owner) == len(right):
            break
        end = _free_end(root, reachable, owner, came_from)
        if end is not None:
            while end is not None:
                i = owner[end] = came_from[end]
                partner[i], end = end, partner.get(i)
            came_from = {}
    return list(partner.items())


def _free_end(
    root: int,
    reachable: Callable[[int], list[int]],
    owner: dict[int, int],
    came_from: dict[int, int],
) -> int | None:
    queue = deque([root])
    while queue:
        i = queue.popleft()
        for j in reachable(i):
            if j not in came_from:
                came_from[j] = i
                if j not in owner:
                    return j
                queue.append(owner[j])
    return None
