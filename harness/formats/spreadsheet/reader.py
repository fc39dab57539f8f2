"""One sheet as a table. Its first row that holds anything names the columns."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from operator import itemgetter

from harness.formats.context import Context
from harness.formats.spreadsheet.cells import FORMULA, RESULT, column_letters, is_formula
from harness.formats.spreadsheet.own_row import by_column_names
from harness.formats.spreadsheet.workbook import Sheet
from harness.formats.table import kinds
from harness.formats.table.reader import Row, TableReader, in_batches
from harness.formats.table_set.document import Traits
from harness.values import Value, canonical


class SheetReader(TableReader):
    """Every cell keeps its place: empty rows and columns before a value are a part of the table."""

    ordered = True

    def __init__(self, sheet: Sheet, context: Context) -> None:
        self._sheet, self._formulas = sheet, context.option("formulas")
        self.rows_above: int = context.option("skip_rows") or 0
        """How many of the sheet's rows come before the first of the table's own."""
        rows = sheet.rows[self.rows_above :]
        width = max(map(len, rows), default=0)
        self.skipped_all = bool(sheet.rows) and not rows
        self.has_header = bool(rows) and context.option("header") is not False
        self.header = [str(column + 1) for column in range(width)]
        self.kinds = [kinds.MIXED] * width
        self._headings: Row = []
        if self.has_header:
            blank = next(number for number, row in enumerate(rows) if row)
            self._headings = self._row(rows[blank])
            self.header = [_name(cell, column) for column, cell in enumerate(self._headings)]
            self.rows_above += blank + 1
        self.size = len(sheet.rows[self.rows_above :])
        self._names = _names_by_letters(self.header) if _frees_places(context) else {}

    def batches(self, chosen: Sequence[int] | None = None) -> Iterator[list[Row]]:
        numbered = enumerate(self._sheet.rows[self.rows_above :], self.rows_above + 1)
        for rows in in_batches((self._movable(row, number) for number, row in numbered), chosen):
            yield list(map(self._row, rows))

    def note_old_names(self, header: list[str]) -> None:
        self._names = self._names and _names_by_letters(header)

    def whereabouts(self, row: int, column: int | None) -> str:
        number = self.rows_above + row + 1
        return f"row {number}" if column is None else f"cell {column_letters(column)}{number}"

    def is_same_as(self, other: TableReader) -> bool:
        return other is self

    def traits(self, columns: Collection[str]) -> Traits:
        traits: Traits = {"visibility": self._sheet.visibility}
        if self.has_header:
            # A column's name does not tell the number 2024 from the text.
            named = zip(self.header, self._headings, strict=True)
            traits["header row"] = b"%d" % self.rows_above
            traits["header cells"] = [
                [n, cell]
                for n, cell in sorted(named, key=itemgetter(0))
                if n in columns and n != cell
            ]
        return traits

    def _row(self, cells: Row) -> Row:
        if self._formulas:
            cells = list(map(self._part_that_counts, cells))
        return cells + [None] * (len(self.header) - len(cells))

    def _movable(self, cells: Row, number: int) -> Row:
        """Where cells may move, the same letters and digits can mean another cell."""
        if not self._names:
            return cells
        return [
            cell | {FORMULA: by_column_names(cell[FORMULA], number, self._names)}
            if is_formula(cell)
            else cell
            for cell in cells
        ]

    def _part_that_counts(self, cell: Value) -> Value:
        """A formula with no stored result always counts, or nothing of its cell would."""
        if not is_formula(cell):
            return cell
        if self._formulas == "results" and cell[RESULT] is not None:
            return cell[RESULT]
        return {FORMULA: cell[FORMULA]}


def _frees_places(context: Context) -> bool:
    orders = context.option("ordered"), context.option("ordered_columns")
    return bool(context.rules.policy.key) or False in orders


def _names_by_letters(header: list[str]) -> dict[str, str | None]:
    times = Counter(header)
    return {column_letters(n): name if times[name] == 1 else None for n, name in enumerate(header)}


def _name(heading: Value, column: int) -> str:
    if heading is None:
        return f"({column_letters(column)})"
    if isinstance(heading, dict):
        return _name(next(iter(heading.values())), column)
    return heading if isinstance(heading, str) else canonical(heading)
