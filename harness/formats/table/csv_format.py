"""CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from harness.diff import Unknown
from harness.formats.context import Context
from harness.formats.cutting import Holds, cut_parts
from harness.formats.table import csv_records as records
from harness.formats.table.format import TableFormat
from harness.formats.table.layout import Table
from harness.formats.table.reader import Row, TableReader
from harness.model import Kind, Output
from harness.values import Value, canonical

DELIMITER = "(delimiter)"
_BATCH_ROWS = 256
_ROW_TEXT = re.compile(r'(?:"[^"]*"|[^\n])*+\n|.+', re.DOTALL)


class CsvReader(TableReader):
    def __init__(self, output: Output, context: Context) -> None:
        content = output.read()
        self._skipped: int = context.option("skip_rows") or 0
        self._data = records.skip_lines(context.as_utf8(content), self._skipped)
        usual = ";" if context.option("decimal") == "," else ","
        usual = "\t" if context.output.lower().endswith(".tsv") else usual
        self.stated = context.option("delimiter") or records.header_delimiter(self._data, usual)
        """The delimiter, unless nothing shows what it is."""
        self.delimiter: str = self.stated or usual
        rows = records.read_rows(self._data, self.delimiter, self._skipped)
        self.header = next(rows, [])
        self.skipped_all = bool(self._skipped and not self.header and content.strip())
        large = len(self._data) >= records.LARGE_BYTES
        raw = records.split_records(self._data, self.delimiter) if large else None
        self._raw = raw and raw[1:]
        self.size = sum(1 for _ in rows) if self._raw is None else len(self._raw)

    def batches(self, chosen: Sequence[int] | None = None) -> Iterator[list[Row]]:
        rows = self._rows(chosen)
        while batch := list(islice(rows, _BATCH_ROWS)):
            yield batch

    def _rows(self, chosen: Sequence[int] | None) -> Iterator[Row]:
        if self._raw is not None:
            raw = self._raw if chosen is None else map(self._raw.__getitem__, chosen)
            return records.parse_records(raw, self.delimiter)
        rows = islice(records.read_rows(self._data, self.delimiter), 1, None)
        if chosen is None or len(chosen) == self.size:
            return rows
        wanted = set(chosen)
        return (row for number, row in enumerate(rows) if number in wanted)

    def write(self, rows: list[Row]) -> str:
        text = io.StringIO()
        text.write("title\n" * self._skipped)
        csv.writer(text, delimiter=self.delimiter).writerows(rows)
        return text.getvalue()

    def is_same_as(self, other: TableReader) -> bool:
        return isinstance(other, CsvReader) and self._data == other._data

    def raw_rows(self, other: TableReader) -> list[bytes] | None:
        alike = isinstance(other, CsvReader) and self.delimiter == other.delimiter
        return self._raw if alike and self.header == other.header else None


CsvTable = Table[CsvReader]


class Csv(TableFormat):
    suffixes = (".csv", ".tsv")

    def read(self, output: Output, context: Context) -> CsvTable:
        return Table(CsvReader(output, context), context)

    def compare(self, legacy: CsvTable, rewrite: CsvTable, context: Context) -> None:
        stated = legacy.reader.stated, rewrite.reader.stated
        if all(stated) and stated[0] != stated[1]:
            told = *stated, "delimiter changed", context.rules.policy
            context.collector.add(DELIMITER, DELIMITER, Kind.CHANGED, *told)
        super().compare(legacy, rewrite, context)

    def value_at(self, document: CsvTable, path: str) -> Value | Unknown:
        return document.reader.delimiter if path == DELIMITER else super().value_at(document, path)

    def canonical_form(self, document: CsvTable) -> str:
        layout = canonical([document.reader.delimiter, document.compared])
        return layout + document.as_data().canonical_form()

    def shrink(self, text: str, holds: Holds[str]) -> str:
        rows = _ROW_TEXT.findall(text)
        header = "".join(rows[:1])
        return header + cut_parts(rows[1:], lambda kept: holds(header + kept))
