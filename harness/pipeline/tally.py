"""What can only be said of a suite once all its results are in."""

from collections import Counter
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from harness.model import CaseResult, Cause, Provenance, SideRecord, Slowdown, SuiteRecord, Verdict
from harness.pipeline.advice import usual_advice
from harness.pipeline.conversations import ALL_DENIED
from harness.pipeline.provenance import with_observed
from harness.pipeline.sides import Observed
from harness.pipeline.store import RunWriter
from harness.verdict import FAULTS, Doubts, Run, doubted, slowdown_notices

_ALL_EMPTY = "every case of the suite was refused, or left only empty outputs to compare"


class Tally:
    """Counts results as they come, and makes the finished run of them."""

    def __init__(self, writer: RunWriter, provenance: Provenance) -> None:
        self.cases = self.failures = 0
        self._writer = writer
        self._provenance = provenance
        self._suites = dict(provenance.suites)
        self._doubts = Doubts()
        self._empty: Counter[str] = Counter()
        self._seconds: dict[tuple[str, str], float] = {}

    def observe(self, suite: str, observed: Observed) -> None:
        self._suites[suite] = with_observed(self._suites[suite], observed)

    def add(self, result: CaseResult) -> None:
        self._writer.add(result)
        self._doubts.count(result)
        self.cases += 1
        self.failures += not result.passed
        self._empty[result.suite] += result.empty
        for side, spent in (("legacy", result.legacy_seconds), ("rewrite", result.rewrite_seconds)):
            if spent is not None:
                self._seconds[result.suite, side] = (
                    self._seconds.get((result.suite, side), 0) + spent
                )

    def finish(self, slowdowns: Mapping[str, Slowdown], *, stopped_early: bool = False) -> Run:
        suites = {
            name: replace(self._completed(name, record), slowdown=slowdowns.get(name))
            for name, record in self._suites.items()
        }
        provenance = replace(self._provenance, suites=suites, stopped_early=stopped_early)
        raised = self._doubts.raised(provenance) if provenance.strict else []
        results = (doubted(result, raised) for result in self._results())
        run = self._writer.finish(results if raised else self._results(), provenance)
        run.notices += self._doubts.notices(provenance)
        run.notices += slowdown_notices(provenance)
        return run

    def _results(self) -> Iterator[CaseResult]:
        all_empty = {
            name for name, s in self._suites.items() if self._empty[name] == s.corpus_cases
        }
        for result in self._writer.in_order():
            yield as_nothing_compared(result) if result.suite in all_empty else result

    def _completed(self, name: str, record: SuiteRecord) -> SuiteRecord:
        def timed(side: str, found: SideRecord | None) -> SideRecord | None:
            if found is None:
                return None
            seconds = self._seconds.get((name, side))
            ran_here = side == "rewrite" or record.baseline == "live"
            commit = found.commit or (self._provenance.commit if ran_here else None)
            return replace(found, commit=commit, seconds=seconds and round(seconds, 6))

        legacy, rewrite = timed("legacy", record.legacy), timed("rewrite", record.rewrite)
        return replace(record, legacy=legacy, rewrite=rewrite)


def as_nothing_compared(result: CaseResult) -> CaseResult:
    """For a case of a suite in which every case was refused or wrote only empty outputs."""
    if result.cause in FAULTS:
        return result
    return replace(
        result,
        verdict=Verdict.INCONCLUSIVE_TOOLING,
        cause=Cause.NOTHING_COMPARED,
        problem=ALL_DENIED if result.exchanges else _ALL_EMPTY,
        advice=usual_advice(
            Cause.NOTHING_COMPARED, result.suite, result.case, service=bool(result.exchanges)
        ),
        difference_count=0,
        differences=(),
        stable_differences=(),
        stale=(),
    )
