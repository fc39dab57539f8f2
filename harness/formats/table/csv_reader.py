"""One CSV or TSV file: what stands above its table, how its rows are written, and the rows."""

import codecs
import csv
import io
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from msgspec.structs import replace

from harness.formats.context import Context
from harness.formats.table import csv_records as records
from harness.formats.table.csv_scanning import CsvScan, RegularLayout, regular_layout
from harness.formats.table.reader import Row, Scan, TableReader, in_batches
from harness.model import Output
from harness.values import Unreadable


class CsvReader(TableReader):
    """A CSV file that is held in memory. Its rows are parsed whenever they are asked for."""

    def __init__(self, output: Output, context: Context) -> None:
        self._start(context.as_utf8(output.read()), output, context)

    def _start(self, content: bytes, output: Output, context: Context) -> None:
        skip_rows: int = context.option("skip_rows") or 0
        declared = records.sep_line_delimiter(content)
        self.sep_line = None if skip_rows else declared
        """The delimiter that a `sep=` line declares, unless the rules pass over that line."""
        self._lines_above = 1 if self.sep_line else skip_rows
        start = records.end_of_lines(content, self._lines_above)
        self._above, self._data = content[:start], content[start:]
        self.has_header = context.option("header") is not False
        quoting = context.option("quoting") is not False
        first_row = records.first_row_text(self._data, quoting=quoting)
        if skip_rows and declared and declared not in first_row:
            declared = None
        usual = _usual_delimiter(output.written_as or context.output, context)
        self.stated: str | None = (
            context.option("delimiter") or declared or records.likely_delimiter(first_row, usual)
        )
        """The delimiter, unless nothing shows what it is."""
        self.dialect = records.Dialect(self.stated or usual, quoting)
        self._read()
        self.skipped_all = bool(skip_rows and not self.header and content.strip())

    def _read(self) -> None:
        try:
            self._measure()
        except Unreadable:
            if self.dialect.delimiter != "\t":
                raise
            # Only now, so that a well-formed file does not pay for the search.
            self._data = records.with_quotations_quoted(self._data)
            self._measure()

    def _measure(self) -> None:
        """Finds the header and the number of rows, and that every row can be read."""
        self.dialect = replace(self.dialect, empty_rows=False)
        rows = self._all_rows()
        self.header = next(rows, []) if self.has_header else _numbered_columns(rows)
        self.dialect = replace(self.dialect, empty_rows=len(self.header) == 1)
        self._raw: list[bytes] | None = None
        self.size = self._count_rows()

    def _count_rows(self) -> int:
        if len(self._data) >= records.LARGE_BYTES:
            self._raw = records.split_records(self._data, self.dialect)
        if self._raw is None:
            return sum(1 for _ in self._parsed_rows())
        del self._raw[: self._rows_above()]
        return len(self._raw)

    def _rows_above(self) -> int:
        """How many of the file's rows are the header, and the empty lines before it."""
        if not self.has_header:
            return 0
        return 1 + (records.leading_empty_lines(self._data) if self.dialect.empty_rows else 0)

    def _all_rows(self) -> Iterator[Row]:
        return records.read_rows(self._data, self.dialect, self._lines_above)

    def _parsed_rows(self) -> Iterator[Row]:
        return islice(self._all_rows(), self._rows_above(), None)

    def batches(self, chosen: Sequence[int] | None = None) -> Iterator[list[Row]]:
        yield from in_batches(self._rows(chosen))

    def _rows(self, chosen: Sequence[int] | None) -> Iterator[Row]:
        if self._raw is not None:
            raw = self._raw if chosen is None else map(self._raw.__getitem__, chosen)
            return records.parse_records(raw, self.dialect)
        rows = self._parsed_rows()
        if chosen is None or len(chosen) == self.size:
            return rows
        wanted = set(chosen)
        return (row for number, row in enumerate(rows) if number in wanted)

    def write(self, rows: list[Row]) -> str:
        text, delimiter = io.StringIO(), self.dialect.delimiter
        text.write(self._above.decode())
        written = rows if self.has_header else rows[1:]
        if self.dialect.quoting:
            csv.writer(text, delimiter=delimiter).writerows(written)
        else:
            text.writelines(f"{delimiter.join(row)}\r\n" for row in written)
        return text.getvalue()

    def _as_utf8(self) -> Output | None:
        """The table alone, if it can be had so. DuckDB would drop a second byte-order mark."""
        return None if self._data.startswith(codecs.BOM_UTF8) else Output(self._data)

    @cached_property
    def _layout(self) -> RegularLayout | None:
        if (content := self._as_utf8()) is None:
            return None
        with content.open() as stream:
            return regular_layout(stream, self.dialect, len(self.header))

    def scan(self) -> Scan | None:
        if self._layout is None or (content := self._as_utf8()) is None:
            return None
        self._raw = None  # The engine takes over, and needs the room.
        return CsvScan(content, self.dialect, len(self.header), self._layout, self.has_header)

    def is_same_as(self, other: TableReader) -> bool:
        alike = type(other) is CsvReader and self._data == other._data
        return alike and self._reads_like(other)

    def raw_rows(self, other: TableReader) -> list[bytes] | None:
        return self._raw if self._reads_like(other) else None

    def _reads_like(self, other: TableReader) -> bool:
        alike = isinstance(other, CsvReader) and self.dialect == other.dialect
        return alike and self.header == other.header


def _usual_delimiter(name: str, context: Context) -> str:
    if name.lower().endswith(".tsv"):
        return "\t"
    return ";" if context.option("decimal") == "," else ","


def _numbered_columns(rows: Iterator[Row]) -> Row:
    """As many as the longest row has, since any row may come first."""
    return [str(number + 1) for number in range(max(map(len, rows), default=0))]
