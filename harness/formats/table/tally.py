"""Adding up a table's differences for its summary."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from decimal import Decimal

from harness.model import CellExample, ColumnSummary, Difference, Kind, TableSummary
from harness.values import NOT_FINITE, Value, delta

MOST_EXAMPLES = 3
"""How many differing cells of a column a summary shows."""


class _ColumnTally:
    def __init__(self) -> None:
        self.cells = 0
        self.largest: Decimal | None = None
        self.examples: list[CellExample] = []
        self.last_row = -1


class TableTally:
    """The counts of one table's lone rows and differing cells."""

    def __init__(self) -> None:
        self.rows: Counter[Kind] = Counter()
        self._columns: defaultdict[str, _ColumnTally] = defaultdict(_ColumnTally)

    def add_cell(self, column: str, row: int, found: Difference) -> None:
        """A nested cell counts once, however many differences it holds."""
        tally = self._columns[column]
        tally.cells += tally.last_row != row
        tally.last_row = row
        if len(tally.examples) < MOST_EXAMPLES:
            tally.examples.append(CellExample(found.path, found.legacy_json, found.rewrite_json))

    def add_unlisted(self, column: str, cells: int) -> None:
        self._columns[column].cells += cells

    def add_delta(self, column: str, legacy: Value, rewrite: Value) -> None:
        if all(isinstance(side, bytes) and side not in NOT_FINITE for side in (legacy, rewrite)):
            tally, gap = self._columns[column], delta(legacy, rewrite).copy_abs()
            tally.largest = max(gap, tally.largest or gap)

    def summary(self, output: str, sizes: tuple[int, int], columns: Iterable[str]) -> TableSummary:
        tallies = ((name, self._columns[name]) for name in columns if name in self._columns)
        return TableSummary(
            output=output,
            legacy_rows=sizes[0],
            rewrite_rows=sizes[1],
            only_legacy=self.rows[Kind.REMOVED],
            only_rewrite=self.rows[Kind.ADDED],
            columns=tuple(
                ColumnSummary(name=name, cells=t.cells, largest=t.largest, examples=(*t.examples,))
                for name, t in tallies
            ),
        )
