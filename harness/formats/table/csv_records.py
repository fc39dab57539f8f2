"""Reading CSV into records."""

import csv
import io
import re
from array import array
from collections.abc import Iterable, Iterator

from harness.values import MAX_FILE_BYTES, Unreadable

LARGE_BYTES = 4_000_000
"""From this size on, NumPy saves more time than it takes to load."""
_BLOCK = 1 << 18
_MARK = b"\xff"  # A byte that UTF-8 never has.
_MARK_LINE_ENDS = bytes.maketrans(b"\r\n", _MARK * 2)
_QUOTED = re.compile(r'"[^"]*"')
_FIRST_RECORD = re.compile(rb'[\r\n]*((?:"[^"]*+"|[^\r\n])*+)')
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n|\r|\n|\Z)")


def skip_lines(data: bytes, count: int) -> bytes:
    position = 0
    for _, line in zip(range(count), _LINE.finditer(data), strict=False):
        position = line.end()
    return data[position:]


def header_delimiter(data: bytes, preferred: str) -> str | None:
    """The candidate that the header has most of, outside quotes."""
    first = _FIRST_RECORD.match(data)
    header = _QUOTED.sub("", first[1].decode() if first else "")
    if preferred == "\t" and preferred in header:
        return preferred
    best = max(preferred + ",;\t|", key=header.count)
    return best if best in header else None


def read_rows(data: bytes, delimiter: str, skipped: int = 0) -> Iterator[list[str]]:
    """Every row that is not a blank line."""
    csv.field_size_limit(MAX_FILE_BYTES)
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    complete = 0
    try:
        for row in reader:
            complete = reader.line_num
            if row:
                yield row
    except csv.Error as error:
        problem = "a quote is never closed" if "end of data" in str(error) else str(error)
        raise Unreadable(
            f"not CSV in the row that starts at line {complete + skipped + 1}: {problem}. "
            'Correct what wrote it, set its `delimiter`, or set `format = "text"`.'
        ) from None


def parse_records(records: Iterable[bytes], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(map(bytes.decode, records), delimiter=delimiter, strict=True)


def split_records(data: bytes, delimiter: str) -> list[bytes] | None:
    """The raw text of each row, if every quote is where a well-formed file has one."""
    if not delimiter.isascii():
        return None
    if b'"' not in data:
        return list(filter(None, data.splitlines()))
    quoted_ends = _quoted_line_ends(data, delimiter)
    if quoted_ends is None:
        return None
    if not quoted_ends:
        return list(filter(None, data.splitlines()))
    marked = bytearray(data.translate(_MARK_LINE_ENDS))
    for offset in quoted_ends:
        marked[offset] = data[offset]
    return list(filter(None, bytes(marked).split(_MARK)))


def _quoted_line_ends(data: bytes, delimiter: str) -> "array[int] | None":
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
