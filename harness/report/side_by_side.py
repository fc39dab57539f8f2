"""One case in two columns, for `harness show`."""

import shlex
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from harness.model import CaseResult, Cause, Exchange
from harness.report import phrases
from harness.report.tables import of_case, table_lines
from harness.report.words import Piece, marked
from harness.wording import shortened, visible

_VALUE_WIDTH = 400
_MOST_LINES = 30


def print_case(console: Console, result: CaseResult, limit: int, kept: Path | None) -> None:
    cause = f" ({result.cause})" if result.cause else ""
    console.print(Text.assemble((visible(result.name), "bold"), f"  {result.verdict}{cause}"))
    for text in filter(None, (result.problem, *result.hints)):
        _print_quoted(console, text)
    for line in table_lines(of_case(result)):
        console.print(Text.assemble(*line), soft_wrap=True)
    if result.differences:
        console.print(_table(result, limit))
    if result.difference_count > limit:
        console.print(Text(f"… and {result.difference_count - limit:,} more; raise --limit", "dim"))
    for exchange in (each for each in result.exchanges if each.responses):
        console.print(_exchange_table(exchange))
    for side, printed in result.stderr.items():
        console.print(Text(f"\n{side} printed:", "dim"))
        _print_quoted(console, printed)
    if kept is not None:
        console.print(Text(f"outputs: {visible(str(kept))}", "dim"), soft_wrap=True)
    if result.advice:
        console.print(Text(f"next: {visible(result.advice)}"), soft_wrap=True)
    elif result.cause is Cause.LOGIC_FIDELITY_GAP and result.input_bytes:
        console.print(Text(f"shrink: {visible(shrink_command(result.name))}"), soft_wrap=True)


def shrink_command(name: str) -> str:
    return f"harness shrink {shlex.quote(name)} --to smallest"


def _table(result: CaseResult, limit: int) -> Table:
    table = Table(box=box.SIMPLE_HEAD, expand=True, show_lines=True)
    for header in ("place", *phrases.side_labels(result.cause)):
        table.add_column(header, ratio=1, overflow="fold")
    for found in sorted(result.differences, key=lambda found: bool(found.issue))[:limit]:
        place = Text(visible(shortened(f"{found.output}  {found.path}", _VALUE_WIDTH)), "cyan")
        accepted = f"accepted by #{found.issue}" if found.issue else ""
        notes = (phrases.what_happened(found), found.detail, phrases.rule_in_force(found), accepted)
        for note in filter(None, notes):
            place.append(f"\n{visible(shortened(note, _VALUE_WIDTH))}", "dim")
        legacy, rewrite = marked(found, _VALUE_WIDTH)
        table.add_row(place, _cell(legacy, "red"), _cell(rewrite, "green"))
    return table


def _exchange_table(exchange: Exchange) -> Table:
    table = Table(box=box.SIMPLE_HEAD, expand=True)
    columns = {f"request {exchange.name}": phrases.request_text(exchange)}
    columns |= {str(side): text or phrases.NO_RESPONSE for side, text in exchange.responses.items()}
    for header in columns:
        table.add_column(Text(visible(header)), ratio=1, overflow="fold")
    table.add_row(*(Text(visible(text, keep_lines=True)) for text in columns.values()))
    return table


def _cell(pieces: list[Piece], colour: str) -> Text:
    styles = {"changed": f"bold underline {colour}", "note": "dim"}
    # A value's own line ends would let it pass for further rows, or for a command to CI.
    return Text.assemble(*((_one_line(text), styles.get(kind, "")) for kind, text in pieces))


def _one_line(text: str) -> str:
    return text.replace("↵\n", "\n").replace("\n", "↵")


def _print_quoted(console: Console, text: str) -> None:
    lines = visible(text.rstrip(), keep_lines=True).split("\n")
    if left_out := len(lines[:-_MOST_LINES]):
        console.print(Text(f"│ … {left_out:,} lines before", "dim"))
    for line in lines[-_MOST_LINES:]:
        console.print(Text.assemble(("│ ", "dim"), shortened(line, _VALUE_WIDTH)), soft_wrap=True)
