"""What JSON loses of a value, as an outline in the shape of that value.

An outline has a key for each member that it says something of: an object's own key, `[2]` for
one item, or `[*]` for all items if they are alike. Keys in parentheses describe the value itself.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Dict

Outline = Dict[str, Any]
TYPE, FIELDS, KEYS, ATTRIBUTES = "(type)", "(fields)", "(keys)", "(attributes)"
_EVERY_ITEM = "[*]"


class Noted:
    """Plain data, with notes on the Python value that it stands for."""

    __slots__ = ("data", "notes")

    def __init__(self, data: Any, notes: Outline) -> None:
        inner = isinstance(data, Noted)
        self.data: Any = data.data if inner else data
        self.notes: Outline = {**data.notes, **notes} if inner else notes


def types_of(data: Any) -> Outline:
    """Every note, in which one that is only a kind is shortened to that word."""
    return _pruned(_shape(data, lambda notes: notes))


def field_names_of(data: Any) -> Outline:
    """Only the fields of named tuples."""
    return _pruned(_shape(data, lambda notes: {FIELDS: notes[FIELDS]} if FIELDS in notes else {}))


def of_key(outline: Outline, key: str) -> Outline | None:
    """The outline of an object's member."""
    return outline.get(_escaped(key))


def of_item(outline: Outline, index: int) -> Outline | None:
    """The outline of an array's item."""
    return outline.get(_EVERY_ITEM) or outline.get(f"[{index}]")


def tells_items_apart(outline: Outline) -> bool:
    """Whether it is of an array whose items are not alike."""
    return any(key.startswith("[") and key != _EVERY_ITEM for key in outline)


class _Shape:
    """An outline that still has its plain values, since one of them makes items unlike."""

    __slots__ = ("members", "notes")

    def __init__(self, notes: Outline, members: dict[str, _Shape]) -> None:
        self.notes = notes
        self.members = members


_PLAIN = _Shape({}, {})
_NULL = _Shape({}, {})
"""It is like any other item, as JSON shows where it is."""


def _shape(data: Any, wanted: Callable[[Outline], Outline]) -> _Shape:
    notes: Outline = {}
    if isinstance(data, Noted):
        data, notes = data.data, wanted(data.notes)
    if isinstance(data, dict):
        return _Shape(notes, {_escaped(key): _shape(item, wanted) for key, item in data.items()})
    if data and isinstance(data, list):
        items = [_shape(item, wanted) for item in data]
        if shared := _shared(items):
            return _Shape(notes, {_EVERY_ITEM: shared})
        return _Shape(notes, {f"[{index}]": item for index, item in enumerate(items)})
    if notes:
        return _Shape(notes, {})
    return _NULL if data is None else _PLAIN


def _shared(shapes: list[_Shape]) -> _Shape | None:
    """One shape that is true of them all, so that their number and order make no difference."""
    shapes = [shape for shape in shapes if shape is not _NULL] or [_NULL]
    first = shapes[0]
    if all(shape is first for shape in shapes):
        return first
    if ATTRIBUTES in first.notes or any(shape.notes != first.notes for shape in shapes):
        return None
    columns: dict[str, list[_Shape]] = {}
    for shape in shapes:
        for key, member in shape.members.items():
            columns.setdefault(key, []).append(member)
    if _EVERY_ITEM in columns and len(columns) > 1:
        return None
    members = {}
    for key, column in columns.items():
        if (merged := _shared(column)) is None:
            return None
        members[key] = merged
    return _Shape(first.notes, members)


def _pruned(shape: _Shape) -> Outline:
    outline = dict(shape.notes)
    for key, member in shape.members.items():
        if inner := _pruned(member):
            outline[key] = inner[TYPE] if inner.keys() == {TYPE} else inner
    return outline


def _escaped(key: str) -> str:
    """An object's key, made unlike those that an outline adds."""
    return f"({key}" if key.startswith(("(", "[")) else str(key)
