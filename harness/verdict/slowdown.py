"""Whether a rewrite took more processor time than its suite's `max_slowdown` allows."""

from collections.abc import Iterator
from decimal import Decimal

from harness.model import Notice, ProcessorTime, Provenance, Slowdown
from harness.wording import counted

FLOOR_SECONDS = 1.0
"""A rewrite that takes less in all is never called slow, since so short a time is mostly noise."""


def is_too_slow(time: ProcessorTime, limit: Decimal, *, is_shard: bool = False) -> bool:
    """A shard has no floor, because the shards together may pass it."""
    is_noticeable = is_shard or time.rewrite >= FLOOR_SECONDS
    return is_noticeable and time.rewrite > time.legacy * float(limit)


def slowdown_notices(made: Provenance) -> Iterator[Notice]:
    """One for each suite of a run that has a `max_slowdown`."""
    is_shard = made.shard is not None and made.shard.count > 1
    for name, suite in made.suites.items():
        if suite.slowdown is None:
            continue
        if made.stopped_early:
            yield Notice("note", f"{name}: `max_slowdown` is not judged, as the run stopped early")
        elif is_shard:
            yield _of_a_shard(name, suite.slowdown)
        else:
            yield slowdown_notice(name, suite.slowdown)


def slowdown_notice(suite: str, slowdown: Slowdown) -> Notice:
    """The judgement of a whole suite. Only a `note` lets the run pass."""
    first, latest, limit = slowdown.first, slowdown.latest, f"max_slowdown = {slowdown.limit}"
    if is_too_slow(first, slowdown.limit) and is_too_slow(latest, slowdown.limit):
        twice = f"the first measurement gave {_times(first)}\n" if slowdown.second else ""
        return Notice(
            "failure",
            f"{suite} is slower than {limit} allows: {_figures(latest)}\n{twice}"
            "make the rewrite faster, or raise `max_slowdown`, which the gate calls a loosening",
        )
    if first.unmeasured or not first.cases:
        return Notice("inconclusive", f"{suite}: {limit} cannot be judged: {_gap(first)}")
    if is_too_slow(latest, slowdown.limit, is_shard=True) and latest.rewrite < FLOOR_SECONDS:
        return Notice("note", f"{suite} is too quick for {limit} to fail it: {_figures(latest)}")
    if is_too_slow(first, slowdown.limit):
        return Notice(
            "note",
            f"{suite} is within {limit} when measured again: {_figures(latest)}\n"
            f"the first measurement gave {_times(first)}",
        )
    return Notice("note", f"{suite} is within {limit}: {_figures(first)}")


def _of_a_shard(suite: str, slowdown: Slowdown) -> Notice:
    text = f"{suite}: only `harness merge` judges max_slowdown = {slowdown.limit}"
    if is_too_slow(slowdown.latest, slowdown.limit):
        return Notice("warning", f"{text}, but this shard is over it: {_figures(slowdown.latest)}")
    return Notice("note", text)


def _gap(time: ProcessorTime) -> str:
    if not time.unmeasured:
        return "no case ran to its end on both sides"
    return (
        f"a side told no processor time for {counted(time.unmeasured, 'case')}\n"
        "an execution that is killed has none, nor has a plugin's side that does not measure it"
    )


def _figures(time: ProcessorTime) -> str:
    return f"{_times(time)} of processor time in {counted(time.cases, 'case')}"


def _times(time: ProcessorTime) -> str:
    return f"legacy {time.legacy:,.2f} s, rewrite {time.rewrite:,.2f} s"
