"""Typed tables from a reader that only gives batches, as a sheet's or a database's does."""

import datetime as dt
from decimal import Decimal

from harness.formats import Context
from harness.formats.table import cells, kinds
from harness.formats.table.csv_format import Csv
from harness.formats.table.format import TableFormat
from harness.formats.table.layout import Table
from harness.formats.table.reader import TableReader, in_batches
from tests.support.comparing import book


class Columns(TableReader):
    def __init__(self, columns, mixed=False, **traits):
        self.header = list(columns)
        spell = cells.mixed if mixed else lambda value: cells.typed(value)[1]
        self._rows = [list(map(spell, row)) for row in zip(*columns.values(), strict=True)]
        self.size = len(self._rows)
        self.kinds = [kinds.MIXED if mixed else cells.typed(c[0])[0] for c in columns.values()]
        vars(self).update(traits)

    def batches(self, chosen=None):
        return in_batches(self._rows, chosen)


def messages(legacy, rewrite, *rules):
    context = Context(book(*rules).for_output("t.csv"))
    TableFormat.compare(Csv(), Table(legacy, context), Table(rewrite, context), context)
    return [(found.path, found.message) for found in context.collector.differences]


def test_cells_of_a_mixed_column_keep_their_own_types():
    values = [1, 1.0, "1", True, None, "", dt.date(2024, 3, 1), "2024-03-01", b"\x01", "0x01"]
    for a in values:
        for b in values:
            differences = messages(Columns({"v": [a]}, True), Columns({"v": [b]}, True))
            assert bool(differences) == (a is not b), (a, b)
    assert messages(Columns({"v": ["1"]}, True), Columns({"v": [1]}))
    assert messages(Columns({"v": ["2024-03-01"]}, True), Columns({"v": [values[6]]}))
    assert not messages(Columns({"v": [values[6]]}, True), Columns({"v": [values[6]]}))


def test_a_reader_may_give_a_key_or_an_order_that_rules_override():
    a, b = {"id": [1, 2], "x": [3, 4], "y": [5, 6]}, {"id": [2, 1], "x": [4, 7], "y": [6, 8]}
    assert [path for path, _ in messages(Columns(a, default_key=("id",)), Columns(b))] == [
        "$[id=1].x",
        "$[id=1].y",
    ]
    swapped = Columns({name: column[::-1] for name, column in a.items()})
    assert messages(Columns(a, ordered=True), swapped)
    assert not messages(Columns(a, ordered=True), swapped, {"key": ["id"]})
    assert not messages(Columns(a, ordered=True), swapped, {"ordered": False})


def test_across_engines_values_count_and_kinds_do_not():
    loose = {"n": [5.0], "day": ["2024-03-01"], "ok": [1]}
    typed = {"n": [Decimal("5.00")], "day": [dt.date(2024, 3, 1)], "ok": [True]}
    assert len(messages(Columns(loose), Columns(typed))) == 3
    for mixed in (False, True):
        assert not messages(Columns(loose, mixed), Columns(typed, kinds_count=False))
        for change in ({"n": [5.5]}, {"day": ["2024-03-02"]}, {"ok": [2]}):
            assert messages(Columns(loose | change, mixed), Columns(typed, kinds_count=False))
