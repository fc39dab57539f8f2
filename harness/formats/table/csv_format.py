"""CSV and TSV."""

import re
from functools import partial

from harness.diff import Unknown, kind_between
from harness.formats.context import Context
from harness.formats.cutting import Holds, cut_parts
from harness.formats.table import limits
from harness.formats.table.csv_reader import CsvReader
from harness.formats.table.csv_records import sep_line_delimiter
from harness.formats.table.csv_stream import StreamedCsvReader
from harness.formats.table.drafts import read_lone_draft
from harness.formats.table.format import ANY_SIZE, TableFormat
from harness.formats.table.layout import AnyTable, Table
from harness.model import Kind, Output
from harness.rules import Option
from harness.values import ABSENT, Unreadable, Value, canonical, read_number

DELIMITER = "(delimiter)"
SEP_LINE = "(sep= line)"
_MENDED_BYTES = 512 << 20
"""Up to this size a faulty file is read whole, which takes bare quotes in a TSV for text."""
_QUOTED_CELL = r'(?<![^,;\t|\n\ufeff])"(?:[^"]|"")*+"(?![^,;\t|\r\n])'
_ROW_TEXT = re.compile(rf"(?:{_QUOTED_CELL}|[^\n])*+\n|.+", re.DOTALL)

_on_by_default = partial(
    Option,
    type=bool,
    neutral=(True,),
    needs_reason=False,
    cleared_by_exact=False,
    places=("whole",),
)


class Csv(TableFormat):
    suffixes = (".csv", ".tsv")
    options = (*TableFormat.options, _on_by_default("header"), _on_by_default("quoting"))
    max_bytes = ANY_SIZE

    def read(self, output: Output, context: Context) -> AnyTable:
        draft = read_lone_draft(
            output
        )  # For `audit`, of a typed table that is paired with this name.
        return Table(draft or _reader(output, context), context)

    def compare(self, legacy: AnyTable, rewrite: AnyTable, context: Context) -> None:
        if isinstance(legacy.reader, CsvReader) and isinstance(rewrite.reader, CsvReader):
            _compare_delimiters(legacy.reader, rewrite.reader, context)
        super().compare(legacy, rewrite, context)

    def value_at(self, document: AnyTable, path: str) -> Value | Unknown:
        if isinstance(reader := document.reader, CsvReader) and path in (DELIMITER, SEP_LINE):
            return reader.dialect.delimiter if path == DELIMITER else _sep_line(reader)
        return super().value_at(document, path)

    def canonical_form(self, document: AnyTable) -> str:
        if not isinstance(reader := document.reader, CsvReader):
            return super().canonical_form(document)
        sep_line = [_sep_line(reader)] if reader.sep_line else []
        layout = canonical([reader.dialect.delimiter, document.compared, *sep_line])
        return layout + super().canonical_form(document)

    def shrink(self, text: str, holds: Holds[str]) -> str:
        rows = _ROW_TEXT.findall(text)
        start = _rows_to_keep(rows)
        head = "".join(rows[:start])
        return head + cut_parts(rows[start:], lambda kept: holds(head + kept))


def _reader(output: Output, context: Context) -> CsvReader:
    if output.size > limits.HELD_CSV_BYTES:
        try:
            return StreamedCsvReader(output, context)
        except Unreadable:
            if output.size > _MENDED_BYTES:
                raise
    return CsvReader(output, context)


def _compare_delimiters(legacy: CsvReader, rewrite: CsvReader, context: Context) -> None:
    add, policy = context.collector.add, context.rules.policy
    stated = legacy.stated, rewrite.stated
    changed = all(stated) and stated[0] != stated[1]
    if changed:
        add(DELIMITER, DELIMITER, Kind.CHANGED, *stated, "delimiter changed", policy)
    a, b = _sep_line(legacy), _sep_line(rewrite)
    kind = kind_between(a, b)
    if a != b and not (changed and kind is Kind.CHANGED):
        add(SEP_LINE, SEP_LINE, kind, a, b, f"Excel's sep= line {kind}", policy)


def _sep_line(reader: CsvReader) -> Value:
    return f"sep={reader.sep_line}" if reader.sep_line else ABSENT


def _rows_to_keep(rows: list[str]) -> int:
    """Of an input: its `sep=` line and header. No rule describes an input, so a first row that
    holds a number is taken for data."""
    first = "".join(rows[:1]).removeprefix("\ufeff")
    above = 1 if sep_line_delimiter(first.encode(errors="replace")) else 0
    cells = re.split(r"[,;\t|\r\n]", "".join(rows[above : above + 1]))
    return above if any(map(read_number, cells)) else above + 1
