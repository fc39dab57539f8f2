"""One case in two columns, for `harness show`."""

from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from harness.report import phrases
from harness.results import CaseResult
from harness.wording import visible

_VALUE_WIDTH = 600


def print_case(console: Console, result: CaseResult, limit: int, kept: Path | None) -> None:
    cause = f" ({result.cause})" if result.cause else ""
    console.print(Text.assemble((visible(result.name), "bold"), f"  {result.verdict}{cause}"))
    for text in filter(None, (result.problem, *result.hints)):
        console.print(Text(visible(text, keep_lines=True)), soft_wrap=True)
    if result.differences:
        console.print(_table(result, limit))
    if result.difference_count > limit:
        console.print(Text(f"… and {result.difference_count - limit:,} more; raise --limit", "dim"))
    for side, printed in result.stderr.items():
        console.print(Text(f"\n{side} printed:", "dim"))
        console.print(Text(visible(printed.rstrip(), keep_lines=True)), soft_wrap=True)
    if kept is not None:
        console.print(Text(f"outputs: {visible(str(kept))}", "dim"), soft_wrap=True)


def _table(result: CaseResult, limit: int) -> Table:
    table = Table(box=box.SIMPLE_HEAD, expand=True, show_lines=True)
    for header in ("place", *phrases.side_labels(result.cause)):
        table.add_column(header, ratio=1, overflow="fold")
    for found in result.differences[:limit]:
        notes = (phrases.what_happened(found), found.detail, phrases.rule_in_force(found))
        place = Text(visible(f"{found.output}  {found.path}"), "cyan")
        place.append("".join(f"\n{visible(note)}" for note in notes if note), "dim")
        legacy, rewrite = phrases.both_values(found, _VALUE_WIDTH)
        table.add_row(place, Text(legacy, "red"), Text(rewrite, "green"))
    return table
