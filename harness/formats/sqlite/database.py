"""One SQLite file, opened so that nothing is ever written to it or beside it."""

import sqlite3
import weakref
from collections.abc import Iterator
from typing import Any

from harness.formats.sqlite.logs import MAGIC
from harness.model import Output
from harness.values import AS_BYTES, Unreadable

_HEADER_BYTES = 100
_BATCH_ROWS = 2048
_JOURNAL_MODE = slice(18, 20)
_BYTES_INSTEAD = f"Correct what wrote it, or {AS_BYTES}"


class SqliteFile:
    """The tables of one file."""

    def __init__(self, output: Output) -> None:
        _require_whole(output)
        self._output = output  # A large one's file lasts only as long as this does.
        self._connection = connect(output)
        weakref.finalize(self, self._connection.close)

    def table_names(self) -> list[str]:
        """Without SQLite's own tables, and those in which a virtual table keeps its index."""
        internal = {row[1] for row in self.query("PRAGMA main.table_list") if row[2] == "shadow"}
        names = (
            name for (name,) in self.query("SELECT name FROM sqlite_master WHERE type='table'")
        )
        return sorted(n for n in names if n not in internal and not n.lower().startswith("sqlite_"))

    def columns(self, table: str) -> tuple[list[str], tuple[str, ...]]:
        """All of a table's columns, and those of its primary key."""
        found = list(
            self.query("SELECT name, pk FROM pragma_table_xinfo(?) WHERE hidden != 1", table)
        )
        key = sorted((position, name) for name, position in found if position)
        return [name for name, _ in found], tuple(name for _, name in key)

    def query(self, statement: str, *parameters: object) -> Iterator[Any]:
        try:
            cursor = self._connection.execute(statement, parameters)
            while batch := cursor.fetchmany(_BATCH_ROWS):
                yield from batch
        except (sqlite3.Error, UnicodeError) as error:
            raise Unreadable(f"SQLite cannot read it: {error}. {_BYTES_INSTEAD}") from None


def connect(output: Output) -> sqlite3.Connection:
    """To a copy in memory, or to a file that SQLite is told cannot change."""
    if output.path is not None:
        connection = sqlite3.connect(f"{output.path.resolve().as_uri()}?immutable=1", uri=True)
    else:
        connection = sqlite3.connect(":memory:")
        if content := bytearray(output.read()):
            content[_JOURNAL_MODE] = b"\1\1"  # In memory there can be no write-ahead log.
            connection.deserialize(content)
    connection.text_factory = lambda text: text.decode(errors="surrogateescape")
    connection.execute("PRAGMA trusted_schema = OFF")
    return connection


def _require_whole(output: Output) -> None:
    """SQLite reads a missing end as zeros. An empty file is a database without tables."""
    with output.open() as stream:
        header = stream.read(_HEADER_BYTES)
    if not header:
        return
    if not header.startswith(MAGIC):
        raise Unreadable(
            "it is not a SQLite database, or it is encrypted. "
            'Name its format in a rule, such as `format = "bytes"`.'
        )
    page = int.from_bytes(header[16:18])
    page, pages = 65_536 if page == 1 else max(page, 512), int.from_bytes(header[28:32])
    count_holds = header[24:28] == header[92:96]
    if output.size % page or (count_holds and output.size < page * pages):
        raise Unreadable(f"it is cut short, at {output.size:,} bytes. {_BYTES_INSTEAD}")


def quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))
