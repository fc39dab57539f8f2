"""`harness drift`: how numbers moved across a corpus, within tolerance or not."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from harness.model import Movement
from harness.verdict import FLOOR_SECONDS, Run, Wildcards

ALPHA = 0.01
"""The chance of any false alarm in a run whose deltas are symmetric and independent."""
_MOST_KEPT = 4096
_EXACT_UP_TO = 50

Lean = Literal["up", "down", "no", "too few"]


class Drift(Struct, kw_only=True):
    """The numbers that moved at one place. A delta is rewrite minus legacy."""

    suite: str
    output: str
    pattern: str
    cases: int
    count: int
    mean: float
    largest: float
    share: float | None
    """The largest delta as a share of its bound; `None` where a bound is zero."""
    unit: Literal["cases", "values"]
    deltas: Sequence[float]
    """What was tested: each case's mean delta, or single values."""
    shares: Sequence[float] = ()
    """Each case's largest share of its bound, with the sign of that case's mean delta."""
    bound: float = 0.0
    """The bound, where all of the numbers have the same."""
    p_value: float = 1.0
    """Corrected for the number of places."""
    lean: Lean = "too few"

    @property
    def biased(self) -> bool:
        return self.lean in ("up", "down")


class Timing(Struct):
    """Over the cases in which both sides ran."""

    suite: str
    cases: int = 0
    legacy: float = 0.0
    rewrite: float = 0.0

    def add(self, legacy: float, rewrite: float) -> None:
        self.cases += 1
        self.legacy += legacy
        self.rewrite += rewrite

    @property
    def ratio(self) -> float:
        return self.rewrite / self.legacy

    @property
    def slow(self) -> bool:
        return self.ratio > 2 and self.rewrite >= FLOOR_SECONDS


class RequestTiming(Timing, kw_only=True):
    """Of one request of a service, each time that both sides answered it."""

    route: str


class _Sample:
    """Every value, then every second, every fourth and so on, so that memory stays bounded."""

    def __init__(self) -> None:
        self.values = array("d")
        self._seen, self._stride = 0, 1

    def add(self, value: float) -> None:
        if self._seen % self._stride == 0:
            self.values.append(value)
        self._seen += 1
        if len(self.values) == _MOST_KEPT:
            self.values, self._stride = self.values[::2], self._stride * 2


class _Deltas:
    def __init__(self) -> None:
        self.cases = self.count = 0
        self.total = self.largest = 0.0
        self.share: float | None = 0.0
        self.means, self.values, self.shares = _Sample(), _Sample(), _Sample()
        self.bound: float | None = None

    def add_case(self, movements: list[Movement]) -> None:
        count, total = sum(m.count for m in movements), sum(m.total for m in movements)
        self.cases += 1
        self.count += count
        self.total += total
        self.means.add(total / count)
        self.shares.add(math.copysign(max(m.share or 0.0 for m in movements), total))
        for moved in movements:
            self.bound = moved.bound if self.bound in (None, moved.bound) else 0.0
            self.largest = max(self.largest, float(moved.largest))
            unbounded = self.share is None or moved.share is None
            self.share = None if unbounded else max(self.share or 0.0, moved.share or 0.0)
            for delta in moved.sample if self.cases <= _EXACT_UP_TO else ():
                self.values.add(delta)


def find_drift(run: Run) -> list[Drift]:
    """Biased places first, then those that use most of their tolerance."""
    places = _gather(run)
    drifts = [
        _drift(*key, place, run.summary.verdicts[key[0]].total(), len(places))
        for key, place in places.items()
    ]
    _judge(drifts)
    return sorted(drifts, key=lambda d: (not d.biased, -math.inf if d.share is None else -d.share))


def timings(run: Run) -> list[Timing]:
    suites: dict[str, Timing] = {}
    for result in run.cases:
        if result.legacy_seconds and result.rewrite_seconds:
            timing = suites.setdefault(result.suite, Timing(result.suite))
            timing.add(result.legacy_seconds, result.rewrite_seconds)
    return list(suites.values())


def request_timings(run: Run) -> list[RequestTiming]:
    """Those at which the rewrite loses most time come first."""
    routes: dict[tuple[str, str], RequestTiming] = {}
    for result in run.cases:
        for exchange in result.exchanges:
            legacy, rewrite = exchange.seconds.get("legacy"), exchange.seconds.get("rewrite")
            if legacy and rewrite:
                new = RequestTiming(result.suite, route=exchange.route)
                routes.setdefault((result.suite, exchange.route), new).add(legacy, rewrite)
    return sorted(routes.values(), key=lambda timing: timing.legacy - timing.rewrite)


def _gather(run: Run) -> dict[tuple[str, str, str], _Deltas]:
    wildcards, moved = Wildcards(), False
    for result in (result for result in run.cases if result.movements):
        wildcards.learn(result.suite, ((m.output, m.pattern) for m in result.movements))
        moved = True
    wildcards.settle()
    places: dict[tuple[str, str, str], _Deltas] = defaultdict(_Deltas)
    for result in run.cases if moved else ():
        own: dict[tuple[str, str], list[Movement]] = defaultdict(list)
        for movement in result.movements:
            own[wildcards.place(result.suite, movement.output, movement.pattern)].append(movement)
        for (output, pattern), movements in own.items():
            places[result.suite, output, pattern].add_case(movements)
    return places


def _drift(
    suite: str, output: str, pattern: str, place: _Deltas, suite_cases: int, places: int
) -> Drift:
    """Deltas within a case can share one cause, so each case counts once.

    A corpus of a few large cases could then never show a lean. There single values are tested,
    provided that most cases moved and all of them the same way.
    """
    means = place.means.values
    agree = (min(means) > 0 or max(means) < 0) and place.cases * 2 > suite_cases
    by_value = agree and place.count > place.cases and not _can_tell(place.cases, places)
    return Drift(
        suite=suite,
        output=output,
        pattern=pattern,
        cases=place.cases,
        count=place.count,
        mean=place.total / place.count,
        largest=place.largest,
        share=place.share,
        unit="values" if by_value else "cases",
        deltas=place.values.values if by_value else means,
        shares=place.shares.values,
        bound=place.bound or 0.0,
    )


def _can_tell(size: int, places: int) -> bool:
    """Whether so many deltas, all of one sign, would count as a lean."""
    return math.ldexp(places, 1 - size) <= ALPHA


def _judge(drifts: list[Drift]) -> None:
    """Holm's correction: the smallest p-value is multiplied by the most."""
    tested = [(*_signed_rank(d.deltas), d) for d in drifts if _can_tell(len(d.deltas), len(drifts))]
    corrected = 0.0
    for turn, (p_value, lean, drift) in enumerate(sorted(tested, key=lambda test: test[0])):
        drift.p_value = corrected = min(1.0, max(corrected, p_value * (len(drifts) - turn)))
        drift.lean = lean if corrected <= ALPHA else "no"


def _signed_rank(deltas: Iterable[float]) -> tuple[float, Lean]:
    from scipy.stats import rankdata, wilcoxon

    moved = [delta for delta in deltas if delta]
    if not moved:
        return 1.0, "no"
    ranks = rankdata(list(map(abs, moved)))
    upward = sum(map(math.copysign, ranks, moved)) > 0
    method = "exact" if len(moved) <= _EXACT_UP_TO else "auto"
    return float(wilcoxon(moved, method=method).pvalue), "up" if upward else "down"
