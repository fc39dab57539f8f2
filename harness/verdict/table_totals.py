"""The tables of many cases, added up."""

from collections import defaultdict

from msgspec import Struct
from msgspec.structs import replace

from harness.model import CaseResult, Cause, ColumnSummary, TableSummary

_MOST_TABLES = 200


class TableTotal(Struct):
    """One table of a suite, over the cases in which its rows differ."""

    suite: str
    table: TableSummary
    cases: int = 1
    example_cases: dict[str, str] = {}
    """For each column, the case that its examples are from."""


def differing_tables(result: CaseResult) -> list[TableSummary]:
    """Under another cause, the baseline is not what the case failed against."""
    is_divergent = result.cause in (Cause.LOGIC_FIDELITY_GAP, Cause.INTENTIONAL_REGRESSION)
    return [table for table in result.tables if is_divergent and table.rows_differ]


class TableTotals:
    """Of the cases that fail. Past a limit, tables of further names are left out."""

    def __init__(self) -> None:
        self._suites: dict[str, dict[tuple[str, str], TableTotal]] = defaultdict(dict)

    def add(self, result: CaseResult) -> None:
        for table in [] if result.passed else differing_tables(result):
            known, key = self._suites[result.suite], (table.output, table.path)
            if total := known.get(key):
                total.table, total.cases = _sum(total.table, table), total.cases + 1
            elif len(known) < _MOST_TABLES:
                total = known[key] = TableTotal(result.suite, table)
            else:
                continue
            for column in table.columns:
                total.example_cases.setdefault(column.name, result.case)

    def of(self, suite: str | None = None) -> list[TableTotal]:
        """Those of one suite or of all, with the one that differs in most cases first."""
        suites = self._suites.values() if suite is None else [self._suites[suite]]
        return sorted((t for known in suites for t in known.values()), key=lambda t: -t.cases)


def _sum(first: TableSummary, second: TableSummary) -> TableSummary:
    columns = {column.name: column for column in first.columns}
    for column in second.columns:
        known = columns.get(column.name)
        columns[column.name] = _column_sum(known, column) if known else column
    return replace(
        first,
        legacy_rows=first.legacy_rows + second.legacy_rows,
        rewrite_rows=first.rewrite_rows + second.rewrite_rows,
        only_legacy=first.only_legacy + second.only_legacy,
        only_rewrite=first.only_rewrite + second.only_rewrite,
        columns=tuple(columns.values()),
    )


def _column_sum(first: ColumnSummary, second: ColumnSummary) -> ColumnSummary:
    deltas = [column.largest for column in (first, second) if column.largest is not None]
    return replace(first, cells=first.cells + second.cells, largest=max(deltas, default=None))
