"""Setting aside the items that two sets have exactly in common."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import chain
from operator import eq

LARGE_ROWS = 100_000
"""From this size on, NumPy saves more time than it takes to load."""
_BATCH = 4096


def cancel(ours: Sequence[Hashable], theirs: Sequence[Hashable]) -> tuple[list[int], list[int]]:
    """The positions on each side that remain once equal items are paired off one to one."""
    if min(len(ours), len(theirs)) < LARGE_ROWS:
        return _surplus(ours, theirs), _surplus(theirs, ours)
    left, right = _cancel_by_hash(ours, theirs)
    a, b = [ours[i] for i in left], [theirs[j] for j in right]
    return [left[x] for x in _surplus(a, b)], [right[y] for y in _surplus(b, a)]


def _surplus(ours: Sequence[Hashable], theirs: Sequence[Hashable]) -> list[int]:
    available = Counter(theirs)
    surplus = []
    for position, item in enumerate(ours):
        if count := available.get(item):
            available[item] = count - 1
        else:
            surplus.append(position)
    return surplus


def _cancel_by_hash(
    ours: Sequence[Hashable], theirs: Sequence[Hashable]
) -> tuple[list[int], list[int]]:
    """Hashes only propose pairs. Each is then compared, so a collision cancels nothing."""
    import numpy as np

    from harness.diff.set_matching.points import zip_equal

    bits = max(len(ours), len(theirs)).bit_length()
    hashes, positions = [], []
    for items in (ours, theirs):
        # With its position in the low bits of each hash, a plain sort does an argsort's work.
        packed = np.fromiter(map(hash, items), np.int64, len(items)) >> bits << bits
        packed |= np.arange(len(items))
        packed.sort()
        hashes.append(packed >> bits)
        positions.append(packed & ((1 << bits) - 1))
    x, y = zip_equal(*hashes)
    partner = np.full(len(ours), -1)
    partner[positions[0][x]] = positions[1][y]
    # Fetched in batches, the partners' cache misses overlap.
    rows = np.fromiter(theirs, object, len(theirs))
    batches = (rows[partner[start : start + _BATCH]] for start in range(0, len(ours), _BATCH))
    others = chain.from_iterable(map(np.ndarray.tolist, batches))
    paired = np.frombuffer(bytes(map(eq, ours, others)), bool) & (partner >= 0)
    taken = np.zeros(len(theirs), bool)
    taken[partner[paired]] = True
    return np.flatnonzero(~paired).tolist(), np.flatnonzero(~taken).tolist()
