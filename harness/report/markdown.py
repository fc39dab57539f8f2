"""A run as Markdown that fits a pull-request comment, and the ledger as a table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import BinaryIO

from harness.model import Notice, Verdict
from harness.report import phrases, tables
from harness.report.causes import (
    extent,
    member_names,
    open_command,
    unlisted_outputs,
    verdict_notes,
    what_changed,
    what_else,
)
from harness.report.columns import shortened_path
from harness.report.printed import transcript_lines
from harness.report.retelling import is_move
from harness.report.text import caveats, next_steps
from harness.report.timing import time_lines
from harness.verdict import Group, Problem, Run, Summary, TableTotal
from harness.wording import counted, shortened, visible

MOST_BYTES = 60_000
"""GitHub refuses a comment of more than 65,536 characters."""

_MOST_ROWS = 30
_SECTION_BYTES = 16_000
_MOST_COLUMNS = 5
_MOST_TRANSCRIPTS = 3
_PRINTED_LINES = 5
_NAMED_MEMBERS = 10
_VALUE_WIDTH = 80
_TITLES = {0: "✅ Passed", 1: "❌ Failed", 3: "⚠️ Inconclusive"}
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# Markup, and what would start a link, an emoji or a workflow command.
_ACTIVE = re.compile(r"[&<>|\\`*\[\]~$]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.", re.IGNORECASE)


def write(run: Run, stream: BinaryIO) -> None:
    room = MOST_BYTES
    for line in _lines(run):
        encoded = f"{line}\n".encode()
        room -= len(encoded)
        if room < 0:
            stream.write(b"\nThe rest is left out here. The JSON report has all of it.\n")
            return
        stream.write(encoded)


def text(raw: str) -> str:
    """Users' text as it is, where even `@name` notifies nobody."""
    return re.sub(r"@[\w/-]*", lambda found: f"<code>{found[0]}</code>", _escaped(raw))


def code(raw: str) -> str:
    """Not a code span, since what `|` and `\\` do inside one differs between renderers."""
    return f"<code>{_escaped(raw)}</code>" if raw else ""


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """The cells are Markdown already."""
    for row in (header, ["---"] * len(header), *rows):
        yield f"| {' | '.join(row)} |"


def _escaped(raw: str) -> str:
    return _ACTIVE.sub(lambda found: _ENTITIES.get(found[0], f"&#{ord(found[0])};"), visible(raw))


def _lines(run: Run) -> Iterator[str]:
    summary = run.summary
    passed = sum(counts[Verdict.FIDELITY_OK] for counts in summary.verdicts.values())
    matches = "matches" if summary.total == 1 else "match"
    yield f"## {_TITLES[run.exit_code]}: {passed:,} of {counted(summary.total, 'case')} {matches}"
    yield ""
    yield from _verdicts(summary, in_project=run.provenance is not None)
    yield from _notices([*run.notices, *caveats(run)])
    yield from (f"- {line}" for line in time_lines(run))
    columns = ("Table", "Rows", *map(str.capitalize, tables.HEADER))
    yield from _section("Tables", columns, [*chain(*map(_table_rows, summary.tables.of()))])
    yield from _problems([cause for cause in summary.ranked if isinstance(cause, Problem)])
    for title, accepted in (("Causes", False), ("Accepted by an exception", True)):
        yield from _causes(title, [g for g in summary.folded if bool(g.issue) is accepted])
    if run.provenance:
        yield from _section("Suites", ("Suite", "Phase", "Cases that match"), _suite_rows(run))
    allowed = ("Suite", "Output", "Place", "Let through", "Rule")
    yield from _section("What the rules let through", allowed, _allowance_rows(summary))


def _verdicts(summary: Summary, in_project: bool) -> Iterator[str]:
    for (verdict, cause), _ in summary.causes.most_common():
        yield f"- {text(phrases.headline(summary, verdict, cause))}"
        for label, note in verdict_notes(summary, verdict, cause):
            yield f"  - {label}: {text(note)}"
        if verdict is not Verdict.FIDELITY_OK and in_project:
            for label, step in next_steps(summary, cause):
                shown = shortened(step, 300)
                if shown:
                    yield f"  - {label}: {text(shown) if label == 'next' else code(shown)}"


def _notices(notices: list[Notice]) -> Iterator[str]:
    for notice in notices[:_MOST_ROWS]:
        first, *more = notice.text.split("\n")
        yield f"- **{notice.level}:** " + "<br>".join(
            text(shortened(line, 500)) for line in (first, *more)
        )
    if left_out := len(notices[_MOST_ROWS:]):
        yield f"- … and {counted(left_out, 'more notice')}"


def _section(title: str, header: Sequence[str], rows: list[list[str]]) -> Iterator[str]:
    shown = _how_many_fit(rows)
    if rows:
        yield from ("", f"### {title}", "")
        yield from table(header, rows[:shown])
    if left_out := len(rows[shown:]):
        yield from ("", f"… and {left_out:,} more.")


