"""One side's table, and the places of its columns."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, Generic, TypeVar

from msgspec.structs import replace

from harness.diff import Prepared, Spellings
from harness.errors import did_you_mean
from harness.formats.context import Context
from harness.formats.table import joining
from harness.formats.table.joining import EXTRA, Joined
from harness.formats.table.kinds import ColumnKind
from harness.formats.table.reader import Row, TableReader
from harness.model import SideName
from harness.rules import (
    OutputRules,
    Place,
    Policy,
    below,
    in_scope,
    key_step,
    option_behind,
    without_options,
)
from harness.values import Unreadable, Value, read_number

ROW = "$[*]"

R = TypeVar("R", bound=TableReader)


class Table(Generic[R]):
    """Named columns, each with its place, over the rows that a reader gives."""

    def __init__(self, reader: R, context: Context, side: SideName | None = None) -> None:
        self.reader = reader
        self.context = context
        self.rules = context.rules
        self.side, self.size = side or context.side, reader.size
        self.spellings = Spellings(self.side, self.rules.writer(self.side))
        self.header = self._with_old_names(reader.header) if self.rules.renames else reader.header
        self.columns = _unique_names(self.header)
        self.kinds: dict[str, ColumnKind] = dict(
            zip(self.columns, reader.kinds or (), strict=False)
        )
        """Empty where the cells are untyped text."""
        self.key, self.ordered = _row_order(self.rules.policy, reader)
        nested = frozenset(name for name, kind in self.kinds.items() if kind.is_nested)
        self.ruled_places = column_places(self.rules, tuple(self.header), nested)
        """As the rules have them, before key columns are made exact."""
        self.exact_keys = _exact_keys(self.rules, tuple(self.header), nested, self.key)
        self.places = self.ruled_places | self.exact_keys if self.exact_keys else self.ruled_places
        self.compared = [name for name, place in self.places.items() if not place.policy.ignored]
        if self.side == "legacy" and (reader.has_header or self.size):
            self._require_key(self.rules.policy.key or ())

    def _with_old_names(self, header: list[str]) -> list[str]:
        def place_of(name: str) -> Place:
            return column_places(self.rules, (name,), frozenset())[name]

        names = self.spellings.old_names(header, self.rules.renames, place_of)
        self.reader.note_old_names(names)
        return names

    def _require_key(self, key: tuple[str, ...]) -> None:
        for name in key:
            if name not in self.columns and not self.reader.has_header:
                raise Unreadable(
                    f"it has no key column `{name}`: under `header = false` its columns are "
                    f'"1" to "{len(self.header)}". '
                    f"Correct the `key` at {self.rules.policy.origin('key')}."
                )
            if name not in self.columns:
                nearest = did_you_mean(name, self.header)
                raise Unreadable(
                    f"its header has no key column `{name}`{nearest} "
                    f"Correct the `key` at {self.rules.policy.origin('key')}, or pass over title "
                    "lines with `skip_rows`."
                )

    @cached_property
    def by_plain_name(self) -> dict[str, str]:
        return {plain_name(name): name for name in self.columns}

    @property
    def cell_count(self) -> int:
        return self.size * max(1, len(self.header))

    def shares(self, column: str, other: "Table[Any]") -> bool:
        if column not in other.columns:
            return False
        return self.header[self.columns[column]] == other.header[other.columns[column]]

    def is_partition(self, column: str) -> bool:
        return self.reader.header[self.columns[column]] in self.reader.partitions

    def rows(self, chosen: Sequence[int] | None = None) -> Iterator[Row]:
        return chain.from_iterable(self.reader.batches(chosen))

    def as_data(
        self, keys: Callable[[dict[str, Value]], dict[str, Value]] | None = None
    ) -> Prepared:
        """The compared columns as an array of objects. `keys` gives other values for key cells."""
        names = self.compared
        place = self.place_with({name: self.places[name] for name in names})
        rows = self.as_records(self.joined(names), names, place.item())
        if keys and self.exact_keys:
            rows = [row | keys(row) for row in rows]
        return Prepared(rows, place, side=self.side)

    def numeric_keys(self, record: dict[str, Value]) -> dict[str, Value]:
        """A row's key cells as numbers, which is how a wider tolerance made release 0.1 read them.

        Pins that it stored name rows in that way.
        """
        decimal = self.rules.policy.decimal_sign
        return {
            name: number
            for name in (() if self.kinds else self.exact_keys)
            if self.ruled_places[name].tolerance and isinstance(cell := record.get(name), str)
            if (number := read_number(cell, decimal))
        }

    def cells(self, column: str, chosen: Sequence[int] | None = None) -> Iterator[Value]:
        position = self.columns[column]
        return (row[position] for row in self.rows(chosen) if position < len(row))

    def joined(
        self, columns: list[str], chosen: Sequence[int] | None = None, *, extra: bool = True
    ) -> Iterator[Joined]:
        """Each row's cells in these columns, as one value that no other such row gives."""
        return self.join(self.rows(chosen), columns, extra=extra)

    def join(
        self, rows: Iterable[Row], columns: list[str], *, extra: bool = True
    ) -> Iterator[Joined]:
        positions = [self.columns[name] for name in columns]
        join = joining.typed_rows if self.kinds else joining.text_rows
        return join(rows, positions, len(self.header), extra)

    def as_records(
        self, joined: Iterable[Joined], columns: list[str], row: Place
    ) -> list[dict[str, Value]]:
        """Rows as objects. An untyped cell is a number if its column has a tolerance."""
        if self.kinds:
            return joining.typed_records(joined, columns)
        numeric = [name for name in columns if row.keys[name].tolerance]
        padded = {name for name in numeric if row.keys[name].policy.trim}
        decimal = row.policy.decimal_sign
        return joining.text_records(joined, columns, numeric, padded, decimal)

    def place_with(self, columns: dict[str, Place]) -> Place:
        """The place of the table as an array of objects with these keys."""
        rules = self.rules
        policy = replace(rules.policy, lasting=None, priority=None)
        key = self.key if self.key and set(self.key) <= columns.keys() else None
        order = {"compare": None, "key": None} if self.ordered else {"compare": "set", "key": key}
        table = Place(rules, "$", replace(policy, **order), [])
        row = table.any_item = Place(rules, ROW, replace(below(policy), compare=None), [])
        extra = Place(rules, ROW + key_step(EXTRA), below(policy), [])
        row.fixed, row.keys = True, columns | {EXTRA: extra}
        row.may_harden = rules.any_hard
        table.prepares = row.prepares = any(place.prepares for place in row.keys.values())
        return table


