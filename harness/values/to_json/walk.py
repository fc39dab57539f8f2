"""The walk that turns a Python value into data that JSON can hold."""

from __future__ import annotations

import io
import json
from collections.abc import Container, Iterable, Iterator, Mapping, MappingView
from typing import Any

from .. import frames
from . import objects
from .outlines import ATTRIBUTES, FIELDS, KEYS, TYPE, Noted
from .scalars import DIGITS, is_a, scalar, unmarked

MOST_DRAWN = 5_000_000
"""How many values one iterator may yield, counting those inside its items."""
NOT_STORED = "(cannot be stored)"

_AS_THEY_ARE = frozenset([str, int, float, bool, type(None)])
_SEQUENCES = (("builtins", "range"), ("collections", "deque"), ("array", "array"))
_TABLE_LIBRARIES = {"pandas", "polars", "pyarrow"}


class Unstorable(TypeError):
    """A value has no form in JSON. The message names its type and its place."""

    def __init__(self, value: Any, why: str = "") -> None:
        self.kind = type(value)
        self.why = why
        self.steps: list[str | int] = []
        """The way to the value, which is filled in as the walk unwinds."""

    @property
    def place(self) -> str:
        return "$" + "".join(map(_step, self.steps))

    def __str__(self) -> str:
        name = f"{self.kind.__module__}.{self.kind.__qualname__}"
        return f"it holds a {name} at {self.place}" + (self.why and f", which {self.why}")


class _Cycle(Unstorable, RecursionError):
    """It would nest without end."""


class IteratorRaised(Exception):
    """The user's own code failed, with this exception's cause, as an iterator was read."""


class Walk:
    """One conversion. Its data is JSON's own, or `Noted` where that is not the whole truth."""

    def __init__(self, stored: bool) -> None:
        self.stored = stored
        self.has_notes = self.has_named_tuples = self.was_lazy = False
        self.frames: list[frames.Frame] = []
        self._count = 0
        self._within: set[int] = set()

    def data(self, value: Any) -> Any:
        if type(value) in _AS_THEY_ARE:
            return value
        if id(value) in self._within:
            raise _Cycle(value, "holds itself")
        self._within.add(id(value))
        try:
            return self._converted(value)
        except (Unstorable, IteratorRaised, RecursionError):
            raise
        except Exception as error:
            raise Unstorable(value, f"failed with {error!r} as it was read") from error
        finally:
            self._within.discard(id(value))

    def _converted(self, value: Any) -> Any:
        if type(value) is list:
            return self._items(value)
        if isinstance(value, dict):
            return self._with_attributes(self._mapping(value), value, value)
        if is_a(value, "enum", "Enum"):
            is_plain = isinstance(value, (str, int, float))
            return self._noted(value if is_plain else self.data(value.value), "enum")
        if isinstance(value, (str, int, float)):
            return value
        if isinstance(value, (list, tuple)):
            return self._sequence(value)
        if isinstance(value, (set, frozenset)):
            return self._noted(sorted(self._items(value), key=_order), "set")
        if known := scalar(value):
            return self._noted(known[1], known[0])
        return self._object(value)

    def _object(self, value: Any) -> Any:
        if hasattr(type(value), "__dataclass_fields__"):
            fields = objects.declared_fields(value)
            return self._with_attributes(
                self._noted(self._mapping(fields), "object"), value, fields
            )
        if hasattr(type(value), "model_dump"):
            return self._noted(self.data(objects.dumped(value, stored=self.stored)), "object")
        if isinstance(value, Mapping):
            return self._mapping(value)
        if is_a(value, "numpy", "ndarray") or is_a(value, "numpy", "generic"):
            return self._numpy(value)
        if _TABLE_LIBRARIES & {base.__module__.partition(".")[0] for base in type(value).__mro__}:
            return self._table(value)
        if isinstance(value, MappingView) or any(is_a(value, *name) for name in _SEQUENCES):
            return self._noted(self._drawn(iter(value), value), "sequence")
        if isinstance(value, Iterator):
            return self._iterator(value)
        if fields := objects.instance_fields(value):
            return self._noted(self._mapping(fields), "object")
        raise Unstorable(value, "has no fields that can be read")

    def _table(self, value: Any) -> Any:
        """A DataFrame, a Series or the like, whose fields are not its data."""
        if not frames.is_frame(value):
            is_lazy = hasattr(type(value), "collect")
            raise Unstorable(value, "is not yet collected" if is_lazy else "")
        try:
            return self._frame(frames.as_frame(value))
        except frames.NoColumnKind as error:
            raise Unstorable(value, f"has {error} in a column") from None

    def _frame(self, frame: frames.Frame) -> Any:
        self.frames.append(frame)
        return self._noted({frames.FRAME: len(self.frames) - 1}, "table")

    def _numpy(self, value: Any) -> Any:
        """`tolist` alone would drop the names of fields and the unit of a time."""
        plain: Any
        if value.dtype.names:
            plain = {name: value[name] for name in value.dtype.names}
        elif value.dtype.kind in "mM":
            plain = list(value) if value.ndim else value[()]
        else:
            plain = value.tolist()
        if type(plain) is type(value):
            raise Unstorable(value, "has more digits than a float")
        return self._noted(self.data(plain), "array") if value.ndim else self.data(plain)

    def _sequence(self, value: Any) -> Any:
        data: Any = self._items(value)
        if isinstance(value, tuple):
            data = self._noted(data, "tuple")
            if names := getattr(type(value), "_fields", None):
                self.has_named_tuples = True
                data.notes[FIELDS] = list(map(str, names))
        return self._with_attributes(data, value, ())

    def _with_attributes(self, data: Any, value: Any, known: Container[str]) -> Any:
        """They were never part of a stored result, so one that cannot be read is no error."""
        more = objects.public_attributes(value, besides=known)
        if not more:
            return data
        self.has_notes = True
        return Noted(data, {ATTRIBUTES: Glance(self._within).data(more)})

    def _iterator(self, value: Iterator[Any]) -> Any:
        if isinstance(value, io.IOBase):
            raise Unstorable(value, "is an open file")
        self.was_lazy = True
        return self._noted(self._drawn(_guarded(value), value), "iterator")

    def _drawn(self, items: Iterator[Any], source: Any) -> list[Any]:
        limit = self._count + MOST_DRAWN
        drawn: list[Any] = []
        for item in items:
            self._count += 1
            drawn.append(self._member(item, len(drawn)))
            if self._count > limit:
                raise Unstorable(source, f"had not ended after {MOST_DRAWN:,} values")
        return drawn

    def _items(self, items: Any) -> list[Any]:
        self._count += len(items)
        return [
            item if type(item) in _AS_THEY_ARE else self._member(item, index)
            for index, item in enumerate(items)
        ]

    def _mapping(self, mapping: Mapping[Any, Any]) -> Any:
        self._count += len(mapping)
        members, kinds = {}, {}
        for key, item in mapping.items():
            if type(key) is not str or key in members:
                key, kind = self._key(key)
                kinds[str(key)] = kind
            members[key] = item if type(item) in _AS_THEY_ARE else self._member(item, key)
        alike = set(kinds.values())
        if alike <= {"text"}:
            return members
        self.has_notes = True
        is_uniform = len(alike) == 1 and len(kinds) == len(members)
        return Noted(members, {KEYS: alike.pop() if is_uniform else kinds})

    def _key(self, key: Any) -> tuple[str, str]:
        """Its text and its kind."""
        data = self.data(key)
        kind = data.notes.get(TYPE) if isinstance(data, Noted) else None
        if not self.stored and kind in (None, "tuple"):
            text = str(key)
        else:
            written = as_text(data, stored=False)
            text = json.loads(written) if written.startswith('"') else written
        return _OwnKey(text), kind or _kind_of_key(data)

    def _member(self, item: Any, step: str | int) -> Any:
        try:
            return self.data(item)
        except Unstorable as error:
            error.steps.insert(0, step)
            raise

    def _noted(self, data: Any, kind: str) -> Noted:
        self.has_notes = True
        return Noted(data, {TYPE: kind})


