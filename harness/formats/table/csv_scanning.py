"""How a CSV file enters the engine, if it is so regular that no two parsers could disagree."""

import codecs
from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from harness.formats.table import forms
from harness.formats.table.csv_records import Dialect, quoted_line_ends
from harness.formats.table.forms import Form
from harness.formats.table.reader import Scan
from harness.model import Output

if TYPE_CHECKING:
    from harness.formats.table.database import DuckDatabase

_BLOCK_BYTES = 1 << 20
_MOST_LINES_IN_A_CELL = 10_000


class RegularLayout(NamedTuple):
    """What is known of a file in which every row is full and ends alike."""

    records: int
    """The header is one of them."""
    line_end: bytes


class CsvScan(Scan):
    def __init__(
        self, content: Output, dialect: Dialect, width: int, layout: RegularLayout, has_header: bool
    ) -> None:
        self._content, self._dialect, self._layout = content, dialect, layout
        self._has_header = has_header
        self.forms = [forms.TEXT] * width

    def select(self, database: "DuckDatabase", wanted: dict[int, Form]) -> str:
        quote = '"' if self._dialect.quoting else ""
        options = {
            "delim": self._dialect.delimiter.replace("'", "''"),
            "quote": quote,
            "escape": quote,
            "comment": "",
            "new_line": self._layout.line_end.decode().encode("unicode_escape").decode(),
            "compression": "none",
        }
        settings = "".join(f", {name} = '{value}'" for name, value in options.items())
        columns = ", ".join(f"f{n}: 'VARCHAR'" for n in range(len(self.forms)))
        values = ", ".join(f"coalesce(f{n}, '') AS c{n}" for n in wanted) or "0"
        table = database.new_name()
        [stored] = database.one(
            f"CREATE TABLE {table} AS SELECT {values} FROM read_csv("
            f"{database.file(self._content)}, auto_detect = false, hive_partitioning = false, "
            f"header = {self._has_header}, columns = {{{columns}}}{settings})"
        )
        if stored != self._layout.records - self._has_header:
            database.run("SELECT error('it finds another number of rows')")
        return f"SELECT rowid AS pos, * FROM {table}"


def regular_layout(stream: BinaryIO, dialect: Dialect, width: int) -> RegularLayout | None:
    """If it is UTF-8 in which every row is full, ends alike, and has its quotes in their places."""
    if width < 2 or not dialect.delimiter.isascii() or dialect.delimiter in ' \\"':
        return None
    records, line_end = 0, b""
    for block in _whole_records(stream, dialect):
        block = block if line_end else block.removeprefix(codecs.BOM_UTF8)
        marks = _marks_outside_quotes(block, dialect)
        if marks is None:
            return None
        line_end = line_end or (b"\r\n" if marks[width - 1 : width] == b"\r" else b"\n")
        if not block.endswith(b"\n"):
            marks += line_end
        row = dialect.delimiter.encode() * (width - 1) + line_end
        if marks != row * (len(marks) // len(row)):
            return None
        records += len(marks) // len(row)
    return RegularLayout(records, line_end)


def _whole_records(stream: BinaryIO, dialect: Dialect) -> Iterator[bytes]:
    """Blocks that end outside quotes. Empty lines at the end of the file are left out."""
    while block := stream.read(_BLOCK_BYTES) + stream.readline(_BLOCK_BYTES):
        lines, is_open = [block], dialect.quoting and block.count(b'"') % 2
        while is_open and lines[-1] and len(lines) < _MOST_LINES_IN_A_CELL:
            lines.append(stream.readline(_BLOCK_BYTES))
            is_open ^= lines[-1].count(b'"') % 2
        block, position = b"".join(lines), stream.tell()
        if not stream.read(1):
            block = block.rstrip(b"\r\n")
        elif not block.endswith(b"\n"):
            block = b"\0"  # A line so long is not regular.
        stream.seek(position)
        if block:
            yield block


def _marks_outside_quotes(block: bytes, dialect: Dialect) -> bytes | None:
    """The delimiters and line ends, unless something in the block is not regular."""
    import numpy as np

    if b"\0" in block or (b"\r" in block and block.count(b"\r") != block.count(b"\r\n")):
        return None
    try:
        block.isascii() or block.decode()
    except UnicodeDecodeError:
        return None
    quoted = dialect.quoting and b'"' in block
    if quoted and quoted_line_ends(block, dialect.delimiter) is None:
        return None
    kept = f"{dialect.delimiter}\r\n".encode() + (b'"' if quoted else b"")
    marks = np.frombuffer(block.translate(None, bytes(set(range(256)) - set(kept))), np.uint8)
    quotes = marks == ord('"')
    return bytes(marks[~(np.logical_xor.accumulate(quotes) | quotes)].tobytes())
