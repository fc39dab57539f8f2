"""The formulas of an .xlsx sheet. Excel stores one that was filled down once, for all its cells."""

import re

from harness.formats.spreadsheet.cells import QUOTED_IN_FORMULA, column_letters, column_number
from harness.formats.spreadsheet.package import Element

_COLUMN, _ROW = r"\$?[A-Z]{1,3}", r"\$?[0-9]+"
_REFERENCE = re.compile(
    rf"{QUOTED_IN_FORMULA}|(?<![\w.$])({_COLUMN}{_ROW}|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w.(!\[])"
)
_COORDINATE = re.compile(r"\$?[A-Z]+|\$?[0-9]+")


class SharedFormulas:
    """Gives each cell's formula as Excel would show it, however the file stores it."""

    def __init__(self) -> None:
        self._first: dict[str | None, tuple[str, int, int]] = {}

    def text(self, formula: Element, row: int, column: int) -> str:
        kind, text = formula.get("t"), formula.text or ""
        if kind == "array":
            return f"{{={text}}} over {formula.get('ref')}"
        if kind == "dataTable":
            return f"{{=TABLE({', '.join(f'{k}={v}' for k, v in sorted(formula.items()))})}}"
        if kind == "shared" and text:
            self._first[formula.get("si")] = text, row, column
        elif kind == "shared":
            first, top, left = self._first[formula.get("si")]
            text = _moved(first, row - top, column - left)
        return f"={text}"


def _moved(formula: str, down: int, right: int) -> str:
    def coordinate(found: re.Match[str]) -> str:
        if found[0].startswith("$"):
            return found[0]
        if found[0].isdigit():
            return str(int(found[0]) + down)
        return column_letters(max(column_number(found[0]) + right, 0))

    return _REFERENCE.sub(
        lambda found: _COORDINATE.sub(coordinate, found[1]) if found[1] else found[0], formula
    )
