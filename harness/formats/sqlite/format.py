"""The format `sqlite`."""

from functools import partial

from harness.formats.context import Context
from harness.formats.cutting import Holds, cut_binary
from harness.formats.sqlite.database import SqliteFile
from harness.formats.sqlite.reader import SqliteReader
from harness.formats.sqlite.shrinking import with_fewer_rows
from harness.formats.table_set.document import TableSet
from harness.formats.table_set.format import TableSetFormat
from harness.model import Output


class Sqlite(TableSetFormat):
    def read_tables(self, output: Output, context: Context) -> TableSet:
        database = SqliteFile(output)
        names = database.table_names()
        return TableSet({name: partial(_open, database, name) for name in names}, context)

    def shrink(self, text: str, holds: Holds[str]) -> str:
        return cut_binary(text, holds, with_fewer_rows)


def _open(database: SqliteFile, table: str, context: Context) -> SqliteReader:
    return SqliteReader(database, table)
