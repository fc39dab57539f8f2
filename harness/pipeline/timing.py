"""Gathering the processor time that `max_slowdown` is judged by."""

from collections.abc import Callable, Mapping

from msgspec.structs import replace

from harness.model import Outcome, ProcessorTime, SideName, Slowdown
from harness.verdict import is_too_slow


def processor_time_of(outcomes: Mapping[SideName, Outcome]) -> ProcessorTime:
    """Of one case. It does not count if a side crashed, which fails the case anyway."""
    legacy, rewrite = outcomes.get("legacy"), outcomes.get("rewrite")
    if legacy is None or rewrite is None or "error" in (legacy.status, rewrite.status):
        return ProcessorTime()
    if legacy.processor_seconds is not None and rewrite.processor_seconds is not None:
        return ProcessorTime(1, legacy.processor_seconds, rewrite.processor_seconds)
    both_refused = legacy.status == rewrite.status == "rejected"
    return ProcessorTime(unmeasured=0 if both_refused else 1)


def confirmed(
    slowdown: Slowdown, measure: Callable[[], ProcessorTime], *, is_shard: bool = False
) -> Slowdown:
    """With a second measurement, if the first is over the limit."""
    if not is_too_slow(slowdown.first, slowdown.limit, is_shard=is_shard):
        return slowdown
    second = measure()
    # One that lost cases may have lost the slow ones.
    return replace(slowdown, second=second) if second.cases >= slowdown.first.cases else slowdown
