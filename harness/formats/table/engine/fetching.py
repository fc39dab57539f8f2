"""Turning rows of the database back into those that the walker takes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from harness.formats.table import joining
from harness.formats.table.engine.columns import SqlColumn
from harness.formats.table.rows import JoinedRows
from harness.values import parse_json


class Chunk(NamedTuple):
    """Rows of both sides, none of which can be equal to a row outside them."""

    ours: JoinedRows
    theirs: JoinedRows

    @property
    def size(self) -> int:
        return len(self.ours) + len(self.theirs)


def of_pairs(found: Sequence[Any], columns: list[SqlColumn]) -> Chunk:
    """Each row has both positions, then legacy's cells, then the rewrite's."""
    middle = 3 + len(columns)
    ours = {row[0]: row[2:middle] for row in found if row[0] is not None}
    theirs = {row[1]: row[middle:] for row in found if row[1] is not None}
    return Chunk(_joined(ours, columns), _joined(theirs, columns))


def of_crowd(found: Sequence[Any], columns: list[SqlColumn]) -> Chunk:
    """Each row has its group, its side, its position and its cells."""
    sides = ({row[2]: row[3:] for row in found if row[1] == side} for side in (0, 1))
    return Chunk(*(_joined(side, columns) for side in sides))


def _joined(values: dict[int, tuple[Any, ...]], columns: list[SqlColumn]) -> JoinedRows:
    if not values:
        return {}
    *stored, ragged = zip(*values.values(), strict=True)
    cells = [column.form.cells(each) for column, each in zip(columns, stored, strict=True)]
    rows = [list(row) for _, *row in zip(ragged, *cells, strict=True)]
    typed, width = any(column.kind for column in columns), len(columns)
    for row, shape in zip(rows, ragged, strict=True):
        if shape:
            absent, extra = parse_json(shape)
            for n in absent:
                row[int(n)] = joining.no_cell(typed=typed)
            row += extra
    join = joining.typed_rows if typed else joining.text_rows
    return dict(zip(values, join(rows, list(range(width)), width, True), strict=True))
