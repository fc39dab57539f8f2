"""Spelling a formula so that it means the same wherever its row and the columns stand."""

import re
from collections.abc import Mapping

_CELL = r"\$?[A-Z]{1,3}\$?[0-9]+"
_REFERENCE = re.compile(
    rf""""[^"]*"|'[^']*'|\[[^]]*]|(?<![\w.$!:])({_CELL}(?::{_CELL})?)(?![\w.(!\[:])"""
)
_PLACE = re.compile(r"(?P<fixed>\$?)(?P<column>[A-Z]+)(?P<row>[0-9]+)")


def by_column_names(formula: str, row: int, names: Mapping[str, str]) -> str:
    """With `[@price]` for `B2` in row 2. `names` has the columns by their letters."""

    def named(cell: str) -> str | None:
        place = _PLACE.fullmatch(cell)
        if not place or place["row"] != str(row) or place["column"] not in names:
            return None
        return f"{place['fixed']}[@{names[place['column']]}]"

    def reference(found: re.Match[str]) -> str:
        ends = [named(cell) for cell in (found[1] or "").split(":")]
        return ":".join(filter(None, ends)) if all(ends) else found[0]

    return _REFERENCE.sub(reference, formula)
