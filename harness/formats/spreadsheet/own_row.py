"""Spelling a formula so that it means the same wherever its row and the columns stand."""

import re
from collections.abc import Mapping

from harness.formats.spreadsheet.cells import QUOTED_IN_FORMULA

_CELL = r"\$?[A-Z]{1,3}\$?[0-9]+"
_REFERENCE = re.compile(rf"{QUOTED_IN_FORMULA}|(?<![\w.$!:])({_CELL}(?::{_CELL})?)(?![\w.(!\[:])")
_PLACE = re.compile(r"(?P<fixed>\$?)(?P<column>[A-Z]+)(?P<row>[0-9]+)")


def by_column_names(formula: str, row: int, names: Mapping[str, str | None]) -> str:
    """With `[@price]` for `B2` in row 2, and with every column of a range.

    `names` has the columns in order by their letters, and `None` for a name that is repeated.
    """

    def named(cell: str) -> str | None:
        place = _PLACE.fullmatch(cell)
        if not place or place["row"] != str(row) or names.get(place["column"]) is None:
            return None
        return f"{place['fixed']}[@{names[place['column']]}]"

    def between(ends: list[str]) -> list[str]:
        letters = list(names)
        first, last = sorted(letters.index(end.strip("$0123456789")) for end in ends)
        return [f"{column}{row}" for column in letters[first + 1 : last]]

    def reference(found: re.Match[str]) -> str:
        cells = (found[1] or "").split(":")
        if len(cells) == 2 and all(map(named, cells)):
            cells[1:1] = between(cells)
        spelt = list(map(named, cells))
        return ":".join(filter(None, spelt)) if all(spelt) else found[0]

    return _REFERENCE.sub(reference, formula)
