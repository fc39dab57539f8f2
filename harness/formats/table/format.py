"""Any table: an exact header, and rows that are compared as an array of objects."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from random import Random
from typing import Any

from harness.diff import (
    UNKNOWN,
    WHOLE,
    Found,
    Unknown,
    find_values,
    masked,
    spell,
    split_numbers,
    value_at_path,
)
from harness.errors import ConfigError
from harness.formats.base import Format, UntypedText
from harness.formats.changes import Edits
from harness.formats.context import Context
from harness.formats.table.changes import in_table
from harness.formats.table.layout import ROW, AnyTable, plain_name
from harness.formats.table.rows import RowWalker, amend_former
from harness.model import Difference, Kind, Output
from harness.rules import (
    Key,
    Place,
    PlaceKind,
    Rule,
    Scope,
    contains,
    in_scope,
    key_step,
    parse_path,
)
from harness.values import ABSENT, Value, canonical, is_integer, read_number

HEADER = "(header)"
_NO_SHARED_COLUMN = "the headers share no column: if one is a title line, set `skip_rows`"


class TableFormat(Format[AnyTable]):
    """All of a table format but `read`, which gives a `Table` over the format's own reader."""

    places = ("column",)

    def compare(self, legacy: AnyTable, rewrite: AnyTable, context: Context) -> None:
        walker = RowWalker(legacy, rewrite, context.collector)
        _compare_headers(walker)
        walker.compare_rows()

    def places_under(self, rules: list[Rule]) -> tuple[PlaceKind, ...]:
        json_in_cells = any(rule.column and rule.compare == "json" for rule in rules)
        return ("column", "path") if json_in_cells else ("column",)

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

        return document.as_data(plain_numbers).canonical_form()

    def place_of(self, found: Difference, asked: str) -> tuple[PlaceKind, str] | None:
        steps = parse_path(found.path).steps if found.pattern.startswith("$") else ()
        column = next((step.name for step in steps if isinstance(step, Key)), None)
        if column is None:
            return None
        _require_whole_column(asked, column)
        return "column", column

    def holds_hard(self, document: AnyTable) -> bool:
        return any(place.policy.hard for place in document.places.values())

    def has_content(self, document: AnyTable) -> bool:
        dropped = document.header or document.reader.skipped_all or document.rules.policy.ignored
        return bool(document.compared) or not dropped

    def changes(self, document: AnyTable, random: Random) -> Edits[Any]:
        rows, changes = in_table(document, random)
        return document.reader.write(rows), (c.then(document.reader.write) for c in changes)


def _require_whole_column(asked: str, column: str) -> None:
    whole = ROW + key_step(column)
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
        named = dict(zip(table.columns, row, strict=False)) if policy.key else None
        path = spell((((), number, named, policy.key), column))
        cell: Value = None
        if position < len(row):
            cell = UntypedText(row[position])
            cell.decimal = policy.option("decimal") or "."
        place = table.places[column]
        yield Found(path, place.pattern, cell, (number,), bool(place.policy.hard))


def _compare_headers(walker: RowWalker) -> None:
    (legacy, rewrite), collector, policy = walker.tables, walker.collector, walker.policy
    if legacy.header == rewrite.header:
        return
    ours, theirs = legacy.compared, rewrite.compared
    shared = {name for name in {*ours} & {*theirs} if legacy.shares(name, rewrite)}
    for name in (name for name in ours if name not in shared):
        _report_column(legacy, rewrite, name, Kind.REMOVED, walker)
    for name in (name for name in theirs if name not in shared):
        place = rewrite.places[name]
        if place.policy.allow:
            collector.used(place.policy, "allow", place.pattern)
        else:
            _report_column(rewrite, legacy, name, Kind.ADDED, walker)
    if [name for name in ours if name in shared] != [name for name in theirs if name in shared]:
        collector.add(HEADER, HEADER, Kind.ORDER, ours, theirs, "columns reordered", policy)


def _report_column(
    table: AnyTable, other: AnyTable, name: str, kind: Kind, walker: RowWalker
) -> None:
    """Its cells are compared with nothing, so their digest is part of what is reported."""
    place, collector = table.places[name], walker.collector

    def sides(places: dict[str, Place]) -> tuple[Value, Value]:
        naming = {key: places[key] for key in walker.names or ()}
        value = {"column": name, "digest": _digest(table, name, naming)}
        return (value, ABSENT) if kind is Kind.REMOVED else (ABSENT, value)

    told = f"column {kind}", place.policy
    detail = _header_hint(name, table, other)
    collector.add(place.pattern, place.pattern, kind, *sides(table.places), *told, detail=detail)
    if table.exact_keys:
        amend_former(collector, place.pattern, *sides(table.ruled_places))
    if kind is Kind.ADDED:
        # A column that may be added can come and go without moving this one.
        free = {n for n, at in table.places.items() if at.policy.allow and n not in other.columns}
        fixed = [n for n in table.compared if n not in free]
        collector.amend(anchor=f"column {fixed.index(name) + 1}")


def _digest(table: AnyTable, column: str, naming: dict[str, Place]) -> Value:
    """Of each cell beside those that name its row, and of the rows' order where that counts."""
    readers: list[tuple[int, Callable[[str], str]]]
    readers = [(table.columns[name], partial(_steady, place)) for name, place in naming.items()]
    policy = table.places[column].policy
    readers.append((table.columns[column], lambda cell: masked(cell, policy, "", {})))
    rows = [[read(row[at]) for at, read in readers if at < len(row)] for row in table.rows()]
    content = canonical(rows if table.rules.policy.option("ordered") else sorted(rows))
    return Output(content.encode()).digest


def _steady(place: Place, cell: str) -> str:
    """What may move within a tolerance cannot name a row."""
    policy = place.policy
    number = place.tolerance and read_number(cell, policy.option("decimal") or ".")
    if (number and not is_integer(number)) or policy.rates_text:
        return ""
    text = masked(cell, policy, "", {})
    return "".join(split_numbers(text)[0]) if policy.numbers and not number else text


def _header_hint(name: str, table: AnyTable, other: AnyTable) -> str:
    respelt = other.by_plain_name.get(plain_name(name))
    if respelt is not None and respelt not in table.columns:
        return f"the other side has `{respelt}`: only letter case or spaces differ"
    return _NO_SHARED_COLUMN if table.columns.keys().isdisjoint(other.columns.keys()) else ""
