"""One side's tables by name, each under the rules that are for it."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from functools import lru_cache
from typing import Protocol, runtime_checkable

from harness.formats.context import Context
from harness.formats.table.layout import AnyTable, Table
from harness.formats.table.reader import TableReader
from harness.rules import OutputRules, in_scope, without_options
from harness.values import Unreadable, Value

Opener = Callable[[Context], TableReader]
"""Gives one table's reader, under that table's own rules."""
Traits = dict[str, Value]
"""What counts besides the cells, such as a sheet's `visibility`, by the name that reports give."""


@runtime_checkable
class HasTraits(Protocol):
    """A reader whose table has more to it than columns and rows."""

    def traits(self, columns: Collection[str]) -> Traits:
        """Leaving out whatever is about other columns than these."""


class TableSet:
    """One side's tables. One that the rules ignore is opened only for a check or `audit`."""

    def __init__(
        self,
        openers: Mapping[str, Opener],
        context: Context,
        *,
        ordered: bool = False,
        traits: Traits | None = None,
    ) -> None:
        self.names = list(openers)
        self.ordered = ordered
        """Whether the order of the tables counts."""
        self.traits = traits or {}
        self.is_narrowed = False
        self.rules, self._side, self._openers = context.rules, context.side, openers
        self._readers: dict[str, TableReader] = {}
        self._tables: dict[str, AnyTable] = {}
        opened = [name for name in self.names if not self.rules_of(name).skipped]
        self._key_fits_one = any(map(self._has_key, opened))
        self.compared = [
            name
            for name in opened
            if self.table(name).compared or not self.rules_of(name).policy.ignored
        ]
        """Without the ignored tables, unless a rule brings back one of their columns."""

    def rules_of(self, name: str) -> OutputRules:
        return _table_rules(self.rules, name)

    def reader(self, name: str) -> TableReader:
        if name not in self._readers:
            with naming(name):
                self._readers[name] = self._openers[name](Context(self.rules_of(name), self._side))
        return self._readers[name]

    def table(self, name: str) -> AnyTable:
        if name not in self._tables:
            rules, reader = self.rules_of(name), self.reader(name)
            if self._passes_over_key(name):
                rules = _without_key(rules)
            with naming(name):
                self._tables[name] = Table(reader, Context(rules, self._side))
        return self._tables[name]

    def traits_of(self, name: str, columns: Collection[str] | None = None) -> Traits:
        """By default, for all of its columns that are compared."""
        reader = self.reader(name)
        if not isinstance(reader, HasTraits):
            return {}
        return reader.traits(self.table(name).compared if columns is None else columns)

    def narrowed(self, globs: tuple[str, ...]) -> "TableSet":
        if not globs:
            return self
        part = copy(self)
        part.names, part.is_narrowed = [name for name in self.names if in_scope(name, globs)], True
        return part

    def _has_key(self, name: str) -> bool:
        """Whether the table has the columns of a `key` that is for the whole output."""
        key = self.rules.policy.key
        return bool(key and set(key) <= set(self.reader(name).header))

    def _passes_over_key(self, name: str) -> bool:
        """A `key` that names no table is for those that have its columns, if any does."""
        owner = self.rules_of(name).policy.owners.get("key")
        return bool(owner and not owner.table and self._key_fits_one and not self._has_key(name))


@contextmanager
def naming(table: str) -> Iterator[None]:
    """Says in which table something could not be read."""
    try:
        yield
    except Unreadable as error:
        raise Unreadable(f"the table `{table}`: {error}") from None


@lru_cache(maxsize=1024)
def _table_rules(rules: OutputRules, name: str) -> OutputRules:
    return rules.for_table(name)


@lru_cache(maxsize=1024)
def _without_key(rules: OutputRules) -> OutputRules:
    other = copy(rules)
    other.policy = without_options(rules.policy, ["key"])
    return other
