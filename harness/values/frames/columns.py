"""A frame as columns of cells that are JSON text, whichever library it came from."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import islice
from json.encoder import encode_basestring
from typing import Any, NamedTuple

from . import spelling

NULL = "null"
ZONED = "timestamp with zone"
UNNAMED = "value"
"""What the column of a Series without a name is called."""

_AS_TEXT: dict[str, Callable[[Any], str]] = {
    "date": spelling.of_date,
    "time": spelling.of_time,
    "timestamp": spelling.of_timestamp,
    ZONED: spelling.of_instant,
    "duration": spelling.of_duration,
    "binary": spelling.of_binary,
}
_AS_JSON: dict[str, Callable[[Any], str]] = {
    "integer": str,
    "float": spelling.of_float,
    "decimal": spelling.of_decimal,
    "text": encode_basestring,
    "boolean": lambda value: "true" if value else "false",
}


class NoColumnKind(TypeError):
    """A frame holds something that no column of a table can."""


class Column(NamedTuple):
    kind: Any
    """A name, or for a nested column its name with its parts: `{"list": {"item": "text"}}`."""
    cells: list[str]


class Frame(NamedTuple):
    columns: list[tuple[str, Column]]
    size: int
    by_position: bool = False
    """Whether the order of its rows counts without any rule."""


def series(index: list[tuple[str, Column]], name: str | None, column: Column) -> Frame:
    """Without an index, only their position tells its values apart."""
    return Frame([*index, (name or UNNAMED, column)], len(column.cells), by_position=not index)


def index_name(name: object, level: int, levels: int) -> str:
    """An unnamed level is called what `reset_index` would call it."""
    if name is not None:
        return str(name)
    return "index" if levels == 1 else f"level_{level}"


def scalars(kind: str, values: Iterable[Any]) -> Column:
    """Dates are given as days, and the other kinds of time as nanoseconds. `None` is null."""
    if kind in _AS_TEXT:
        spell = _AS_TEXT[kind]
        return Column(kind, [NULL if each is None else f'"{spell(each)}"' for each in values])
    spell = _AS_JSON[kind]
    return Column(kind, [NULL if each is None else spell(each) for each in values])


def times(kind: str, counts: Iterable[int | None], unit: str) -> Column:
    scale = spelling.NANOSECONDS[unit]
    return scalars(kind, (None if count is None else count * scale for count in counts))


def nulls(size: int) -> Column:
    return Column("null", [NULL] * size)


def taken(values: Column, codes: Iterable[int | None]) -> Column:
    """A categorical column. A missing value has the code -1, or none."""
    cells = [*values.cells, NULL]
    return Column(values.kind, [NULL if code is None else cells[code] for code in codes])


def lists(items: Column, lengths: Iterable[int | None]) -> Column:
    """`items` holds those of all the lists, one after another."""
    return Column({"list": {"item": items.kind}}, _grouped(items.cells, lengths, "[]"))


def maps(keys: Column, values: Column, lengths: Iterable[int | None]) -> Column:
    names = (key if key.startswith('"') else encode_basestring(key) for key in keys.cells)
    entries = [f"{name}:{value}" for name, value in zip(names, values.cells)]
    kind = {"map": {"key": keys.kind, "value": values.kind}}
    return Column(kind, _grouped(entries, lengths, "{}"))


def structs(fields: list[tuple[str, Column]], missing: Iterable[bool]) -> Column:
    labelled = [(f"{encode_basestring(name)}:", column.cells) for name, column in fields]
    cells = [
        NULL if is_null else "{" + ",".join([label + own[row] for label, own in labelled]) + "}"
        for row, is_null in enumerate(missing)
    ]
    return Column({"struct": {name: column.kind for name, column in fields}}, cells)


def _grouped(members: list[str], lengths: Iterable[int | None], brackets: str) -> list[str]:
    remaining, opening, closing = iter(members), brackets[0], brackets[1]
    return [
        NULL if length is None else opening + ",".join(islice(remaining, length)) + closing
        for length in lengths
    ]
