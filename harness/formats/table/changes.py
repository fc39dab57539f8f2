"""Changes to a table."""

from collections.abc import Callable, Iterator
from random import Random

from harness.formats.changes import Change, Edits, in_list, in_number, some, with_item
from harness.formats.data_changes import in_value
from harness.formats.table.layout import ROW, AnyTable
from harness.formats.table.reader import Row
from harness.rules import Place

Rows = list[Row]


def in_table(table: AnyTable, random: Random) -> Edits[Rows]:
    rows = [table.header, *table.rows()]

    def without(position: int) -> Callable[[], Rows]:
        return lambda: [row[:position] + row[position + 1 :] for row in rows]

    def changes() -> Iterator[Change[Rows]]:
        for name, position in table.columns.items():
            yield Change("column dropped", table.places[name].pattern, without(position))
        for change in _in_rows(table, rows[1:], random):
            yield change.then(lambda body: [table.header, *body])

    return rows, changes()


def _in_rows(table: AnyTable, rows: Rows, random: Random) -> Iterator[Change[Rows]]:
    yield from in_list(rows, ROW, "row", random, ordered=table.ordered)
    for index in some(len(rows), random):
        for position, (place, cell) in enumerate(
            zip(table.places.values(), rows[index], strict=False)
        ):
            for change in (in_value if table.kinds else _in_cell)(cell, place, random):
                yield change.then(with_item(rows[index], position)).then(with_item(rows, index))


def _in_cell(cell: str, place: Place, random: Random) -> Iterator[Change[str]]:
    point = place.policy.decimal_sign
    numbers = list(in_number(cell.replace(point, "."), place.pattern, place.tolerance))
    if numbers:
        yield from (change.then(lambda text: text.replace(".", point)) for change in numbers)
    elif cell or place.policy.compare != "json":
        yield from in_value(cell, place, random)
