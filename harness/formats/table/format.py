"""Any table: an exact header, and rows that are compared as an array of objects."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import Any

from harness.diff import (
    UNKNOWN,
    WHOLE,
    Found,
    Unknown,
    find_values,
    spell,
    value_at_path,
)
from harness.errors import ConfigError
from harness.formats.base import Format, UntypedText
from harness.formats.changes import Edits
from harness.formats.context import Context
from harness.formats.registry import format_of
from harness.formats.table import limits
from harness.formats.table.changes import in_table
from harness.formats.table.columns import HEADER, compare_columns
from harness.formats.table.layout import ROW, AnyTable
from harness.formats.table.retyping import in_shared_kinds, shared_places
from harness.formats.table.rows import RowWalker
from harness.model import Difference, Output
from harness.rules import (
    Key,
    Looser,
    Option,
    PlaceKind,
    Rule,
    Scope,
    contains,
    in_scope,
    key_step,
    parse_path,
)
from harness.values import ABSENT, Value, canonical

ANY_SIZE = 1 << 62
"""The `max_bytes` of a format whose reader never holds a whole file."""
ORDERED_COLUMNS = Option(
    "ordered_columns", bool, Looser.WHEN_SET, neutral=(True,), places=("whole",)
)


class TableFormat(Format[AnyTable]):
    """All of a table format but `read`, which gives a `Table` over the format's own reader."""

    places: tuple[PlaceKind, ...] = ("column",)
    """A format whose cells can be nested has `path` as well."""
    options: tuple[Option, ...] = (ORDERED_COLUMNS,)

    def reader_of(self, output: Output) -> Format[Any]:
        own = format_of(output.written_as) if output.written_as else self
        return own if isinstance(own, TableFormat) else self

    def compare(self, legacy: AnyTable, rewrite: AnyTable, context: Context) -> None:
        legacy, rewrite = in_shared_kinds(legacy, rewrite)
        walker = RowWalker(legacy, rewrite, shared_places(legacy, rewrite), context.collector)
        compare_columns(walker)
        _compare_rows(walker)
        context.collector.tables.append(walker.summary())

    def places_under(self, rules: list[Rule]) -> tuple[PlaceKind, ...]:
        json_in_cells = any(rule.column and rule.compare == "json" for rule in rules)
        return ("column", "path") if json_in_cells else self.places

    def find(self, document: AnyTable, kind: PlaceKind, place: str) -> Iterator[Found]:
        if kind == "path":
            yield from find_values(document.as_data(), place)
        elif kind == "column":
            for name in (name for name in document.columns if in_scope(name, (place,))):
                yield from _cells(document, name)
        else:
            yield Found(WHOLE, WHOLE, list(document.rows()))

    def has_place(self, document: AnyTable, kind: PlaceKind, place: str) -> bool:
        if kind == "column":
            return any(in_scope(name, (place,)) for name in document.columns)
        return super().has_place(document, kind, place)

    def names(self, document: AnyTable) -> Iterator[tuple[PlaceKind, str]]:
        return (("column", name) for name in document.columns)

    def value_at(self, document: AnyTable, path: str) -> Value | Unknown:
        if path in (HEADER, ROW):
            return document.compared if path == HEADER else UNKNOWN
        data = document.as_data()
        value = value_at_path(data.value, data.place, path)
        if value is ABSENT and document.exact_keys:
            data = document.as_data(document.numeric_keys)
            return value_at_path(data.value, data.place, path)
        return value

    def canonical_form(self, document: AnyTable) -> str:
        """A key stays the number that stored pins have a digest of, wherever that loses nothing."""

        def plain_numbers(row: dict[str, Value]) -> dict[str, Value]:
            numbers = document.numeric_keys(row).items()
            return {key: n for key, n in numbers if canonical(n) == row[key].replace(",", ".")}

        rows = document.as_data(plain_numbers).canonical_form()
        if not document.kinds:
            return rows
        return canonical([[name, str(document.kinds[name])] for name in document.compared]) + rows

    def place_of(self, found: Difference, asked: str) -> tuple[PlaceKind, str] | None:
        steps = parse_path(found.path).steps if found.pattern.startswith("$") else ()
        column = next((step.name for step in steps if isinstance(step, Key)), None)
        if column is None:
            return None
        require_whole_column(asked, column)
        return "column", column

    def holds_hard(self, document: AnyTable) -> bool:
        return any(place.policy.hard for place in document.places.values())

    def has_content(self, document: AnyTable) -> bool:
        dropped = document.header or document.reader.skipped_all or document.rules.policy.ignored
        return bool(document.compared) or not dropped

    def changes(self, document: AnyTable, random: Random) -> Edits[Any] | None:
        rows, changes = in_table(document, random)
        if (written := document.reader.write(rows)) is None:
            return None
        return written, (change.then(document.reader.write) for change in changes)


def _compare_rows(walker: RowWalker) -> None:
    if not walker.needs_every_row:
        if walker.legacy.reader.is_same_as(walker.rewrite.reader):
            return
        if _is_for_engine(walker):
            from harness.formats.table.engine.comparing import compare_in_engine

            if compare_in_engine(walker):
                return
    walker.compare_rows()


def _is_for_engine(walker: RowWalker) -> bool:
    cells = sum(table.cell_count for table in walker.tables)
    if cells >= limits.SCANNED_CELLS and (unlike := walker.unlike_as_written):
        cells = sum(map(len, unlike)) * len(walker.legacy.header)
    if cells < limits.SCANNED_CELLS or not walker.columns:
        return False
    return cells >= limits.HELD_CELLS or all(table.reader.scan() for table in walker.tables)


def require_whole_column(asked: str, column: str, row: str = ROW) -> None:
    """Refuses a tolerance for a path that selects only some of a column's cells."""
    whole = row + key_step(column)
    with suppress(ValueError):
        if contains(Scope(None, "path", asked), Scope(None, "path", whole)):
            return
    raise ConfigError(
        f"a tolerance in a table holds for a whole column, and `{asked}` is only a part of "
        f"`{column}`. To relax it in every row, use --path {shlex.quote(whole)}. "
        "To accept only these values, leave out --epsilon."
    )


def _cells(table: AnyTable, column: str) -> Iterator[Found]:
    position, policy = table.columns[column], table.rules.policy
    for number, row in enumerate(table.rows()):
        named = dict(zip(table.columns, row, strict=False)) if table.key else None
        path = spell((((), number, named, table.key), column))
        cell = row[position] if position < len(row) else None
        if cell is not None and not table.kinds:
            cell = UntypedText(row[position])
            cell.decimal = policy.decimal_sign
        place = table.places[column]
        yield Found(path, place.pattern, cell, (number,), bool(place.policy.hard))
