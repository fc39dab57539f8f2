"""The ledger as a table, and what `harness except` accepts."""

import shlex
from collections.abc import Iterator, Sequence

from harness.report import markdown, phrases
from harness.report.columns import aligned
from harness.report.text import Line
from harness.waivers import Entry, Ledger, LedgerEdit, OpenGroup, utc_today
from harness.wording import counted, shortened, visible

_HEADER = ("Date", "Issue", "Phase", "Suite", "Reason", "Status")
_MOST_CAUSES = 30


def ledger_lines(ledger: Ledger) -> Iterator[Line]:
    if not ledger:
        yield [("There are no exceptions.", "")]
        return
    header, *rows = ([*row[:4], row[5], row[4]] for row in (_HEADER, *_rows(ledger)))
    yield from aligned(header, ((row, "") for row in rows))


def ledger_markdown(ledger: Ledger) -> bytes:
    rows = (list(map(markdown.text, row)) for row in _rows(ledger))
    return "".join(f"{line}\n" for line in markdown.table(_HEADER, rows)).encode()


def cause_lines(causes: Sequence[OpenGroup], *, numbered: bool = False) -> Iterator[Line]:
    for number, cause in enumerate(causes[:_MOST_CAUSES], 1):
        group, (case, found) = cause.group, cause.found[0]
        place = f"{group.suite}  {group.output}  {shortened(group.pattern, 100)}  {group.kind}"
        yield [
            (f"{number:2}. " if numbered else "  - ", "bold"),
            (visible(place), "cyan"),
            (f"  {counted(cause.cases, 'case')}", "bold"),
        ]
        legacy, rewrite = phrases.both_values(found, 60)
        yield [(f"      in {visible(shortened(case, 40))}: {legacy} -> {rewrite}", "")]
    if left_out := len(causes[_MOST_CAUSES:]):
        yield [(f"  … and {counted(left_out, 'more cause')}", "dim")]


def change_lines(change: LedgerEdit, files: Sequence[str]) -> Iterator[Line]:
    entry = change.entry
    reason = shortened(" ".join(entry.reason.split()), 100)
    message = visible(f"{change.verb} intentional regression #{entry.issue}: {reason}")
    yield [(f"Exception #{entry.issue} {change.told}.", "bold green")]
    if change.warning:
        yield [(f"warning: {visible(change.warning)}, and revoke these pins", "yellow")]
    yield [("Commit it with a message that names the issue:", "")]
    yield [(visible(f"  git add {shlex.join(files)}"), "")]
    yield [(f"  git commit -m {shlex.quote(message)}", "")]


def _rows(ledger: Ledger) -> Iterator[tuple[str, ...]]:
    for entry in sorted(ledger.values(), key=lambda entry: (entry.date, entry.issue)):
        phase, suites = ", ".join(map(str, entry.phase)), ", ".join(entry.suites)
        yield str(entry.date), f"#{entry.issue}", phase, suites, entry.reason, _status(entry)


def _status(entry: Entry) -> str:
    if entry.status != "open":
        return entry.status
    return f"{'expired on' if entry.has_expired(utc_today()) else 'open until'} {entry.expires}"
