"""One table of a SQLite database."""

from collections.abc import Iterator, Sequence

from harness.formats.sqlite.database import Database, quoted
from harness.formats.table import cells, kinds
from harness.formats.table.reader import Row, TableReader, in_batches


class SqliteReader(TableReader):
    """Each value has its own storage class, whatever type its column declares."""

    def __init__(self, database: Database, table: str) -> None:
        self._database = database
        # An index that holds every column would otherwise decide the order of the rows.
        self._source = f"main.{quoted(table)} NOT INDEXED"
        self.header, self.default_key = database.columns(table)
        self.kinds = [kinds.MIXED] * len(self.header)
        ((self.size,),) = database.query(f"SELECT count(*) FROM {self._source}")

    def batches(self, chosen: Sequence[int] | None = None) -> Iterator[list[Row]]:
        stored = self._database.query(f"SELECT * FROM {self._source}")
        for rows in in_batches(stored, chosen):
            yield [[v if type(v) is str else cells.mixed(v) for v in row] for row in rows]

    def is_same_as(self, other: TableReader) -> bool:
        return other is self
