"""The bars of a drift plot, with zero in the middle."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

_BARS_A_SIDE = 12


class Histogram(NamedTuple):
    reach: float
    """The delta at the right edge."""
    heights: list[float]
    """From left to right, each as a share of the tallest."""


def histogram(deltas: Sequence[float]) -> Histogram:
    """No bar spans zero, so a lean shows as bars on one side."""
    reach = max(map(abs, deltas)) * 1.2
    counts = Counter(int(delta / reach * _BARS_A_SIDE // 1) for delta in deltas if delta)
    tallest = max(counts.values())
    return Histogram(reach, [counts[bar] / tallest for bar in range(-_BARS_A_SIDE, _BARS_A_SIDE)])
