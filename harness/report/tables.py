"""A table in figures, which leads its differences in every report."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from harness.model import CaseResult, CellExample, ColumnSummary, TableSummary
from harness.report import phrases
from harness.report.columns import Line, aligned, shortened_path
from harness.rules import key_step
from harness.verdict import TableTotal, differing_tables
from harness.wording import counted, number, visible

HEADER = ("column", "cells differ", "largest delta", "examples")
_MOST_TABLES = 5
_MOST_COLUMNS = 12
_NAME_WIDTH = 40
_VALUE_WIDTH = 32


class Example(NamedTuple):
    where: str
    legacy: str
    rewrite: str


class ColumnFigures(NamedTuple):
    name: str
    cells: int
    share: float
    """Of the rows that both sides have."""
    largest: str
    examples: list[Example]


class TableFigures(NamedTuple):
    """What every report says of a table. Its texts are cut short, and not yet escaped."""

    name: str
    cases: int
    """How many were added up."""
    rows: TableSummary
    columns: list[ColumnFigures]
    """Those in which most cells differ, first."""
    left_out: int


def of_total(total: TableTotal, most_columns: int = _MOST_COLUMNS) -> TableFigures:
    table = total.table
    worst = sorted(table.columns, key=lambda column: -column.cells)
    name = table.output if table.path == "$" else f"{table.output}  {table.path}"
    columns = [_column(column, total) for column in worst[:most_columns]]

    return TableFigures(
        shortened_path(name, 120), total.cases, table, columns, len(worst) - len(columns)
    )


def of_case(result: CaseResult) -> list[TableTotal]:
    return [TableTotal(result.suite, table) for table in differing_tables(result)]


def rows_in_words(table: TableSummary) -> str:
    """Such as `5 rows in legacy, 4 in the rewrite; 1 only in legacy`."""
    sizes = f"{counted(table.legacy_rows, 'row')} in legacy, {table.rewrite_rows:,} in the rewrite"
    sides = (("legacy", table.only_legacy), ("the rewrite", table.only_rewrite))
    alone = ", ".join(f"{count:,} only in {side}" for side, count in sides if count)
    return f"{sizes}; {alone or 'none on one side only'}"


def table_lines(totals: list[TableTotal]) -> Iterator[Line]:
    """Each table is followed by an empty line."""
    for figures in map(of_total, totals[:_MOST_TABLES]):
        over = f"  ({counted(figures.cases, 'case')})" if figures.cases > 1 else ""
        yield [
            (f"{visible(figures.name)}  ", "bold"),
            (rows_in_words(figures.rows), ""),
            (over, "dim"),
        ]
        if figures.columns:
            rows = [row for column in figures.columns for row in _rows(column)]
            yield from ([("    ", ""), *line] for line in aligned(HEADER, rows, right=(1, 2)))
        if figures.left_out:
            yield [(f"    … and {counted(figures.left_out, 'more column')}", "dim")]
        yield []
    if left_out := len(totals[_MOST_TABLES:]):
        yield from ([(f"… and {counted(left_out, 'more table')}; --json has them all", "dim")], [])


def _rows(column: ColumnFigures) -> Iterator[tuple[list[str], str]]:
    first, *more = [f"{at}  {old} → {new}" for at, old, new in column.examples] or [""]
    yield [column.name, f"{column.cells:,}", column.largest, first], ""
    yield from ((["", "", "", example], "") for example in more)


def _column(column: ColumnSummary, total: TableTotal) -> ColumnFigures:
    case = total.example_cases[column.name] if total.cases > 1 else ""
    shared = total.table.legacy_rows - total.table.only_legacy
    return ColumnFigures(
        shortened_path(column.name, _NAME_WIDTH),
        column.cells,
        column.cells / max(shared, column.cells, 1),
        "" if column.largest is None else _delta(column.largest),
        [_example(example, column.name, case) for example in column.examples],
    )


def _delta(size: Decimal) -> str:
    """A float would make 0 or infinity of some."""
    return number(size) if abs(size.adjusted()) < 300 else f"{size:.5e}"


def _example(example: CellExample, column: str, case: str) -> Example:
    row = shortened_path(example.path.removeprefix("$").removesuffix(key_step(column)), _NAME_WIDTH)
    where = f"{shortened_path(case, _NAME_WIDTH)} {row}" if case else row
    return Example(where, *phrases.both_values(example, _VALUE_WIDTH))
