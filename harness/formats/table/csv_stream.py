"""A CSV file that is too large to hold, and is read from the disk each time."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice

from harness.formats.context import Context
from harness.formats.table import csv_records as records
from harness.formats.table.csv_reader import CsvReader
from harness.formats.table.reader import Row, TableReader
from harness.model import Output
from harness.values import Unreadable

_HEAD_CHARACTERS = 1 << 22


class StreamedCsvReader(CsvReader):
    """Its `_data` is only the start of the table, which shows the dialect."""

    def __init__(self, output: Output, context: Context) -> None:
        self._output = output
        self._encoding = context.rules.encoding(context.side) or "utf-8"
        with self._text() as text:
            head = text.read(_HEAD_CHARACTERS).removeprefix("\ufeff")
        self._start(head.encode(), output, context)

    @contextmanager
    def _text(self) -> Iterator[io.TextIOWrapper]:
        try:
            with (
                self._output.open() as stream,
                io.TextIOWrapper(stream, self._encoding, newline="") as text,
            ):
                yield text
        except (LookupError, UnicodeError):
            raise Unreadable(
                f"it is not {self._encoding}. Name its encoding in a rule, "
                'such as `encoding = "cp1252"`.'
            ) from None

    def _all_rows(self) -> Iterator[Row]:
        with self._text() as text:
            lines = chain([text.readline().removeprefix("\ufeff")], text)
            below = islice(lines, self._lines_above, None)
            yield from records.parse_lines(below, self.dialect, self._lines_above)

    def _read(self) -> None:
        self._measure()

    def _count_rows(self) -> int:
        if self._layout is None:
            return sum(1 for _ in self._parsed_rows())
        return self._layout.records - self.has_header

    def _as_utf8(self) -> Output | None:
        is_plain = self._encoding.lower() == "utf-8" and not self._lines_above
        return self._output if is_plain else None

    def is_same_as(self, other: TableReader) -> bool:
        if not (isinstance(other, StreamedCsvReader) and self._reads_like(other)):
            return False
        return self._encoding == other._encoding and self._output == other._output
