"""The plots of how numbers moved, with zero in the middle and the limit on both sides."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from harness.triage.drift import Drift

_BARS_A_SIDE = 12
_BARS_TO_THE_LIMIT = 10
_MOST_LEANING = 18
_MOST_NEAR = 6


class Histogram(NamedTuple):
    counts: Literal["values", "means", "shares"]
    """Single deltas, each case's mean delta, or each case's largest as a share of its limit."""
    reach: float
    """What the right edge stands for."""
    limit: float | None
    heights: list[float]
    """From left to right, each as a share of the tallest."""

    def is_past_the_limit(self, bar: int) -> bool:
        """With no limit, no delta is tolerated."""
        from_zero = abs(bar + 0.5 - _BARS_A_SIDE) - 0.5
        return self.limit is None or from_zero / _BARS_A_SIDE * self.reach > self.limit * 0.999


def worth_plotting(drifts: Sequence[Drift]) -> list[Drift]:
    """The places nearest their limit and those that lean, with the nearest first."""
    by_nearness = sorted(drifts, key=_nearness, reverse=True)
    near = [drift for drift in by_nearness[:_MOST_NEAR] if drift.share]
    leaning = [drift for drift in by_nearness[len(near) :] if drift.biased]
    return near + leaning[:_MOST_LEANING]


def histogram(drift: Drift) -> Histogram:
    if drift.bound and drift.unit == "values":
        return _bars("values", drift.deltas, drift.bound)
    if drift.share:
        return _bars("shares", drift.shares, 1.0)
    return _bars("values" if drift.unit == "values" else "means", drift.deltas, None)


def _nearness(drift: Drift) -> float:
    return min(drift.share, 1 / drift.share) if drift.share else 0.0


def _bars(
    counts: Literal["values", "means", "shares"], deltas: Sequence[float], limit: float | None
) -> Histogram:
    """No bar spans zero, so a lean shows as bars on one side. One at the limit is inside it."""
    largest = max(map(abs, deltas))
    width = max(largest, limit or 0.0) / _BARS_TO_THE_LIMIT
    if limit and limit < largest <= limit * _BARS_TO_THE_LIMIT:
        width = limit / int(limit / width)  # So that no bar spans the limit either.
    bars = Counter(_bar(delta / width) for delta in deltas if delta and width)
    tallest = max(bars.values(), default=1)
    heights = [bars[bar] / tallest for bar in range(-_BARS_A_SIDE, _BARS_A_SIDE)]
    return Histogram(counts, width * _BARS_A_SIDE or 1.0, limit, heights)


def _bar(steps: float) -> int:
    from_zero = int(abs(steps) * (1 - 1e-9))
    return from_zero if steps > 0 else -1 - from_zero