AnyTable = Table[Any]


def plain_name(column: str) -> str:
    return "".join(column.split()).casefold()


def _row_order(policy: Policy, reader: TableReader) -> tuple[tuple[str, ...], bool]:
    """The key, and whether the order of rows counts. A rule overrides the format's own way."""
    ordered = policy.option("ordered")
    if ordered is None:
        ordered = reader.ordered and not policy.key
    return policy.key or reader.default_key, ordered


def _unique_names(header: Sequence[str]) -> dict[str, int]:
    """Each column's position. A name that repeats is `a`, then `a (2)`."""
    names: dict[str, int] = {}
    seen: Counter[str] = Counter()
    for position, written in enumerate(header):
        name = written
        while name in names or name == EXTRA:
            seen[written] += 1
            name = f"{written} ({seen[written] + 1})"
        names[name] = position
    return names


@lru_cache(maxsize=256)
def column_places(
    rules: OutputRules, header: tuple[str, ...], nested: frozenset[str]
) -> dict[str, Place]:
    places = {}
    for name, position in _unique_names(header).items():
        own = [
            rule
            for rule in rules.rules
            if rule.column and any(in_scope(n, rule.column) for n in (name, header[position]))
        ]
        policy = rules.refine(below(rules.policy), own, f"the column `{name}`")
        places[name] = _column_place(rules, name, policy, name in nested)
    return places


@lru_cache(maxsize=256)
def _exact_keys(
    rules: OutputRules, header: tuple[str, ...], nested: frozenset[str], key: tuple[str, ...]
) -> dict[str, Place]:
    """The key columns that a tolerance reaches without naming them, each as a place without it."""
    places, exact = column_places(rules, header, nested), {}
    for name in (name for name in key if name in places):
        policy = places[name].policy
        wider = [
            setting
            for setting, rule in policy.owners.items()
            if option_behind(setting).numeric and policy.option(setting) is not None
            if name not in rule.column
        ]
        if wider:
            exact[name] = _column_place(rules, name, without_options(policy, wider), name in nested)
    return exact


def _column_place(rules: OutputRules, name: str, policy: Policy, nested: bool) -> Place:
    pattern = ROW + key_step(name)
    if nested:
        return rules.place(pattern, policy, rules.root.item().after_key(name))
    if policy.compare == "json":
        return rules.place(pattern, policy, rules.anchored)
    return Place(rules, pattern, policy, [])
