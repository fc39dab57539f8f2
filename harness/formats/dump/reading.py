"""Reading a dump, one table at a time."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import msgspec

from harness.formats.dump.writing import VERSION
from harness.formats.table.kinds import ColumnKind, KindName
from harness.formats.table.reader import Row, TableReader, in_batches
from harness.model import Output
from harness.values import Unreadable, parse_json


class _Start(msgspec.Struct):
    version: int
    engine: str


class _Heading(msgspec.Struct):
    table: str
    key: tuple[str, ...]
    columns: dict[str, KindName]


class _End(msgspec.Struct):
    written: dict[str, list[str]]


class DumpReader(TableReader):
    """The `size` lines that begin at the offset `start`."""

    def __init__(self, output: Output, heading: _Heading, start: int, size: int) -> None:
        self._output, self._start, self.size = output, start, size
        self.header, self.default_key = list(heading.columns), heading.key
        self.kinds = [ColumnKind(name) for name in heading.columns.values()]

    def batches(self, chosen: Sequence[int] | None = None) -> Iterator[list[Row]]:
        batches: Iterator[list[Any]] = in_batches(self._lines(), chosen)
        return (parse_json(f"[{b','.join(lines).decode()}]") for lines in batches)

    def raw_rows(self, other: TableReader) -> list[bytes] | None:
        is_alike = isinstance(other, DumpReader) and self._layout == other._layout
        return list(self._lines()) if is_alike else None

    def is_same_as(self, other: TableReader) -> bool:
        if not isinstance(other, DumpReader) or self._layout != other._layout:
            return False
        return self.size == other.size and all(map(bytes.__eq__, self._lines(), other._lines()))

    @property
    def _layout(self) -> tuple[object, ...]:
        return self.header, self.kinds

    def _lines(self) -> Iterator[Any]:
        with self._output.open() as stream:
            stream.seek(self._start)
            yield from islice(stream, self.size)


class Dump:
    """Raises `Unreadable` for anything that `write_dump` did not give."""

    def __init__(self, output: Output) -> None:
        try:
            (start, _, stray), *tables, (end, _, after) = _sections(output)
            first, last = msgspec.convert(start, _Start), msgspec.convert(end, _End)
            if first.version != VERSION or stray or after:
                raise ValueError("another version")
            headings = [(msgspec.convert(fields, _Heading), rows) for fields, *rows in tables]
        except (ValueError, msgspec.ValidationError):
            raise Unreadable(
                "it is not a whole dump of a database by this version of the harness. "
                "If it is a snapshot, freeze it again."
            ) from None
        self.engine = first.engine
        self.written = last.written
        """By table, the columns that are not as they were seeded."""
        self.readers = {head.table: DumpReader(output, head, *rows) for head, rows in headings}


def _sections(output: Output) -> list[list[Any]]:
    """Each line that is no row, with the offset and the number of the rows after it."""
    sections: list[list[Any]] = []
    with output.open() as stream:
        for line in stream:
            if sections and line.startswith(b"["):
                sections[-1][2] += 1
            else:
                sections.append([json.loads(line), stream.tell(), 0])
    return sections
