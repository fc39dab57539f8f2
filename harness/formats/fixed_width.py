"""Fixed-width records: a line for each row, cut into fields by `widths`."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Annotated

from msgspec import Meta

from harness.errors import ConfigError
from harness.formats.context import Context
from harness.formats.table.drafts import (
    read_lone_draft,
    written_alone,
)
from harness.formats.table.format import TableFormat
from harness.formats.table.layout import AnyTable, Table
from harness.formats.table.reader import Row, TableReader, in_batches
from harness.model import Output
from harness.rules import Option
from harness.values import read_number

REST = "(rest)"
"""The column of whatever stands past the last field."""
WIDTHS = Option(
    "widths",
    dict[str, Annotated[int, Meta(ge=1)]],
    needs_reason=False,
    cleared_by_exact=False,
    places=("whole",),
    order_counts=True,
)


class FixedReader(TableReader):
    """A field is its characters, padding and all. Empty lines are no records."""

    def __init__(self, output: Output, context: Context) -> None:
        widths = _widths(context)
        self.header = [*widths, REST]
        self._fields = [slice(*ends) for ends in pairwise([0, *accumulate(widths.values()), None])]
        lines = context.decode(output.read()).replace("\r\n", "\n").split("\n")
        self._lines = [line for line in lines[context.option("skip_rows") or 0 :] if line]
        self.size = len(self._lines)
        self.skipped_all = any(lines) and not self._lines
        self._decimal = context.rules.policy.decimal_sign
        self.numeric: list[int] = []
        """The positions of the fields that are read as numbers, whose padding does not count."""

    def batches(self, chosen: Sequence[int] | None = None) -> Iterator[list[Row]]:
        lines = self._lines if chosen is None else map(self._lines.__getitem__, chosen)
        return in_batches(map(self._row, lines))

    def _row(self, line: str) -> Row:
        row = [line[field] for field in self._fields]
        for position in self.numeric:
            if read_number(bare := row[position].strip(" "), self._decimal):
                row[position] = bare
        return row

    def write(self, rows: list[Row]) -> bytes:
        return written_alone(self, rows)

    def is_same_as(self, other: TableReader) -> bool:
        return isinstance(other, FixedReader) and self._lines == other._lines

    def raw_rows(self, other: TableReader) -> list[str] | None:
        return self._lines if isinstance(other, FixedReader) else None


class FixedWidth(TableFormat):
    options = (*TableFormat.options, WIDTHS)
    max_bytes = 512 << 20

    def read(self, output: Output, context: Context) -> AnyTable:
        if draft := read_lone_draft(output):
            return Table(draft, context)
        table = Table(reader := FixedReader(output, context), context)
        reader.numeric = [at for name, at in table.columns.items() if table.places[name].tolerance]
        return table

    def has_content(self, document: AnyTable) -> bool:
        """The names of the columns come from a rule, so they are no content."""
        if document.reader.skipped_all or document.compared != [REST]:
            return bool(document.compared) and not document.reader.skipped_all
        return any(document.cells(REST))


def _widths(context: Context) -> dict[str, int]:
    widths: dict[str, int] | None = context.option("widths")
    if widths is None:
        origin = context.rules.policy.origin("format") or "--format"
        raise ConfigError(
            f"{origin}: the format `fixed` needs the widths of the fields of {context.output}. "
            "Add them to a rule, such as `widths = { id = 6, name = 20 }`."
        )
    return widths