def _how_many_fit(rows: list[list[str]]) -> int:
    """So that one table of long values leaves room for what follows it."""
    sizes = accumulate(len("".join(row).encode()) for row in rows[:_MOST_ROWS])
    return max(1, sum(size <= _SECTION_BYTES for size in sizes))


def _table_rows(total: TableTotal) -> list[list[str]]:
    figures = tables.of_total(total, _MOST_COLUMNS)
    over = f"<br>{text(total.suite)}, {counted(total.cases, 'case')}" if total.cases > 1 else ""
    rows = [
        [
            *("", "", code(column.name), f"{column.cells:,}", column.largest),
            "<br>".join(
                f"{text(at)} {code(old)} → {code(new)}" for at, old, new in column.examples
            ),
        ]
        for column in figures.columns
    ] or [[""] * 6]
    rows[0][:2] = code(figures.name) + over, tables.rows_in_words(figures.rows)
    if figures.left_out:
        rows.append(["", "", f"… and {figures.left_out:,} more", "", "", ""])
    return rows


def _problems(problems: list[Problem]) -> Iterator[str]:
    header = ("Suite", "Cause", "What went wrong", "Cases", "Example")
    yield from _section("Problems", header, list(map(_problem_row, problems)))
    for problem in [each for each in problems if each.shows_transcript][:_MOST_TRANSCRIPTS]:
        lines = [
            code(shortened(line.expandtabs(4), 160)) if is_printed else text(shortened(line, 400))
            for line, is_printed in transcript_lines(problem.example, _PRINTED_LINES)
        ]
        if lines:
            yield from (
                "",
                "<br>".join([f"In {code(shortened(problem.example.name, 80))}:", *lines]),
            )


def _causes(title: str, groups: list[Group]) -> Iterator[str]:
    """However many causes are left out, each output that differs has a line."""
    header = ("Suite", "Output", "Place", "What", "Cases", "Differences", "Example", "Values")
    rows = list(map(_group_row, groups))
    yield from _section(title, header, rows)
    shown = _how_many_fit(rows)
    if others := unlisted_outputs(groups[:shown], groups[shown:]):
        yield from ("", "Among them, these outputs differ too:", "")
    for worst, *rest in others:
        place = " ".join(code(shortened_path(each, 80)) for each in (worst.output, worst.pattern))
        what = text(shortened(what_changed(worst), 120))
        yield f"- {place} in {text(worst.suite)}: {what}, {extent(worst)}{what_else(rest)}"


def _problem_row(problem: Problem) -> list[str]:
    return [
        text(problem.suite),
        str(problem.cause),
        code(shortened(problem.text.partition("\n")[0], 300)),
        f"{problem.cases:,}",
        code(shortened(problem.example.case, 60)),
    ]


def _group_row(group: Group) -> list[str]:
    found = group.example
    values = phrases.both_values(found, _VALUE_WIDTH)
    labelled = [*zip(phrases.side_labels(group.cause), values, strict=True)]
    if group.members:
        labelled.insert(0, ("at", shortened_path(found.path, 100)))
    return [
        text(group.suite),
        code(shortened_path(group.output, 80)),
        code(shortened_path(group.pattern, 100)),
        "<br>".join(filter(None, _what_happened(group))),
        f"{group.cases:,}",
        f"{group.differences:,}",
        code(shortened(group.example_case, 60)),
        "<br>".join(f"{label} {code(value)}" for label, value in labelled),
    ]


def _what_happened(group: Group) -> Iterator[str]:
    yield text(shortened(what_changed(group), 120))
    yield (
        code(shortened(group.example.detail, 120))
        if is_move(group.example) and group.example.detail
        else ""
    )
    yield text(group.problem)
    yield text(phrases.rule_in_force(group.example))
    yield f"#{group.issue}" if group.issue else ""
    if group.members:
        names = code(member_names(group, _NAMED_MEMBERS))
        command = f"<br>{code(shortened(open_command(group), 300))}" if group.example_case else ""
        yield f"<details><summary>places</summary>{names}{command}</details>"


def _suite_rows(run: Run) -> list[list[str]]:
    records = run.provenance.suites if run.provenance else {}
    phases = {name: record.phase for name, record in records.items() if record.phase is not None}
    return [
        [
            text(suite),
            text(str(phases.get(suite, ""))),
            f"{counts[Verdict.FIDELITY_OK]:,} of {counts.total():,}",
        ]
        for suite, counts in run.summary.verdicts.items()
    ]


def _allowance_rows(summary: Summary) -> list[list[str]]:
    return [
        [
            text(suite),
            code(shortened_path(allowance.output, 80)),
            code(shortened_path(allowance.pattern, 100)),
            text(phrases.what_was_allowed(allowance).replace("`", "")),
            text(allowance.rule),
        ]
        for suite in summary.verdicts
        for allowance in summary.allowances(suite)
    ]
