"""Rows that were not paired because their keys spell one number in two ways, as `007` and `7`."""

from collections.abc import Sequence

from msgspec.structs import replace

from harness.model import Difference, Kind
from harness.values import Value, canonical, canonical_number, read_number
from harness.wording import shortened

_MOST_ROWS = 1000
"""Reports show the first rows of a cause, so later ones need no note."""
_CELL_WIDTH = 40

Row = dict[str, Value]


class RespeltKeys:
    """Is told each row that only one side has, and adds a note to two that look like one."""

    def __init__(self) -> None:
        self._seen: dict[tuple[Kind, tuple[str, ...]], tuple[int, Row]] = {}

    def note_last(self, differences: list[Difference], row: Row, key: Sequence[str]) -> None:
        """The last of `differences` is about `row`."""
        last, kind = len(differences) - 1, differences[-1].kind
        by_value = tuple(_by_value(row.get(name)) for name in key)
        opposite = Kind.ADDED if kind is Kind.REMOVED else Kind.REMOVED
        if twin := self._seen.pop((opposite, by_value), None):
            first, other = twin
            hint = _hint(row, other, key) if kind is Kind.REMOVED else _hint(other, row, key)
            for index in (first, last) if hint else ():
                found = differences[index]
                differences[index] = replace(found, detail=f"{found.detail}: {hint}")
        elif len(self._seen) < _MOST_ROWS:
            self._seen.setdefault((kind, by_value), (last, row))


def _by_value(cell: Value) -> str:
    if not isinstance(cell, str):
        return canonical(cell)
    digits = cell.lstrip("0") or "0" if cell.isdigit() else cell
    return canonical_number(number) if (number := read_number(digits, ".")) else canonical(cell)


def _hint(legacy: Row, rewrite: Row, key: Sequence[str]) -> str:
    for name in key:
        ours, theirs = (canonical(row.get(name)) for row in (legacy, rewrite))
        if ours != theirs:
            return (
                f"`{name}` is {shortened(ours, _CELL_WIDTH)} in legacy and "
                f"{shortened(theirs, _CELL_WIDTH)} in the rewrite, so the rows were not paired; "
                "one side may have read this text as a number"
            )
    return ""
