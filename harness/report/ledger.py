"""The ledger as a table, and what `harness except` accepts."""

import shlex
from collections.abc import Iterator, Sequence

from harness.report import markdown, phrases
from harness.report.causes import what_changed
from harness.report.columns import aligned
from harness.report.text import Line
from harness.waivers import Entry, Ledger, LedgerEdit, OpenGroup, Pin, Suggestion, utc_today
from harness.wording import counted, shortened, visible

_HEADER = ("Date", "Issue", "Phase", "Suite", "Reason", "Status")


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
    for number, cause in enumerate(causes, 1):
        group, (case, found) = cause.group, cause.found[0]
        what = what_changed(group if cause.printed.members else cause.printed)
        place = f"{group.suite}  {group.output}  {shortened(group.pattern, 100)}  {what}"
        yield [
            (f"{number:2}. " if numbered else "  - ", "bold"),
            (visible(place), "cyan"),
            (
                f"  {counted(len(cause.found), 'difference')} in {counted(cause.cases, 'case')}",
                "bold",
            ),
        ]
        legacy, rewrite = phrases.both_values(found, 60)
        yield [(f"      in {visible(shortened(case, 40))}: {legacy} -> {rewrite}", "")]


def change_lines(change: LedgerEdit, files: Sequence[str]) -> Iterator[Line]:
    entry = change.entry
    reason = shortened(" ".join(entry.reason.split()), 100)
    message = visible(f"{change.verb} intentional regression #{entry.issue}: {reason}")
    yield [(f"Exception #{entry.issue} {change.told}.", "bold green")]
    yield from ([(visible(f"  {_in_every_case(pin)}"), "")] for pin in change.stated)
    if change.warning:
        yield [(f"warning: {visible(change.warning)}", "yellow")]
    if change.suggestion:
        yield from _suggestion(entry.issue, change.suggestion)
    yield [("Commit it with a message that names the issue:", "")]
    yield [(visible(f"  git add {shlex.join(files)}"), "")]
    yield [(f"  git commit -m {shlex.quote(message)}", "")]


def _in_every_case(pin: Pin) -> str:
    values = " -> ".join(shortened(text or "nothing", 60) for text in (pin.legacy, pin.rewrite))
    limits = [f"only at {pin.position}"] if pin.position else []
    limits += [f"only as {pin.anchor}"] if pin.anchor else []
    limits += [f"up to {pin.times} times"] if pin.times > 1 else []
    return ", ".join([f"{pin.suite}  {pin.output}  {pin.path}  {values}", *limits])


def _suggestion(issue: int, suggestion: Suggestion) -> Iterator[Line]:
    first, more = suggestion.first, suggestion.alike - 1
    places = f"`{first.paths[0]}`" + (f" and {counted(more, 'more place')}" if more else "")
    yield [(visible(f"Each of these cases has the same two values at {places}."), "")]
    if suggestion.alike == suggestion.places:
        yield [("To accept that in new cases too, repeat this command with --every-case.", "")]
        return
    command = [
        *("harness", "except", "--issue", str(issue), "--every-case"),
        *("--suite", *first.suites, "--output", *first.outputs),
        *("--path", *first.paths, "--kind", *first.kinds),
    ]
    yield [(visible(f"To accept that in new cases too: {shlex.join(command)}"), "")]


def _rows(ledger: Ledger) -> Iterator[tuple[str, ...]]:
    for entry in sorted(ledger.values(), key=lambda entry: (entry.date, entry.issue)):
        phase, suites = ", ".join(map(str, entry.phase)), ", ".join(entry.suites)
        yield str(entry.date), f"#{entry.issue}", phase, suites, entry.reason, _status(entry)


def _status(entry: Entry) -> str:
    reach = ", in every case" if any(pin.every_case for pin in entry.pins) else ""
    if entry.status != "open":
        return entry.status + (reach if entry.status == "promoted" else "")
    state = "expired on" if entry.has_expired(utc_today()) else "open until"
    return f"{state} {entry.expires}{reach}"
