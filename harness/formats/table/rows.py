"""Comparing the rows of two tables. Those that are the same are set aside first."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

from harness.diff import (
    Collector,
    Hidden,
    Prepared,
    Trail,
    Walker,
    are_scattered,
    cancel,
    outermost_item,
    spell,
)
from harness.formats.table.hints import comma_hint, number_hint
from harness.formats.table.joining import EXTRA, Joined
from harness.formats.table.kinds import MIXED
from harness.formats.table.layout import ROW, AnyTable
from harness.formats.table.respelt_keys import RespeltKeys
from harness.formats.table.tally import TableTally
from harness.model import Former, Kind, TableSummary
from harness.rules import Place
from harness.values import ABSENT, SparseList, Value, canonical, read_number

JoinedRows = dict[int, Joined]
"""Joined cells, by the row's position."""

_EMPTY_LINE = "in a table of one column, an empty line is a row with no value, such as a NULL"


class RowWalker(Walker):
    """The rows of two tables, in the columns that they share."""

    def __init__(
        self, legacy: AnyTable, rewrite: AnyTable, places: dict[str, Place], collector: Collector
    ) -> None:
        super().__init__(collector)
        self.tables = self.legacy, self.rewrite = legacy, rewrite
        self.policy = legacy.rules.policy
        self.columns = list(places)
        self.tally = TableTally()
        self._respelt_keys = RespeltKeys()
        self.are_unique: Callable[[list[str]], bool] = partial(_are_unique, legacy)
        """Whether no two of legacy's rows are the same in these columns."""
        self.place = legacy.place_with(places)
        self.firm = [name for name, place in places.items() if not _is_loose(place, legacy, name)]
        self.lenient = len(self.firm) < len(self.columns)
        self.needs_every_row = legacy.rules.renames.reuses_names or any(
            place.policy.compare == "json" or _binds_ids(place) for place in places.values()
        )
        """Rows that are the same on both sides still bind the renaming of ids, for one."""

    def compare_rows(self) -> None:
        """The plain method, which holds the rows in memory."""
        if self.needs_every_row:
            self._count_ignored(None, None)
            self.compare_joined(*(self._joined(table) for table in self.tables))
        elif self.legacy.ordered:
            self.compare_joined(*self._unlike_in_order())
        elif self.policy.duplicates == "ignore":
            self.compare_joined(*self._distinct())
        else:
            self._compare_as_sets()

    def compare_joined(self, ours: JoinedRows, theirs: JoinedRows) -> None:
        row, as_records = self.place.item(), self.legacy.as_records
        a, b = (
            Prepared(
                SparseList.of(as_records(rows.values(), self.columns, row), list(rows)),
                self.place,
                side=table.side,
            )
            for rows, table in zip((ours, theirs), self.tables, strict=True)
        )
        self.compare(a, b)

    def _joined(self, table: AnyTable, chosen: Sequence[int] | None = None) -> JoinedRows:
        positions = range(table.size) if chosen is None else chosen
        return dict(zip(positions, table.joined(self.columns, chosen), strict=True))

    @cached_property
    def unlike_as_written(self) -> tuple[list[int], list[int]] | None:
        """The rows of two sets that are left once those are cancelled that need no parsing."""
        legacy, rewrite = self.tables
        if legacy.ordered or self.policy.duplicates == "ignore":
            return None
        raw = legacy.reader.raw_rows(rewrite.reader), rewrite.reader.raw_rows(legacy.reader)
        return cancel(*raw) if all(raw) else None

    def _compare_as_sets(self) -> None:
        legacy, rewrite = self.tables
        left, right = self.unlike_as_written or (None, None)
        self._count_ignored(left, right)
        ours, theirs = _cancelled(self._joined(legacy, left), self._joined(rewrite, right))
        if not self.lenient or (len(ours), len(theirs)) == (legacy.size, rewrite.size):
            self.compare_joined(ours, theirs)
        elif not self.collector.attempt(self.compare_joined, ours, theirs):
            # Under a tolerance, a row that was cancelled may be the only partner for another.
            self.compare_joined(*self._with_rivals(ours, theirs))

    def _with_rivals(self, ours: JoinedRows, theirs: JoinedRows) -> list[JoinedRows]:
        """These rows, and all that are the same as one of them in every exact column."""
        legacy, rewrite = self.tables
        wanted = {
            *legacy.joined(self.firm, list(ours), extra=False),
            *rewrite.joined(self.firm, list(theirs), extra=False),
        }
        return [
            self._joined(
                table,
                [n for n, row in enumerate(table.joined(self.firm, extra=False)) if row in wanted],
            )
            for table in self.tables
        ]

    def _unlike_in_order(self) -> tuple[JoinedRows, JoinedRows]:
        self._count_ignored(None, None)
        a, b = (list(table.joined(self.columns)) for table in self.tables)
        unlike = [n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y]
        if len(a) == len(b) and are_scattered(unlike):
            return {n: a[n] for n in unlike}, {n: b[n] for n in unlike}
        head, tail = unlike[0] if unlike else min(len(a), len(b)), 0
        while head + tail < min(len(a), len(b)) and a[-1 - tail] == b[-1 - tail]:
            tail += 1
        ours, theirs = ({n: rows[n] for n in range(head, len(rows) - tail)} for rows in (a, b))
        return ours, theirs

    def _distinct(self) -> tuple[JoinedRows, JoinedRows]:
        self._count_ignored(None, None)
        firsts = [
            {row: n for n, row in reversed(self._joined(table).items())} for table in self.tables
        ]
        ours, theirs = (dict(sorted((n, row) for row, n in first.items())) for first in firsts)
        if self.legacy.size - len(ours) != self.rewrite.size - len(theirs):
            self.collector.used(self.policy, "duplicates", ROW)
        return (ours, theirs) if self.lenient else _cancelled(ours, theirs)

    def _count_ignored(self, left: Sequence[int] | None, right: Sequence[int] | None) -> None:
        hidden: list[Hidden] = [{}, {}]
        for side, table, chosen in zip(hidden, self.tables, (left, right), strict=True):
            for name, place in table.places.items():
                if place.policy.ignored:
                    source = place.policy.origin("compare") or "", "ignore", place.pattern
                    side[source] = list(map(hash, table.joined([name], chosen, extra=False)))
        self.collector.hid(*hidden)

    @cached_property
    def names(self) -> tuple[str, ...] | None:
        """The columns that name a row. Its position would not be the same in the next run."""
        if self.legacy.key and set(self.legacy.key) <= set(self.columns):
            return self.legacy.key
        if self.legacy.ordered:
            return None
        for count in range(1, min(len(self.firm), 4)):
            if self.are_unique(self.firm[:count]):
                return tuple(self.firm[:count])
        return tuple(self.firm or self.columns)

    def path(self, trail: Trail) -> str:
        return spell(self._renamed(trail))

    def _renamed(self, trail: Trail) -> Trail:
        if len(trail) == 4:
            return self._renamed(trail[0]), trail[1], trail[2], trail[3] if trail[0] else self.names
        return (self._renamed(trail[0]), trail[1]) if trail else ()

    def report(
        self, kind: Kind, a: Value, b: Value, place: Place, trail: Trail, *told: Any, **more: Any
    ) -> None:
        super().report(kind, a, b, place, trail, *told, **more)
        self._add_to_tally(kind, a, b, trail)
        if kind in (Kind.ADDED, Kind.REMOVED) and _is_row(trail) and self.names:
            row = outermost_item(trail)[2]
            self._respelt_keys.note_last(self.collector.differences, row, self.names)
        if kind is Kind.ADDED and _is_row(trail) and self.legacy.ordered and self.names:
            self.collector.amend(anchor=f"row {outermost_item(trail)[1] + 1}")
        if self.legacy.exact_keys and not self.legacy.kinds:
            values = (self._former_value(value, trail) for value in (a, b))
            amend_former(self.collector, self.path(self._former_trail(trail)), *values)

    def _add_to_tally(self, kind: Kind, a: Value, b: Value, trail: Trail) -> None:
        if _is_row(trail):
            self.tally.rows[kind] += 1
        elif column := _column_of(trail):
            self.tally.add_cell(column[0], outermost_item(trail)[1], self.collector.differences[-1])
            if kind is not Kind.ORDER:
                self.tally.add_delta(column[0], self.as_number(a), self.as_number(b))

    def as_number(self, cell: Value) -> Value:
        if self.legacy.kinds or not isinstance(cell, str):
            return cell
        return read_number(cell, self.policy.decimal_sign)

    def summary(self) -> TableSummary:
        sizes = self.legacy.size, self.rewrite.size
        return self.tally.summary(self.collector.output, sizes, [*self.columns, EXTRA])

    def _former_trail(self, trail: Trail) -> Trail:
        if len(trail) == 4:
            item = self._former_value(trail[2], trail)
            return self._former_trail(trail[0]), trail[1], item, trail[3]
        return (self._former_trail(trail[0]), trail[1]) if trail else ()

    def _former_value(self, value: Value, trail: Trail) -> Value:
        if _is_row(trail) and isinstance(value, dict):
            return value | self.legacy.numeric_keys(value)
        if len(trail) == 2 and _is_row(trail[0]):
            return self.legacy.numeric_keys({trail[1]: value}).get(trail[1], value)
        return value

    def may_add(self, place: Place) -> bool:
        """A column may be added, but a row that grew a cell is still another row."""
        return super().may_add(place) and place not in self.place.item().keys.values()

    def noun(self, trail: Trail) -> str:
        if len(trail) != 4 or trail[0]:
            return "cell"
        blank = all(isinstance(cell, str) and not cell.strip() for cell in trail[2].values())
        if self._is_empty_line(trail):
            return "empty row"
        return "row of blank cells" if blank else "row"

    def _is_empty_line(self, trail: Trail) -> bool:
        narrow = any(len(table.header) == 1 and not table.kinds for table in self.tables)
        return narrow and len(trail) == 4 and not trail[0] and list(trail[2].values()) == [""]

    def whereabouts(self, trail: Trail, kind: Kind) -> str:
        row = outermost_item(trail)
        side = "rewrite" if kind is Kind.ADDED and trail is row else "legacy"
        cause = f": {_EMPTY_LINE}" if self._is_empty_line(trail) else ""
        table = self.rewrite if side == "rewrite" else self.legacy
        column = table.columns.get(name[0]) if (name := _column_of(trail)) else None
        return f"{side} {table.reader.whereabouts(row[1], column)}{cause}"

    def reordered(self, place: Place, option: str) -> None:
        """Row order is the format's own freedom, not a rule's."""

    def strings(self, a: str, b: str, place: Place, trail: Trail) -> None:
        decimal = self.policy.decimal_sign
        x, y = read_number(a, decimal), read_number(b, decimal)
        if self.legacy.kinds or not (x and y) or place.policy.numbers or place.policy.rates_text:
            reported = len(self.collector.differences)
            super().strings(a, b, place, trail)
            is_plain_text = decimal == "." and not self.legacy.kinds
            if is_plain_text and len(self.collector.differences) > reported:
                self._offer_a_decimal_comma(a, b, place)
            return
        self.collector.differs()
        self.collector.moved((place.pattern, place.policy, None, False), x, y)
        self.report(Kind.CHANGED, a, b, place, trail, "text changed", number_hint(x, y))

    def _offer_a_decimal_comma(self, a: str, b: str, place: Place) -> None:
        if hint := comma_hint(a, b, place.policy):
            self.collector.amend(detail=hint)


