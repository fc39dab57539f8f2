"""What is compared where the two sides' columns are not of one kind."""

from enum import IntEnum

from msgspec.structs import replace

from harness.formats.table import kinds
from harness.formats.table.kinds import ColumnKind
from harness.formats.table.layout import AnyTable, Table
from harness.formats.table.read_as import ReadAs
from harness.rules import Place, Policy
from harness.values import BY_VALUE

_UNSTATED = (kinds.MIXED, kinds.TEXT)
"""In these an engine keeps the values for which it has no kind, as SQLite does its dates."""
_MOMENTS = (kinds.TEXT, kinds.DATE, kinds.TIMESTAMP, kinds.ZONED)
_WORDS = (kinds.TEXT, kinds.BOOLEAN, kinds.INTEGER)
"""Cells of two of these are never equal, unless `same` has them in one group."""


class Agreement(IntEnum):
    """How well two kinds agree, from best to worst."""

    SAME = 0
    BY_VALUE = 1
    """Two kinds of number: the kind has changed, and the values can still be compared."""
    NONE = 2


def agreement(ours: ColumnKind, theirs: ColumnKind, place: Place) -> Agreement:
    if ours == theirs or kinds.NULL in (ours, theirs) or _spelt_alike(ours, theirs, place.policy):
        return Agreement.SAME
    if ours.is_number and theirs.is_number:
        return Agreement.SAME if place.tolerance else Agreement.BY_VALUE
    if place.policy.ignored and not place.may_revive:
        return Agreement.SAME
    if ours.name != theirs.name:
        return Agreement.NONE
    # A field that only one side's struct has is found in the rows, where `allow` can free it.
    other = dict(theirs.parts)
    inside = [
        agreement(kind, other[name], _inside(place, ours, name))
        for name, kind in ours.parts
        if name in other
    ]
    return Agreement.NONE if any(inside) else Agreement.SAME


def _spelt_alike(ours: ColumnKind, theirs: ColumnKind, policy: Policy) -> bool:
    """Whether a rule says how cells of these two kinds are compared."""
    both = (ours, theirs)
    if policy.read_as == "timestamp":
        return all(kind in _MOMENTS for kind in both)
    if policy.read_as == "id":
        return not any(kind.is_nested for kind in both)
    return bool(policy.same) and all(kind in _WORDS for kind in both)


def _inside(place: Place, holder: ColumnKind, part: str) -> Place:
    if holder.name == "struct":
        return place.field(part)
    return place.item() if holder.name == "list" else place.entry("")


def column_agreement(legacy: AnyTable, rewrite: AnyTable, name: str) -> Agreement:
    if not legacy.kinds:
        return Agreement.SAME
    return agreement(legacy.kinds[name], rewrite.kinds[name], legacy.places[name])


def kinds_count(legacy: AnyTable, rewrite: AnyTable) -> bool:
    return bool(legacy.reader.kinds_count and rewrite.reader.kinds_count)


def shared_places(legacy: AnyTable, rewrite: AnyTable) -> dict[str, Place]:
    """The columns whose cells are compared, each with its place."""
    places, strict = {}, kinds_count(legacy, rewrite)
    for name in (name for name in legacy.compared if legacy.shares(name, rewrite)):
        place, agrees = legacy.places[name], column_agreement(legacy, rewrite, name)
        if agrees is Agreement.BY_VALUE or (not strict and _is_exact_number(legacy, name)):
            policy = replace(place.policy, tolerance=BY_VALUE)
            places[name] = Place(place.rules, place.pattern, policy, [])
        elif agrees is Agreement.SAME or not strict:
            places[name] = place
    return places


def _is_exact_number(table: AnyTable, column: str) -> bool:
    kind = table.kinds.get(column, kinds.TEXT)
    return (kind.is_number or kind == kinds.MIXED) and not table.places[column].tolerance


def in_shared_kinds(legacy: AnyTable, rewrite: AnyTable) -> tuple[AnyTable, AnyTable]:
    """Both tables, with the cells that state no kind read as the other side's."""
    return _read_as(legacy, rewrite), _read_as(rewrite, legacy)


def _read_as(table: AnyTable, other: AnyTable) -> AnyTable:
    if not other.kinds:
        return table
    strict = kinds_count(table, other)
    wanted = {
        position: other.kinds[name]
        for name, position in table.columns.items()
        if name in other.kinds and table.kinds.get(name) != other.kinds[name]
        if table.is_partition(name) or _gives_way(table.kinds.get(name), other.kinds[name], strict)
    }
    if table.kinds and not wanted:
        return table
    decimal = table.rules.policy.decimal_sign
    return Table(ReadAs(table.reader, wanted, decimal), table.context, table.side)


def _gives_way(ours: ColumnKind | None, theirs: ColumnKind, strict: bool) -> bool:
    """Whether our cells are read as their kind."""
    if ours is None:
        return True
    if strict:
        return theirs == kinds.MIXED and ours != kinds.MIXED and not ours.is_nested
    if theirs == kinds.BOOLEAN and ours == kinds.INTEGER:
        return True
    return ours in _UNSTATED and theirs not in (*_UNSTATED, kinds.NULL)
