"""Reading CSV into records."""

import csv
import io
import re
from array import array
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from harness.values import MAX_FILE_BYTES, Unreadable

if TYPE_CHECKING:
    from _csv import Reader

LARGE_BYTES = 4_000_000
"""From this size on, NumPy saves more time than it takes to load."""
_BLOCK = 1 << 18
_CR, _LF = b"\xfe", b"\xff"  # Bytes that UTF-8 never has.
_MARK_LINE_ENDS = bytes.maketrans(b"\r\n", _LF * 2)
_MARK_EACH_LINE_END = bytes.maketrans(b"\r\n", _CR + _LF)
_QUOTED = re.compile(r'"[^"]*"')
_FIRST_RECORD = re.compile(rb'[\r\n]*((?:"[^"]*+"|[^\r\n])*+)')
_FIRST_LINE = re.compile(rb"[\r\n]*([^\r\n]*+)")
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n|\r|\n|\Z)")
_SEP_LINE = re.compile(
    rb'("?)sep=([^"\r\n0-9a-z\x80-\xff]|[\xc0-\xff][\x80-\xbf]+)\1(?:[\r\n]|\Z)', re.IGNORECASE
)
_TSV_CELL_WITH_QUOTE = re.compile(
    rb"""(?sx) " (?<![^\t\r\n]")
    (?: (?:[^"]++|"")*+ " (?![^\t\r\n])              # A quoted cell.
      | (?P<plain> [^"\t\r\n]*+ " [^\t\r\n]*+ )      # Text that starts with a quotation.
      | .*                                           # Neither, so the reader must refuse it.
    )"""
)


class Dialect(Struct, frozen=True):
    """How a file writes its rows."""

    delimiter: str
    quoting: bool = True
    empty_rows: bool = False
    """Whether an empty line that has a row after it is a row of one empty cell."""

    def reader(self, lines: Iterable[str]) -> "Reader":
        if not self.quoting:
            return csv.reader(lines, delimiter=self.delimiter, quoting=csv.QUOTE_NONE)
        return csv.reader(lines, delimiter=self.delimiter, strict=True)


def end_of_lines(data: bytes, count: int) -> int:
    """The offset after the first `count` lines."""
    position = 0
    for _, line in zip(range(count), _LINE.finditer(data), strict=False):
        position = line.end()
    return position


def leading_empty_lines(data: bytes) -> int:
    first = _FIRST_LINE.match(data)
    return len(data[: first.start(1)].splitlines()) if first else 0


def sep_line_delimiter(data: bytes) -> str | None:
    """The delimiter that a first line such as `sep=;` declares to Excel."""
    found = _SEP_LINE.match(data)
    return found[2].decode() if found else None


def first_row_text(data: bytes, *, quoting: bool) -> str:
    """Less what is in quotes."""
    first = (_FIRST_RECORD if quoting else _FIRST_LINE).match(data)
    text = first[1].decode() if first else ""
    return _QUOTED.sub("", text) if quoting else text


def likely_delimiter(first_row: str, preferred: str) -> str | None:
    """The candidate that the row has most of."""
    if preferred == "\t" and preferred in first_row:
        return preferred
    best = max(preferred + ",;\t|", key=first_row.count)
    return best if best in first_row else None


def with_quotations_quoted(tsv: bytes) -> bytes:
    """Each cell such as `"Go" she said`, which most writers of TSV leave bare, put in quotes."""

    def quoted(cell: re.Match[bytes]) -> bytes:
        return b'"%b"' % cell[0].replace(b'"', b'""') if cell["plain"] else cell[0]

    return _TSV_CELL_WITH_QUOTE.sub(quoted, tsv)


def read_rows(data: bytes, dialect: Dialect, skipped: int = 0) -> Iterator[list[str]]:
    """Every row, the header too. `skipped` lines stood above `data` in the file."""
    return parse_lines(io.TextIOWrapper(io.BytesIO(data), "utf-8", newline=""), dialect, skipped)


def parse_lines(lines: Iterable[str], dialect: Dialect, skipped: int) -> Iterator[list[str]]:
    csv.field_size_limit(MAX_FILE_BYTES)
    reader = dialect.reader(lines)
    complete = empty = 0
    try:
        for row in reader:
            complete = reader.line_num
            if row:
                if empty:
                    yield from ([""] for _ in range(empty))
                    empty = 0
                yield row
            elif dialect.empty_rows:
                empty += 1
    except csv.Error as error:
        problem = "a quote is never closed" if "end of data" in str(error) else str(error)
        problem = problem.replace("\t", "\\t")
        raise Unreadable(
            f"not CSV in the row that starts at line {complete + skipped + 1}: {problem}. "
            "Correct what wrote it, set its `delimiter`, set `quoting = false` if its quotes are "
            'plain text, or set `format = "text"`.'
        ) from None


def parse_records(records: Iterable[bytes], dialect: Dialect) -> Iterator[list[str]]:
    rows = dialect.reader(map(bytes.decode, records))
    return (row or [""] for row in rows) if dialect.empty_rows else rows


def split_records(data: bytes, dialect: Dialect) -> list[bytes] | None:
    """The raw text of each row, if every quote is where a well-formed file has one."""
    lines = _split_outside_quotes(data, dialect)
    if lines is None:
        return None
    if not dialect.empty_rows:
        return list(filter(None, lines))
    while lines and not lines[-1]:
        lines.pop()
    return lines


def _split_outside_quotes(data: bytes, dialect: Dialect) -> list[bytes] | None:
    if not dialect.delimiter.isascii():
        return None
    if not dialect.quoting or b'"' not in data:
        return data.splitlines()
    quoted_ends = quoted_line_ends(data, dialect.delimiter)
    if quoted_ends is None:
        return None
    if not quoted_ends:
        return data.splitlines()
    # Taking CRLF for two line ends is quicker, and harmless where empty lines are dropped.
    marks = _MARK_EACH_LINE_END if dialect.empty_rows else _MARK_LINE_ENDS
    marked = bytearray(data.translate(marks))
    for offset in quoted_ends:
        marked[offset] = data[offset]
    if _CR in marked:
        marked = marked.replace(_CR + _LF, _LF).replace(_CR, _LF)
    return bytes(marked).split(_LF)


def quoted_line_ends(data: bytes, delimiter: str) -> "array[int] | None":
    """Offsets of the line ends inside quotes. A block at a time stays in the processor's cache."""
    import numpy as np

    raw = np.frombuffer(data, np.uint8)
    allowed = np.zeros(256, bool)
    allowed[list(f'{delimiter}"\r\n'.encode())] = True
    found, open_quote = array("q"), 0
    for start in range(0, len(raw), _BLOCK):
        block = raw[start : start + _BLOCK]
        quotes = np.flatnonzero(block == ord('"')) + start
        # At either end of the file, clipping makes a quote its own neighbour, which is allowed.
        beside = (quotes[open_quote::2] - 1, quotes[1 - open_quote :: 2] + 1)
        if not all(allowed[raw.take(places, mode="clip")].all() for places in beside):
            return None
        ends = np.flatnonzero((block == ord("\n")) | (block == ord("\r"))) + start
        found.extend(ends[np.searchsorted(quotes, ends) % 2 != open_quote].tolist())
        open_quote = (open_quote + len(quotes)) % 2
    return None if open_quote else found
