"""The format `spreadsheet`."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

from harness.diff import Found
from harness.formats.context import Context
from harness.formats.cutting import Holds, cut_binary
from harness.formats.spreadsheet.cells import as_shown
from harness.formats.spreadsheet.reader import SheetReader
from harness.formats.table.csv_format import Csv
from harness.formats.table_set.document import TableSet
from harness.formats.table_set.format import TableSetFormat
from harness.model import Output
from harness.rules import Looser, Option, PlaceKind


class Spreadsheet(TableSetFormat):
    options = (
        *TableSetFormat.options,
        *(option for option in Csv.options if option.name == "header"),
        Option("formulas", Literal["text", "results"], Looser.WHEN_SET, places=("whole",)),
    )
    noun = "sheet"
    max_bytes = 512 << 20

    def read_tables(self, output: Output, context: Context) -> TableSet:
        from harness.formats.spreadsheet.opening import read_workbook

        book = read_workbook(output)
        return TableSet(
            {sheet.name: partial(SheetReader, sheet) for sheet in book.sheets},
            context,
            ordered=True,
            traits={"defined names": book.names, "macros": book.macros},
        )

    def find(self, document: TableSet, kind: PlaceKind, place: str) -> Iterator[Found]:
        for found in super().find(document, kind, place):
            yield found._replace(value=as_shown(found.value)) if kind == "column" else found

    def shrink(self, text: str, holds: Holds[str]) -> str:
        from harness.formats.spreadsheet.shrinking import with_fewer_rows

        return cut_binary(text, holds, with_fewer_rows)
