"""A row's cells as one hashable value, by which equal rows are found, and back again."""

from collections.abc import Iterable, Iterator
from typing import Any

from harness.formats.table.reader import Row
from harness.values import ABSENT, Value, canonical, parse_json, read_number

Joined = Any
"""A string for a row of untyped text, and a tuple for a typed one."""
EXTRA = "(extra cells)"
# Lone surrogates, which no decoded cell can hold.
_BETWEEN, _NO_CELL = "\ud800", "\ud801"
_HASHABLE = frozenset((str, bytes, bool, type(None), type(ABSENT)))


def no_cell(*, typed: bool) -> Value:
    """What a short row has in place of a cell, while it is joined."""
    return ABSENT if typed else _NO_CELL


def text_rows(rows: Iterable[Row], positions: list[int], width: int, extra: bool) -> Iterator[str]:
    """`extra` adds the cells that a row has past its `width`."""
    if extra and positions == list(range(width)):
        return map(_BETWEEN.join, rows)
    chosen = (_chosen(row, positions, width, extra, _NO_CELL) for row in rows)
    return (_BETWEEN.join(cells) if cells else _NO_CELL for cells in chosen)


def typed_rows(
    rows: Iterable[Row], positions: list[int], width: int, extra: bool
) -> Iterator[tuple[Value, ...]]:
    for row in rows:
        cells = _chosen(row, positions, width, extra, ABSENT)
        if _HASHABLE.issuperset(map(type, cells)):
            yield tuple(cells)
        else:
            yield tuple(cell if type(cell) in _HASHABLE else (canonical(cell),) for cell in cells)


def _chosen(row: Row, positions: list[int], width: int, extra: bool, no_cell: Value) -> Row:
    if len(row) < width:
        row = row + [no_cell] * (width - len(row))
    cells = [row[position] for position in positions]
    return cells + row[width:] if extra and len(row) > width else cells


def text_records(
    joined: Iterable[str], columns: list[str], numeric: list[str], padded: set[str], decimal: str
) -> list[dict[str, Value]]:
    found, width = [], len(columns)
    for text in joined:
        cells = text.split(_BETWEEN)
        record: dict[str, Value] = dict(zip(columns, cells, strict=False))
        if _NO_CELL in text:
            record = {name: cell for name, cell in record.items() if cell != _NO_CELL}
        elif len(cells) > width:
            record[EXTRA] = cells[width:]
        for name in numeric:
            cell = record.get(name, "")
            if number := read_number(cell.strip() if name in padded else cell, decimal):
                record[name] = number
        found.append(record)
    return found


def typed_records(
    joined: Iterable[tuple[Value, ...]], columns: list[str]
) -> list[dict[str, Value]]:
    found = []
    for cells in joined:
        record = {
            name: parse_json(cell[0]) if type(cell) is tuple else cell
            for name, cell in zip(columns, cells, strict=False)
            if cell is not ABSENT
        }
        if len(cells) > len(columns):
            record[EXTRA] = list(cells[len(columns) :])
        found.append(record)
    return found
