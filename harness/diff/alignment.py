"""Lining up two sequences that are known to differ, so that one insertion reads as one.

This only explains. Whatever it gives, each pair is compared and everything else is reported,
so the budgets here can make a report longer but can never change a verdict.
"""

from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import Any, NamedTuple

Pair = tuple[int, int]
Features = Collection[Hashable]
_TABLE_CELLS = 2500
_COMMON_FEATURE = 8


class ItemList(NamedTuple):
    """What the alignment may ask about one side's items, by index."""

    size: int
    identity: Callable[[int], Hashable]
    """The same for items that are probably one item."""
    features: Callable[[int], Features]
    """Unlike items are paired only if they share one of these; the more the better."""


class Alignment(NamedTuple):
    """By index: the items that are pairs, that moved, and that only one side has."""

    pairs: list[Pair]
    moves: list[Pair]
    removed: list[int]
    added: list[int]


def align(legacy: ItemList, rewrite: ItemList, same: Callable[[int, int], bool]) -> Alignment:
    """Says which items are pairs, which moved, and which are on one side only."""
    left, right, pairs = _trim(range(legacy.size), range(rewrite.size), same)
    moves: list[Pair] = []
    if len(left) > 1 or len(right) > 1:
        keys = {i: legacy.identity(i) for i in left}, {j: rewrite.identity(j) for j in right}
        unique = _unique_pairs(*keys)
        anchors = _longest_rising(unique)
        moves = sorted(set(unique) - set(anchors))
        left, right = without(left, right, moves)
        for gap in _gaps(left, right, anchors):
            pairs += _common(*gap, same)
        pairs += anchors
        moves += _moves(*without(left, right, pairs), keys, same)
        left, right = without(left, right, moves)
    settled = sorted(pair for pair in pairs if left and left[0] <= pair[0] <= left[-1])
    for gap in _gaps(left, right, settled):
        pairs += _alike(*gap, legacy, rewrite)
    removed, added = without(left, right, pairs)
    aligned = Alignment(sorted(pairs), sorted(moves), removed, added)
    return _simplest(aligned, legacy, rewrite, same)


def without(
    left: Sequence[int], right: Sequence[int], pairs: Collection[Pair]
) -> tuple[list[int], list[int]]:
    """The indices of each side that are in none of the pairs."""
    taken_left, taken_right = {i for i, _ in pairs}, {j for _, j in pairs}
    return [i for i in left if i not in taken_left], [j for j in right if j not in taken_right]


def nearest(
    left: dict[int, Features],
    right: dict[int, Features],
    likeness: Callable[[int, int], float] | None = None,
) -> list[Pair]:
    """Pairs of unordered items that are at least half alike, best first.

    Items that share a feature are candidates. By default, so many shared features are so alike.
    """
    holders: dict[Hashable, list[int]] = {}
    for j, features in right.items():
        for feature in features:
            holders.setdefault(feature, []).append(j)
    few = len(left) * len(right) <= _TABLE_CELLS
    scored = []
    for i, features in left.items():
        lists = [holders.get(feature, ()) for feature in features]
        mine = set(features)
        for j in {j for each in lists if few or len(each) <= _COMMON_FEATURE for j in each}:
            shared = len(mine.intersection(right[j])) / max(len(mine), len(right[j]))
            if (score := likeness(i, j) if likeness else shared) >= 0.5:
                scored.append((-score, i, j))
    pairs: dict[int, int] = {}
    taken = set()
    for _, i, j in sorted(scored):
        if i not in pairs and j not in taken:
            pairs[i] = j
            taken.add(j)
    return sorted(pairs.items())


def _simplest(
    aligned: Alignment, legacy: ItemList, rewrite: ItemList, same: Callable[[int, int], bool]
) -> Alignment:
    """Item by item, unless shifting explains it in fewer edits: [1, 2] to [2, 3] is two changes."""
    edits = len(aligned.moves) + len(aligned.removed) + len(aligned.added)
    if legacy.size != rewrite.size or not aligned.removed:
        return aligned
    edits += sum(not same(i, j) for i, j in aligned.pairs)
    unlike = [i for i in range(legacy.size) if not same(i, i)]
    related = all(set(legacy.features(i)).intersection(rewrite.features(i)) for i in unlike)
    if len(unlike) > edits or not related:
        return aligned
    return Alignment([(i, i) for i in range(legacy.size)], [], [], [])


def _trim(
    left: Sequence[int], right: Sequence[int], same: Callable[[int, int], bool]
) -> tuple[Sequence[int], Sequence[int], list[Pair]]:
    shorter = min(len(left), len(right))
    head = tail = 0
    while head < shorter and same(left[head], right[head]):
        head += 1
    while head + tail < shorter and same(left[-1 - tail], right[-1 - tail]):
        tail += 1
    pairs = [(left[n], right[n]) for n in (*range(head), *range(-tail, 0))]
    return left[head : len(left) - tail], right[head : len(right) - tail], pairs


def _unique_pairs(left: dict[int, Hashable], right: dict[int, Hashable]) -> list[Pair]:
    on_left, on_right = Counter(left.values()), Counter(right.values())
    where = {key: j for j, key in right.items()}
    return [(i, where[key]) for i, key in left.items() if on_left[key] == 1 == on_right[key]]