class Glance(Walk):
    """A walk that uses up no iterator, and marks what it cannot read in place of failing."""

    def __init__(self, within: Iterable[int] = ()) -> None:
        super().__init__(stored=False)
        self._within.update(within)
        self._objects: dict[int, Any] = {}

    def data(self, value: Any) -> Any:
        try:
            return super().data(value)
        except Unstorable:
            return NOT_STORED

    def _object(self, value: Any) -> Any:
        # The ways through a graph of objects are far more than its objects.
        if id(value) in self._objects:
            return "(as above)"
        if not type(value).__module__.startswith("numpy"):
            self._objects[id(value)] = value
        return super()._object(value)

    def _iterator(self, value: Iterator[Any]) -> Any:
        if isinstance(value, (io.StringIO, io.BytesIO)):
            return self.data(value.getvalue())
        return NOT_STORED

    def _frame(self, frame: frames.Frame) -> Any:
        return {"(columns)": [name for name, _ in frame.columns], **frames.digests(frame)}


class _OwnKey(str):
    """Any key as its text. Two keys with one text stay two."""

    __hash__, __eq__ = object.__hash__, object.__eq__


def _kind_of_key(key: Any) -> str:
    kinds = ((str, "text"), (bool, "boolean"), (int, "integer"), (float, "float"))
    return next((kind for base, kind in kinds if isinstance(key, base)), "null")


def _guarded(items: Iterator[Any]) -> Iterator[Any]:
    try:
        yield from items
    except Exception as error:
        raise IteratorRaised from error


def as_text(data: Any, stored: bool) -> str:
    indent = 2 if stored else None
    return unmarked(json.dumps(data, ensure_ascii=False, indent=indent, default=_bare))


def _order(data: Any) -> str:
    return json.dumps(data, sort_keys=True, default=_bare).replace(DIGITS, "")


def _bare(noted: Noted) -> Any:
    return noted.data


def _step(step: str | int) -> str:
    is_name = isinstance(step, str) and step.isidentifier()
    return f".{step}" if is_name else f"[{json.dumps(step, ensure_ascii=False)}]"
