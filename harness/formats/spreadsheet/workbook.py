"""What counts in a workbook, whichever kind of file holds it."""

import re
from collections.abc import Iterator

from msgspec import Struct

from harness.formats.spreadsheet.cells import FORMULA, column_letters, is_formula
from harness.values import Unreadable, Value, too_large

MAX_CELLS = 10_000_000
"""From A1 to the last row and column in use, in all sheets together."""
_WORD = re.compile(r"[\w.\\?]+")


class Sheet(Struct):
    """Rows from the first, each from column A to its last value. An empty cell is `None`."""

    name: str
    visibility: str = "visible"
    rows: list[list[Value]] = []
    width: int = 0


class Workbook(Struct):
    """Sheets in their order. A reader fills it with `add_sheet` and `put`."""

    sheets: list[Sheet] = []
    names: dict[str, str] = {}
    """What each name that formulas can use stands for."""
    macros: str | None = None
    """A digest."""
    finished_cells: int = 0

    def add_sheet(self, name: str, visibility: str) -> None:
        if any(sheet.name == name for sheet in self.sheets):
            raise Unreadable(f"it has two sheets named `{name}`. Correct what wrote it.")
        if self.sheets:
            self.finished_cells += len(self.sheets[-1].rows) * self.sheets[-1].width
        self.sheets.append(Sheet(name, visibility))

    def put(self, row: int, column: int, value: Value) -> None:
        """Fills one cell of the last sheet. Rows and columns count from 0."""
        sheet = self.sheets[-1]
        if row >= len(sheet.rows) or column >= sheet.width:
            self.require_room(row, column)
            sheet.width = max(sheet.width, column + 1)
            sheet.rows += ([] for _ in range(row + 1 - len(sheet.rows)))
        cells = sheet.rows[row]
        if column >= len(cells):
            cells += [None] * (column - len(cells))
            cells.append(value)
        elif cells[column] is None:
            cells[column] = value
        else:
            raise Unreadable(
                f"the sheet `{sheet.name}` has two cells at {column_letters(column)}{row + 1}. "
                "Correct what wrote it."
            )

    def require_room(self, row: int, column: int) -> None:
        """Refuses a last sheet that would reach this far."""
        sheet = self.sheets[-1]
        height, width = max(len(sheet.rows), row + 1), max(sheet.width, column + 1)
        if self.finished_cells + height * width > MAX_CELLS:
            corner = f"{column_letters(width - 1)}{height}"
            raise too_large(
                f"cells as far as {corner} in the sheet `{sheet.name}`", f"{MAX_CELLS:,} cells"
            )

    def formulas(self) -> Iterator[str]:
        cells = (cell for sheet in self.sheets for row in sheet.rows for cell in row)
        return (cell[FORMULA] for cell in cells if is_formula(cell))

    def keep_names_in_use(self, names: list[tuple[str, str, str]]) -> None:
        """Takes each name with its sheet, if it has one, and its meaning.

        One that no formula uses, such as a print area, changes no cell.
        """
        texts = [*self.formulas(), *(meaning for *_, meaning in names)] if names else []
        words = {word.casefold() for text in texts for word in _WORD.findall(text)}
        self.names = {
            f"{sheet}!{name}" if sheet else name: meaning
            for name, sheet, meaning in names
            if name.casefold() in words
        }