def _longest_rising(pairs: list[Pair]) -> list[Pair]:
    ends: list[int] = []
    last: list[int] = []
    before = []
    for number, (_, j) in enumerate(pairs):
        length = bisect_left(ends, j)
        before.append(last[length - 1] if length else -1)
        ends[length : length + 1], last[length : length + 1] = [j], [number]
    chain, number = [], last[-1] if last else -1
    while number >= 0:
        chain.append(pairs[number])
        number = before[number]
    return chain[::-1]


def _gaps(
    left: Sequence[int], right: Sequence[int], anchors: list[Pair]
) -> list[tuple[Sequence[int], Sequence[int]]]:
    """The stretches between anchors in which both sides have items."""
    gaps, a, b = [], 0, 0
    for i, j in anchors:
        x, y = bisect_left(left, i, a), bisect_left(right, j, b)
        if x > a and y > b:
            gaps.append((left[a:x], right[b:y]))
        a, b = x + 1, y + 1
    if a < len(left) and b < len(right):
        gaps.append((left[a:], right[b:]))
    return gaps


def _common(
    left: Sequence[int], right: Sequence[int], same: Callable[[int, int], bool]
) -> list[Pair]:
    """A longest common subsequence by Myers's method, or nothing if that takes too long."""
    n, m = len(left), len(right)
    budget = 4 * (n + m) + min(20_000, 40 * (n + m))
    reach: dict[int, tuple[int, tuple[object, ...]]] = {1: (0, ())}
    for edits in range(n + m + 1):
        for diagonal in range(-edits, edits + 1, 2):
            down = diagonal == -edits or (
                diagonal != edits and reach[diagonal - 1][0] < reach[diagonal + 1][0]
            )
            x, history = reach[diagonal + 1 if down else diagonal - 1]
            start = x = x + (not down)
            while x < n and x - diagonal < m and same(left[x], right[x - diagonal]):
                x += 1
            reach[diagonal] = x, (history, start, x, diagonal) if x > start else history
            if x >= n and x - diagonal >= m:
                return _runs(reach[diagonal][1], left, right)
            budget -= 1 + x - start
        if budget < 0:
            break
    return []


def _runs(history: Any, left: Sequence[int], right: Sequence[int]) -> list[Pair]:
    pairs = []
    while history:
        history, start, end, diagonal = history
        pairs += [(left[x], right[x - diagonal]) for x in range(start, end)]
    return pairs


def _moves(
    left: list[int],
    right: list[int],
    keys: tuple[dict[int, Hashable], dict[int, Hashable]],
    same: Callable[[int, int], bool],
) -> list[Pair]:
    """Equal items that are left over. Among many, equal items are chance and not a move."""
    if len(left) * len(right) > _TABLE_CELLS:
        return []
    waiting: dict[Hashable, deque[int]] = {}
    for j in right:
        waiting.setdefault(keys[1][j], deque()).append(j)
    moves = []
    for i in left:
        queue = waiting.get(keys[0][i], deque())
        if (j := next((j for j in queue if same(i, j)), -1)) >= 0:
            queue.remove(j)
            moves.append((i, j))
    return moves


def _alike(
    left: Sequence[int], right: Sequence[int], legacy: ItemList, rewrite: ItemList
) -> list[Pair]:
    """Which of the unlike items between two anchors are changed forms of one another."""
    ours = [set(legacy.features(i)) for i in left]
    theirs = [set(rewrite.features(j)) for j in right]
    if len(left) * len(right) <= _TABLE_CELLS:
        return [(left[x], right[y]) for x, y in _best_pairs(ours, theirs)]
    anchors = []
    if len(left) != len(right):
        anchors = _longest_rising(nearest(dict(enumerate(ours)), dict(enumerate(theirs))))
    for xs, ys in _gaps(range(len(left)), range(len(right)), anchors):
        anchors += [(x, y) for x, y in zip(xs, ys, strict=False) if ours[x] & theirs[y]]
    return [(left[x], right[y]) for x, y in anchors]


def _best_pairs(ours: list[set[Hashable]], theirs: list[set[Hashable]]) -> list[Pair]:
    best = [[0.0] * (len(theirs) + 1) for _ in range(len(ours) + 1)]
    for x in reversed(range(len(ours))):
        for y in reversed(range(len(theirs))):
            likeness = len(ours[x] & theirs[y]) / (len(ours[x] | theirs[y]) or 1)
            best[x][y] = max(best[x + 1][y], best[x][y + 1], best[x + 1][y + 1] + likeness)
    pairs, x, y = [], 0, 0
    while x < len(ours) and y < len(theirs):
        likeness = len(ours[x] & theirs[y]) / (len(ours[x] | theirs[y]) or 1)
        if likeness and best[x][y] == best[x + 1][y + 1] + likeness:
            pairs.append((x, y))
            x, y = x + 1, y + 1
        elif best[x][y] == best[x + 1][y]:
            x += 1
        else:
            y += 1
    return pairs
