"""Drift as lines for a terminal, and as CSV."""

import csv
import re
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from harness.report.columns import aligned, shortened_path
from harness.report.text import Line
from harness.triage.drift import Drift, RequestTiming, Timing
from harness.wording import counted, percent, visible

_MOST_ROWS = 30
_COLUMNS = (
    *("suite", "output", "place", "cases", "count", "mean_delta", "largest_delta"),
    *("share_of_epsilon", "lean", "p_value", "tested_on"),
)
# After a semicolon too, since spreadsheets in many languages split there whatever the quotes.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+\-@])')


def share_used(share: float | None) -> str:
    if share is None:
        return "no ε"
    return "<1%" if share < 0.01 else percent(share) if share < 10 else f"{share:.3g}×"


def lean_of(drift: Drift) -> str:
    if not drift.biased:
        return drift.lean
    p_value = f"p = {drift.p_value:.1g}" if drift.p_value >= 1e-9 else "p < 1e-9"
    return f"{drift.lean}, {p_value}" + (", on single values" if drift.unit == "values" else "")


def drift_lines(
    drifts: Sequence[Drift], times: Sequence[Timing], requests: Sequence[RequestTiming]
) -> Iterator[Line]:
    if drifts:
        header = ("suite", "output", "place", "cases", "moved", "mean", "largest", "of ε", "leans")
        yield from aligned(header, map(_row, drifts[:_MOST_ROWS]), right=range(3, 8))
        if left_out := len(drifts[_MOST_ROWS:]):
            yield [(f"… and {left_out:,} more; --csv lists every place", "dim")]
        yield []
    if times:
        rows = map(_timing_row, times)
        yield from aligned(("suite", "legacy", "rewrite", "ratio", ""), rows, right=range(1, 4))
        yield []
    yield from _request_lines(requests) if requests else ()
    yield _conclusion(drifts)


def write_csv(drifts: Sequence[Drift], stream: BinaryIO) -> None:
    import pandas as pd

    rows = [
        (
            *(_FORMULA.sub(r"\1'", visible(text)) for text in (d.suite, d.output, d.pattern)),
            *(d.cases, d.count, d.mean, d.largest, d.share, d.lean),
            *(None if d.lean == "too few" else d.p_value, d.unit),
        )
        for d in drifts
    ]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    stream.write(table.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC).encode())


def _row(drift: Drift) -> tuple[list[str], str]:
    names = [drift.suite, shortened_path(drift.output, 30), shortened_path(drift.pattern, 50)]
    sizes = [f"{drift.cases:,}", f"{drift.count:,}", f"{drift.mean:+.2g}", f"{drift.largest:.2g}"]
    style = "yellow" if drift.biased else ""
    return [*names, *sizes, share_used(drift.share), lean_of(drift)], style


def _timing_row(timing: Timing) -> tuple[list[str], str]:
    times = [f"{timing.legacy:.3f} s", f"{timing.rewrite:.3f} s", f"{timing.ratio:.2f}×"]
    remark = "the rewrite is more than twice as slow" if timing.slow else ""
    return [timing.suite, *times, remark], "yellow" if timing.slow else ""


def _request_lines(requests: Sequence[RequestTiming]) -> Iterator[Line]:
    header = ("suite", "request", "sent", "legacy", "rewrite", "ratio")
    yield from aligned(header, map(_request_row, requests[:_MOST_ROWS]), right=range(2, 6))
    if left_out := len(requests[_MOST_ROWS:]):
        yield [(f"… and {left_out:,} more; --json of a run lists every request", "dim")]
    yield []


def _request_row(timing: RequestTiming) -> tuple[list[str], str]:
    means = [f"{1000 * total / timing.cases:,.1f} ms" for total in (timing.legacy, timing.rewrite)]
    cells = [timing.suite, shortened_path(timing.route, 60), f"{timing.cases:,}", *means]
    return [*cells, f"{timing.ratio:.2f}×"], "yellow" if timing.slow else ""


def _conclusion(drifts: Sequence[Drift]) -> Line:
    if not drifts:
        return [("No compared number moved in the last run.", "bold green")]
    places = counted(len(drifts), "place")
    if biased := sum(drift.biased for drift in drifts):
        return [(f"Bias at {biased:,} of the {places} where numbers moved.", "bold yellow")]
    untested = sum(drift.lean == "too few" for drift in drifts)
    doubt = f"; at {untested:,} of them too few moved to tell" if untested else ""
    return [(f"No bias found at the {places} where numbers moved{doubt}.", "bold green")]
