"""A function's arguments as JSON that keeps their types, and back.

It is also loaded by its path into the user's interpreter, so it uses the standard library only.
"""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any
from uuid import UUID

_MARK, _FORMAT = "$format", "harness-call-1"


class UnstorableError(Exception):
    """Its text names the kind of value, as in "a socket"."""


def store_call(args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """Only a call that plain JSON cannot hold is marked as having tags."""
    writer = _Writer()
    try:
        call = {"args": writer.stored(list(args)), "kwargs": writer.stored(dict(kwargs))}
    except RecursionError:
        raise UnstorableError("data that holds itself or nests too deep") from None
    return {_MARK: _FORMAT, **call} if writer.has_tags else call


def restore_call(case: Any) -> Any:
    """A case without the mark is plain data, whatever its keys. Raises `ValueError`."""
    is_marked = isinstance(case, dict) and case.get(_MARK) == _FORMAT
    return _restored(case) if is_marked else case


def _moment_text(moment: datetime | time) -> str:
    """With the name of its zone, as RFC 9557 writes it. The offset tells which `fold` it is."""
    zone = moment.tzinfo
    if zone is None:
        return moment.isoformat()
    if type(zone) is timezone:
        if zone.tzname(None) != timezone(zone.utcoffset(None)).tzname(None):
            raise UnstorableError("a fixed time zone with a name of its own")
        return moment.isoformat()
    key = getattr(zone, "key", None)
    if type(zone).__module__ != "zoneinfo" or not key or not isinstance(moment, datetime):
        raise UnstorableError(f"a time zone of the class {type(zone).__name__}")
    return f"{moment.isoformat()}[{key}]"


def _read_datetime(text: str) -> datetime:
    written, _, key = text.partition("[")
    moment = datetime.fromisoformat(written)
    if not key:
        return moment
    from zoneinfo import ZoneInfo

    zoned = moment.replace(tzinfo=ZoneInfo(key.rstrip("]")))
    return zoned if zoned.utcoffset() == moment.utcoffset() else zoned.replace(fold=1)


# For each type: its tag, what is written under that, and how that is read.
_TAGS: dict[type, tuple[str, Callable[[Any], Any], Callable[[Any], Any]]] = {
    tuple: ("$tuple", list, tuple),
    set: ("$set", list, set),
    frozenset: ("$frozenset", list, frozenset),
    dict: ("$dict", lambda value: list(map(list, value.items())), dict),
    float: ("$float", repr, float),
    bytes: ("$bytes", bytes.hex, bytes.fromhex),
    bytearray: ("$bytearray", bytearray.hex, bytearray.fromhex),
    Decimal: ("$decimal", str, Decimal),
    Fraction: ("$fraction", str, Fraction),
    complex: ("$complex", repr, complex),
    UUID: ("$uuid", str, UUID),
    type(Path()): ("$path", str, Path),
    date: ("$date", date.isoformat, date.fromisoformat),
    time: ("$time", _moment_text, time.fromisoformat),
    datetime: ("$datetime", _moment_text, _read_datetime),
    timedelta: (
        "$timedelta",
        lambda t: [t.days, t.seconds, t.microseconds],
        lambda p: timedelta(*p),
    ),
    range: ("$range", lambda r: [r.start, r.stop, r.step], lambda parts: range(*parts)),
}
_READERS = {tag: read for tag, _, read in _TAGS.values()}


def _is_tag(value: dict[Any, Any]) -> bool:
    return len(value) == 1 and next(iter(value)) in _READERS


class _Writer:
    has_tags = False

    def stored(self, value: Any) -> Any:
        """Types must match exactly, since a subclass would come back as something else."""
        kind = type(value)
        if value is None or kind in (str, int, bool) or (kind is float and math.isfinite(value)):
            return value
        if kind is list:
            return [self.stored(item) for item in value]
        if kind is dict and all(type(key) is str for key in value) and not _is_tag(value):
            return {key: self.stored(item) for key, item in value.items()}
        if kind not in _TAGS:
            name = kind.__name__
            raise UnstorableError(f"{'an' if name[0] in 'AEIOaeio' else 'a'} {name}")
        self.has_tags = True
        tag, write, _ = _TAGS[kind]
        content = self.stored(write(value))
        return {tag: sorted(content, key=json.dumps) if kind in (set, frozenset) else content}


def _restored(value: Any) -> Any:
    if isinstance(value, list):
        return [_restored(item) for item in value]
    if not isinstance(value, dict):
        return value
    members = {key: _restored(item) for key, item in value.items()}
    if not _is_tag(members):
        return members
    ((tag, content),) = members.items()
    try:
        return _READERS[tag](content)
    except (ValueError, TypeError, ArithmeticError, LookupError, AttributeError, OSError):
        raise ValueError(f"its `{tag}` cannot be {json.dumps(value[tag])[:60]}") from None
