"""One table of a SQLite database."""

import marshal
from collections.abc import Callable, Iterator, Sequence
from types import NoneType
from typing import Any

from harness.formats.sqlite.database import SqliteFile, quoted
from harness.formats.table import cells, kinds
from harness.formats.table.reader import Row, TableReader, in_batches
from harness.values import Value

_CELL: dict[type, Callable[[Any], Value]] = {
    NoneType: lambda null: null,
    int: cells.of_integer,
    float: cells.of_float,
    str: str,
    bytes: cells.mixed,
}
_WITHOUT_REFERENCES = 2
"""The last version of `marshal` in which equal values always give equal bytes."""


class SqliteReader(TableReader):
    """Each value has its own storage class, whatever type its column declares."""

    def __init__(self, database: SqliteFile, table: str) -> None:
        self._database = database
        # An index that holds every column would otherwise decide the order of the rows.
        self._source = f"main.{quoted(table)} NOT INDEXED"
        self.header, self.default_key = database.columns(table)
        self.kinds = [kinds.MIXED] * len(self.header)
        ((self.size,),) = database.query(f"SELECT count(*) FROM {self._source}")

    def batches(self, chosen: Sequence[int] | None = None) -> Iterator[list[Row]]:
        for rows in in_batches(self._stored_rows(), chosen):
            yield [[_CELL[type(value)](value) for value in row] for row in rows]

    def raw_rows(self, other: TableReader) -> list[bytes] | None:
        """As bytes, since tuples would take 1 for 1.0."""
        if not (isinstance(other, SqliteReader) and self.header == other.header):
            return None
        return [marshal.dumps(row, _WITHOUT_REFERENCES) for row in self._stored_rows()]

    def _stored_rows(self) -> Iterator[Any]:
        return self._database.query(f"SELECT * FROM {self._source}")

    def is_same_as(self, other: TableReader) -> bool:
        return other is self