def amend_former(collector: Collector, path: str, legacy: Value, rewrite: Value) -> None:
    """Tells how release 0.1 wrote the last difference, if it wrote it in another way."""
    former = Former(path, *(None if v is ABSENT else canonical(v) for v in (legacy, rewrite)))
    found = collector.differences[-1]
    if former != Former(found.path, found.legacy_json, found.rewrite_json):
        collector.amend(former=former)


def _are_unique(table: AnyTable, columns: list[str]) -> bool:
    seen: set[Joined] = set()
    rows = table.joined(columns, extra=False)
    return not any(row in seen or seen.add(row) for row in rows)  # type: ignore[func-returns-value]


def _is_row(trail: Trail) -> bool:
    return len(trail) == 4 and not trail[0]


def _column_of(trail: Trail) -> tuple[str] | None:
    """The column that a trail leads through, in a tuple since its name may be empty."""
    while trail and trail[0] and trail[0][0]:
        trail = trail[0]
    return (trail[1],) if len(trail) == 2 else None


def _binds_ids(place: Place) -> bool:
    """A match of `ids` at an exact place must stay itself everywhere."""
    is_exact = place.policy.compare == "exact"
    return place.may_hold_ids or (is_exact and any(rule.ids for rule in place.rules.rules))


def _is_loose(place: Place, table: AnyTable, column: str) -> bool:
    """Whether two cells of a column may be equal though they are not the same."""
    policy, kind = place.policy, table.kinds.get(column)
    if kind and kind.is_nested:
        return bool(table.rules.rules)
    if kind and not (kind.is_number or kind == MIXED):
        return bool(place.prepares or policy.numbers or policy.rates_text)
    return bool(place.tolerance or place.prepares or policy.numbers or policy.rates_text)


def _cancelled(ours: JoinedRows, theirs: JoinedRows) -> tuple[JoinedRows, JoinedRows]:
    left, right = cancel(list(ours.values()), list(theirs.values()))
    i, j = list(ours), list(theirs)
    return {i[x]: ours[i[x]] for x in left}, {j[y]: theirs[j[y]] for y in right}
