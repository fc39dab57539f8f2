"""CSV: an exact header, and rows that are compared as an array of objects."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from harness.diff import (
    UNKNOWN,
    WHOLE,
    Found,
    Prepared,
    Unknown,
    find_values,
    masked,
    spell,
    split_numbers,
    value_at_path,
)
from harness.formats.base import Context, Format, UntypedText
from harness.formats.table.layout import ROW, Table, as_records, plain_name, table_place
from harness.formats.table.rows import RowWalker
from harness.model import Kind
from harness.rules import Check, Place, in_scope
from harness.values import ABSENT, Value, canonical, fingerprint, is_integer, read_number

HEADER = "(header)"
DELIMITER = "(delimiter)"
_NO_SHARED_COLUMN = "the headers share no column: if one is a title line, set `skip_rows`"


class Csv(Format):
    def read(self, content: bytes, context: Context) -> Table:
        return Table(content, context)

    def compare(self, legacy: Table, rewrite: Table, context: Context) -> None:
        walker = RowWalker(legacy, rewrite, context.collector)
        _compare_headers(walker)
        walker.compare_rows()

    def find(self, document: Table, check: Check, places: Iterable[str]) -> Iterator[Found]:
        if check.path:
            for path in places:
                yield from find_values(self.data(document)[0], path)
        elif not check.column:
            yield Found(WHOLE, WHOLE, list(document.rows()))
        else:
            globs = tuple(places)
            for name in (name for name in document.columns if in_scope(name, globs)):
                yield from _cells(document, name)

    def value_at(self, document: Table, path: str) -> Value | Unknown:
        if path in (HEADER, DELIMITER):
            return document.compared if path == HEADER else document.delimiter
        [data] = self.data(document)
        return value_at_path(data.value, data.place, path) if path != ROW else UNKNOWN

    def canonical_form(self, document: Table) -> str:
        return (
            canonical([document.delimiter, document.compared])
            + self.data(document)[0].canonical_form()
        )

    def holds_hard(self, document: Table) -> bool:
        policies = [document.rules.policy, *(place.policy for place in document.places.values())]
        return any(policy.hard for policy in policies)

    def has_content(self, document: Table) -> bool:
        dropped = document.header or document.all_skipped or document.rules.policy.ignored
        return bool(document.compared) or not dropped

    def data(self, document: Table) -> list[Prepared]:
        names = document.compared
        place = table_place(document.rules, {name: document.places[name] for name in names})
        return [Prepared(as_records(document.joined(names), names, place.item()), place)]


def _cells(table: Table, column: str) -> Iterator[Found]:
    position, policy = table.columns[column], table.rules.policy
    for number, row in enumerate(table.rows()):
        named = dict(zip(table.columns, row, strict=False)) if policy.key else None
        path = spell((((), number, named, policy.key), column))
        cell: Value = None
        if position < len(row):
            cell = UntypedText(row[position])
            cell.decimal = policy.decimal or "."
        yield Found(path, table.places[column].pattern, cell, (number,))


def _compare_headers(walker: RowWalker) -> None:
    (legacy, rewrite), collector, policy = walker.tables, walker.collector, walker.policy
    if legacy.stated and rewrite.stated and legacy.stated != rewrite.stated:
        shown = legacy.stated, rewrite.stated
        collector.add(DELIMITER, DELIMITER, Kind.CHANGED, *shown, "delimiter changed", policy)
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


def _report_column(table: Table, other: Table, name: str, kind: Kind, walker: RowWalker) -> None:
    """Its cells are compared with nothing, so their digest is part of what is reported."""
    place = table.places[name]
    value = {"column": name, "digest": _digest(table, name, walker.names or ())}
    a, b = (value, ABSENT) if kind is Kind.REMOVED else (ABSENT, value)
    detail = _header_hint(name, table, other)
    walker.collector.add(
        place.pattern, place.pattern, kind, a, b, f"column {kind}", place.policy, detail=detail
    )


def _digest(table: Table, column: str, names: tuple[str, ...]) -> Value:
    """Of each cell beside those that name its row, and of the rows' order where that counts."""
    readers: list[tuple[int, Callable[[str], str]]]
    readers = [(table.columns[name], partial(_steady, table.places[name])) for name in names]
    policy = table.places[column].policy
    readers.append((table.columns[column], lambda cell: masked(cell, policy, "", {})))
    rows = [[read(row[at]) for at, read in readers if at < len(row)] for row in table.rows()]
    content = canonical(rows if table.rules.policy.ordered else sorted(rows))
    return fingerprint(content.encode())["sha256"]


def _steady(place: Place, cell: str) -> str:
    """What may move within a tolerance cannot name a row."""
    policy = place.policy
    number = place.tolerance and read_number(cell, policy.decimal or ".")
    if (number and not is_integer(number)) or policy.rates_text:
        return ""
    text = masked(cell, policy, "", {})
    return "".join(split_numbers(text)[0]) if policy.numbers and not number else text


def _header_hint(name: str, table: Table, other: Table) -> str:
    respelt = other.by_plain_name.get(plain_name(name))
    if respelt is not None and respelt not in table.columns:
        return f"the other side has `{respelt}`: only letter case or spaces differ"
    return _NO_SHARED_COLUMN if table.columns.keys().isdisjoint(other.columns.keys()) else ""
