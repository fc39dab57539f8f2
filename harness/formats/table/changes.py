"""Changes to a CSV table."""

import csv
import io
from collections.abc import Callable, Iterator
from random import Random

from harness.formats.changes import Change, Edits, in_list, in_number, some, with_item
from harness.formats.data_changes import in_value
from harness.formats.table.layout import ROW, Table
from harness.rules import Place

Rows = list[list[str]]


def in_table(table: Table, random: Random) -> Edits[str]:
    policy, body = table.rules.policy, list(table.rows())

    def write(rows: Rows) -> str:
        text = io.StringIO()
        text.write("title\n" * (policy.skip_rows or 0))
        csv.writer(text, delimiter=table.delimiter).writerows(rows)
        return text.getvalue()

    def without(position: int) -> Callable[[], str]:
        return lambda: write([r[:position] + r[position + 1 :] for r in (table.header, *body)])

    def changes() -> Iterator[Change[str]]:
        for name, position in table.columns.items():
            yield Change("column dropped", table.places[name].pattern, without(position))
        for change in _in_rows(table, body, random):
            yield change.then(lambda rows: write([table.header, *rows]))

    return write([table.header, *body]), changes()


def _in_rows(table: Table, rows: Rows, random: Random) -> Iterator[Change[Rows]]:
    yield from in_list(rows, ROW, "row", random, ordered=bool(table.rules.policy.ordered))
    for index in some(len(rows), random):
        for position, (place, cell) in enumerate(
            zip(table.places.values(), rows[index], strict=False)
        ):
            for change in _in_cell(cell, place, random):
                yield change.then(with_item(rows[index], position)).then(with_item(rows, index))


def _in_cell(cell: str, place: Place, random: Random) -> Iterator[Change[str]]:
    point = place.policy.decimal or "."
    numbers = list(in_number(cell.replace(point, "."), place.pattern, place.tolerance))
    if numbers:
        yield from (change.then(lambda text: text.replace(".", point)) for change in numbers)
    elif cell or place.policy.compare != "json":
        yield from in_value(cell, place, random)
