"""One case in two columns, for `harness show`."""

from collections.abc import Iterable
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from harness.model import CaseResult, Cause, Difference, Exchange
from harness.report import phrases
from harness.report.causes import meaning_of
from harness.report.columns import shortened_path
from harness.report.printed import start_and_end, transcript_lines
from harness.report.tables import of_case, table_lines
from harness.report.words import Piece, marked
from harness.wording import CI_COMMAND, shell_word, shortened, visible

_VALUE_WIDTH = 400
_LINES_AT_EACH_END = 15


def print_case(console: Console, result: CaseResult, limit: int, kept: Path | None) -> None:
    cause = f" ({result.cause})" if result.cause else ""
    console.print(Text.assemble((visible(result.name), "bold"), f"  {result.verdict}{cause}"))
    console.print(Text(meaning_of(result), "dim"))
    for text in filter(None, (result.problem, *result.hints)):
        for quoted in start_and_end(text, _LINES_AT_EACH_END):
            _print_quoted(console, quoted)
    for line in table_lines(of_case(result)):
        console.print(Text.assemble(*line), soft_wrap=True)
    _print_differences(console, result, limit)
    for exchange in (each for each in result.exchanges if each.responses):
        _print_table(console, _exchange_table(exchange))
    for text, was_printed in transcript_lines(result, _LINES_AT_EACH_END):
        if was_printed:
            _print_quoted(console, text)
        else:
            console.print(Text(visible(text), "dim"), soft_wrap=True)
    if kept is not None:
        console.print(Text(f"outputs: {visible(str(kept))}", "dim"), soft_wrap=True)
    if result.advice:
        console.print(Text(f"next: {visible(result.advice)}"), soft_wrap=True)
    elif result.cause is Cause.LOGIC_FIDELITY_GAP and result.input_bytes:
        console.print(Text(f"shrink: {visible(shrink_command(result.name))}"), soft_wrap=True)


def shrink_command(name: str) -> str:
    return f"harness shrink {shell_word(name)} --to smallest"


def _print_differences(console: Console, result: CaseResult, limit: int) -> None:
    stable = result.stable_differences
    for found, count, cause in (
        (result.differences, result.difference_count, result.cause),
        (stable, sum(each.count for each in stable), Cause.LOGIC_FIDELITY_GAP),
    ):
        if found:
            _print_table(console, _table(found, cause, limit))
        if count > limit:
            console.print(Text(f"… and {count - limit:,} more; raise --limit", "dim"))


def _table(differences: Iterable[Difference], cause: Cause | None, limit: int) -> Table:
    table = Table(box=box.SIMPLE_HEAD, expand=True, show_lines=True)
    for header in ("place", *phrases.side_labels(cause)):
        table.add_column(header, ratio=1, overflow="fold")
    for found in sorted(differences, key=lambda found: bool(found.issue))[:limit]:
        place = Text(visible(f"{found.output}  {shortened_path(found.path, _VALUE_WIDTH)}"), "cyan")
        accepted = f"accepted by #{found.issue}" if found.issue else ""
        notes = (phrases.what_happened(found), found.detail, phrases.rule_in_force(found), accepted)
        for note in filter(None, notes):
            place.append(f"\n{visible(shortened(note, _VALUE_WIDTH))}", "dim")
        legacy, rewrite = marked(found, _VALUE_WIDTH)
        if not phrases.has_legacy_value(found):
            legacy = []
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


def _print_table(console: Console, table: Table) -> None:
    """Only once the cells are wrapped is it known whether a line reads as a command to CI."""
    for segments in console.render_lines(table, pad=False):
        line = Text.assemble(*((each.text, each.style or "") for each in segments))
        console.print(
            Text(visible(line.plain)) if CI_COMMAND.search(line.plain) else line, soft_wrap=True
        )


def _print_quoted(console: Console, line: str) -> None:
    shown = visible(shortened(line.expandtabs(4), _VALUE_WIDTH))
    console.print(Text.assemble(("│ ", "dim"), shown), soft_wrap=True)
