"""Comparing the columns of two tables: their names, their order and their kinds."""

import hashlib
from collections.abc import Callable, Iterable
from functools import partial

from harness.diff import Prepared, masked, one_sided, split_numbers
from harness.formats.table import limits
from harness.formats.table.layout import AnyTable, plain_name
from harness.formats.table.reader import Row
from harness.formats.table.retyping import Agreement, column_agreement, kinds_count
from harness.formats.table.rows import RowWalker, amend_former
from harness.model import Kind, Output, SideName
from harness.rules import Place
from harness.values import Value, canonical, is_integer, read_number

HEADER = "(header)"
_NO_SHARED_COLUMN = "the headers share no column: if one is a title line, set `skip_rows`"


def compare_columns(walker: RowWalker) -> None:
    legacy, rewrite = walker.tables
    legacy.spellings.compare(rewrite.spellings, walker.collector)
    if legacy.header != rewrite.header:
        _compare_names(walker)
    if legacy.kinds and kinds_count(legacy, rewrite):
        for name in (name for name in legacy.compared if legacy.shares(name, rewrite)):
            _compare_kinds(name, walker)


def _compare_names(walker: RowWalker) -> None:
    (legacy, rewrite), collector, policy = walker.tables, walker.collector, walker.policy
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
    placed = {n for n in shared if not (legacy.is_partition(n) or rewrite.is_partition(n))}
    if [name for name in ours if name in placed] == [name for name in theirs if name in placed]:
        return
    if policy.option("ordered_columns") is False:
        collector.used(policy, "ordered_columns", HEADER)
    else:
        collector.add(HEADER, HEADER, Kind.ORDER, ours, theirs, "columns reordered", policy)


def _compare_kinds(name: str, walker: RowWalker) -> None:
    legacy, rewrite = walker.tables
    agrees = column_agreement(legacy, rewrite, name)
    if agrees is Agreement.SAME:
        return

    def side(table: AnyTable) -> Value:
        kind = str(table.kinds[name])
        if agrees is Agreement.BY_VALUE:
            return kind
        naming = {key: table.places[key] for key in walker.names or ()}
        return {"kind": kind, "digest": _digest(table, name, naming)}

    place = legacy.places[name]
    walker.collector.add(
        *(place.pattern, place.pattern, Kind.TYPE, side(legacy), side(rewrite)),
        f"{legacy.kinds[name]} column became {rewrite.kinds[name]}",
        place.policy,
        hard=place.may_harden,
        detail=(
            "`epsilon = 0` compares values alone"
            if agrees is Agreement.BY_VALUE
            else "its cells are not compared while the kinds differ"
        ),
    )


def _report_column(
    table: AnyTable, other: AnyTable, name: str, kind: Kind, walker: RowWalker
) -> None:
    """Its cells are compared with nothing, so their digest is part of what is reported."""
    place, collector = table.places[name], walker.collector

    def sides(places: dict[str, Place]) -> tuple[Value, Value]:
        naming = {key: places[key] for key in walker.names or ()}
        value = {"column": name, "digest": _digest(table, name, naming)}
        if table.kinds:
            value["kind"] = str(table.kinds[name])
        return one_sided(kind, value)

    collector.add(
        *(place.pattern, place.pattern, kind, *sides(table.places), f"column {kind}", place.policy),
        hard=bool(table.kinds) and place.may_harden,
        detail=_header_hint(name, table, other),
    )
    collector.amend(any_length=_for_any_length(table, name))
    if table.exact_keys and not table.kinds:
        amend_former(collector, place.pattern, *sides(table.ruled_places))
    if kind is Kind.ADDED:
        # A column that may be added can come and go without moving this one.
        free = {n for n, at in table.places.items() if at.policy.allow and n not in other.columns}
        fixed = [n for n in table.compared if n not in free]
        collector.amend(anchor=f"column {fixed.index(name) + 1}")


def _for_any_length(table: AnyTable, column: str) -> str:
    at, place = table.columns[column], table.places[column]
    whole = _whole_typed if table.kinds else _whole
    cells = (whole(place, row[at]) if at < len(row) else None for row in table.rows())
    value: dict[str, Value] = {"column": column}
    for cell in cells:
        if cell is None or value.setdefault("every_cell", cell) != cell:
            return ""
    return canonical(value | ({"kind": str(table.kinds[column])} if table.kinds else {}))


def _digest(table: AnyTable, column: str, naming: dict[str, Place]) -> Value:
    """Of each cell beside those that name its row, and of the rows' order where that counts."""
    steady, whole = (_steady_typed, _whole_typed) if table.kinds else (_steady, _whole)
    readers: list[tuple[int, Callable[[Value], str]]]
    readers = [(table.columns[name], partial(steady, place)) for name, place in naming.items()]
    readers.append((table.columns[column], partial(whole, table.places[column])))
    places = {table.columns[name]: table.places[name] for name in (*naming, column)}
    spelt = (_respelt(row, places, table.side) for row in table.rows())
    rows = ([read(row[at]) for at, read in readers if at < len(row)] for row in spelt)
    # Release 0.1 stored pins with the other digest, for any CSV that it could read.
    if table.cell_count >= (limits.HELD_CELLS if table.kinds else limits.RELEASED_CSV_CELLS):
        return _running_digest(rows, ordered=table.ordered)
    return Output(canonical(list(rows) if table.ordered else sorted(rows)).encode()).digest


def _running_digest(rows: Iterable[list[str]], *, ordered: bool) -> str:
    """The sum of the rows' digests, which needs neither memory nor sorting."""
    texts = (canonical([str(n) if ordered else "", *row]) for n, row in enumerate(rows))
    total = sum(int.from_bytes(hashlib.sha256(text.encode()).digest()) for text in texts)
    return f"{total % 2**256:064x}"


def _respelt(row: Row, places: dict[int, Place], side: SideName) -> Row:
    """With labels for its ids, which are the same in each run."""
    for at, place in places.items():
        if place.policy.has_ids and at < len(row):
            row = [*row[:at], Prepared(row[at], place, side=side).value, *row[at + 1 :]]
    return row


def _whole(place: Place, cell: str) -> str:
    return masked(cell, place.policy, "", {})


def _whole_typed(place: Place, cell: Value) -> str:
    return canonical(_whole(place, cell) if isinstance(cell, str) else cell)


def _steady(place: Place, cell: str) -> str:
    """What may move within a tolerance cannot name a row."""
    policy = place.policy
    number = place.tolerance and read_number(cell, policy.decimal_sign)
    if (number and not is_integer(number)) or policy.rates_text:
        return ""
    text = masked(cell, policy, "", {})
    return "".join(split_numbers(text)[0]) if policy.numbers and not number else text


def _steady_typed(place: Place, cell: Value) -> str:
    if isinstance(cell, bytes) and place.tolerance and not is_integer(cell):
        return ""
    return _whole_typed(place, cell)


def _header_hint(name: str, table: AnyTable, other: AnyTable) -> str:
    respelt = other.by_plain_name.get(plain_name(name))
    if respelt is not None and respelt not in table.columns:
        return f"the other side has `{respelt}`: only letter case or spaces differ"
    return _NO_SHARED_COLUMN if table.columns.keys().isdisjoint(other.columns.keys()) else ""
