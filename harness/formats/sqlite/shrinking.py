"""For `shrink`: a database with fewer rows, and its schema as it was."""

import sqlite3
from contextlib import closing

from harness.formats.cutting import Holds, cut_rows
from harness.formats.sqlite.database import SqliteFile, connect, quoted
from harness.model import Output

RowName = tuple[object, ...]
"""The values that tell one row from the others."""


def with_fewer_rows(content: bytes, holds: Holds[bytes]) -> bytes:
    for table in SqliteFile(Output(content)).table_names():
        content = _cut_table(content, table, holds)
    return content


def _cut_table(content: bytes, table: str, holds: Holds[bytes]) -> bytes:
    database = SqliteFile(Output(content))
    naming = ", ".join(map(quoted, database.columns(table)[1])) or "_rowid_"
    rows: list[RowName] = list(database.query(f"SELECT {naming} FROM {quoted(table)}"))

    def keeping(kept: list[RowName]) -> bytes:
        with closing(connect(Output(content))) as copy:
            for row in {*rows} - {*kept}:
                marks = ", ".join("?" * len(row))
                copy.execute(f"DELETE FROM {quoted(table)} WHERE ({naming}) IS ({marks})", row)
            copy.commit()
            copy.execute("VACUUM")
            return copy.serialize()

    try:
        return cut_rows(content, rows, keeping, holds)
    except (sqlite3.Error, UnicodeError):
        return content  # A trigger may forbid it.
