"""A column of Python objects, whose kind is whatever its values share."""

from __future__ import annotations

import datetime as dt
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from json.encoder import encode_basestring
from typing import TYPE_CHECKING, Any

from . import columns
from .columns import NULL, ZONED, Column, NoColumnKind

_EPOCH = dt.datetime(1970, 1, 1)
_CLASSES = (
    ("enum", "Enum", "enum"),
    ("builtins", "str", "text"),
    ("builtins", "bool", "boolean"),
    ("builtins", "int", "integer"),
    ("builtins", "float", "float"),
    ("builtins", "bytes", "binary"),
    ("builtins", "bytearray", "binary"),
    ("builtins", "list", "list"),
    ("builtins", "tuple", "list"),
    ("builtins", "set", "set"),
    ("builtins", "frozenset", "set"),
    ("collections.abc", "Mapping", "struct"),
    ("decimal", "Decimal", "decimal"),
    ("datetime", "datetime", "timestamp"),  # Before `date`, of which it is a subclass.
    ("datetime", "date", "date"),
    ("datetime", "time", "time"),
    ("datetime", "timedelta", "duration"),
    ("numpy", "ndarray", "list"),
    ("numpy", "generic", "numpy"),
    ("uuid", "UUID", "named"),
    ("pathlib", "PurePath", "named"),
    ("builtins", "complex", "named"),
    ("fractions", "Fraction", "named"),
    ("pandas", "Period", "named"),
    ("pandas", "Interval", "named"),
)
"""Each class by its module and name, with its kind or the way to one. `named` becomes text."""

if TYPE_CHECKING:
    IsMissing = Callable[[Any], bool]


def is_none(value: Any) -> bool:
    return value is None


def of_objects(values: Sequence[Any], is_missing: IsMissing = is_none) -> Column:
    if set(map(type, values)) == {str}:
        return columns.scalars("text", values)
    typed = [_typed(value, is_missing) for value in values]
    kinds = {kind for kind, _ in typed} - {"null"}
    if not kinds:
        return columns.nulls(len(values))
    if len(kinds) == 1:
        return _of_one_kind(kinds.pop(), [value for _, value in typed], is_missing)
    return Column("mixed", [_mixed_cell(kind, value, is_missing) for kind, value in typed])


def _of_one_kind(kind: str, values: list[Any], is_missing: IsMissing) -> Column:
    if kind not in ("list", "struct"):
        return columns.scalars(kind, values)
    present = [value for value in values if value is not None]
    members = [member for value in present for member in value]
    lengths = [None if value is None else len(value) for value in values]
    if kind == "list":
        return columns.lists(of_objects(members, is_missing), lengths)
    if all(isinstance(key, str) for key in members):
        return _records(values, is_missing)
    held = of_objects([item for value in present for item in value.values()], is_missing)
    return columns.maps(of_objects(members, is_missing), held, lengths)


def _records(records: list[Mapping[str, Any] | None], is_missing: IsMissing) -> Column:
    """A key that one of them lacks stays absent there, which is not null."""
    by_key: dict[str, list[Any]] = {}
    for record in filter(None, records):
        for key, value in record.items():
            by_key.setdefault(key, []).append(value)
    fields = {key: of_objects(values, is_missing) for key, values in by_key.items()}
    remaining = {key: iter(column.cells) for key, column in fields.items()}

    def cell(record: Mapping[str, Any]) -> str:
        members = [f"{encode_basestring(key)}:{next(remaining[key])}" for key in record]
        return "{" + ",".join(members) + "}"

    kind = {"struct": {key: column.kind for key, column in fields.items()}}
    return Column(kind, [NULL if record is None else cell(record) for record in records])


def _mixed_cell(kind: str, value: Any, is_missing: IsMissing) -> str:
    """A date is `{"date": …}` here, so as not to be text."""
    if kind == "null":
        return NULL
    if kind in ("list", "struct"):
        return _mixed_holder(value, is_missing)
    (cell,) = columns.scalars(kind, [value]).cells
    return f'{{"{kind}":{cell}}}' if kind != "text" and cell.startswith('"') else cell


def _mixed_holder(holder: Any, is_missing: IsMissing) -> str:
    def mixed(values: Any) -> Column:
        return Column("mixed", [_mixed_cell(*_typed(v, is_missing), is_missing) for v in values])

    if isinstance(holder, list):
        return columns.lists(mixed(holder), [len(holder)]).cells[0]
    return columns.maps(mixed(holder), mixed(holder.values()), [len(holder)]).cells[0]


def _typed(value: Any, is_missing: IsMissing) -> tuple[str, Any]:
    """A value's kind, and the value as `columns.scalars` takes it."""
    if is_missing(value):
        return "null", None
    kind = _kind_of_class(type(value))  # type: ignore[arg-type]
    if kind in _OTHERS:
        return _typed(_OTHERS[kind](value), is_missing)
    if kind == "timestamp" and value.utcoffset() is not None:
        return ZONED, _since_epoch(value) - _nanoseconds(value.utcoffset())
    return kind, _PLAIN[kind](value) if kind in _PLAIN else value


@lru_cache(maxsize=256)
def _kind_of_class(found: type) -> str:
    for module, name, kind in _CLASSES:
        known = getattr(sys.modules.get(module), name, None)
        if isinstance(known, type) and issubclass(found, known):
            return kind
    raise NoColumnKind(f"a {found.__module__}.{found.__qualname__}")


def _from_numpy(value: Any) -> Any:
    """`item` would turn a time in nanoseconds into a bare integer."""
    pandas = sys.modules.get("pandas")
    if value.dtype.kind in "mM" and pandas:
        return (pandas.Timestamp if value.dtype.kind == "M" else pandas.Timedelta)(value)
    if value.dtype.kind in "mMV" or type(value.item()) is type(value):
        raise NoColumnKind(f"a numpy.{value.dtype}")
    return value.item()


def _nanoseconds(span: Any) -> int:
    microseconds = (span.days * 86_400 + span.seconds) * 10**6 + span.microseconds
    return int(microseconds * 1000 + getattr(span, "nanoseconds", 0))


def _since_epoch(moment: Any) -> int:
    days = moment.toordinal() - _EPOCH.toordinal()
    return int(days * 86_400 * 10**9 + _since_midnight(moment) + getattr(moment, "nanosecond", 0))


def _since_midnight(time: Any) -> int:
    seconds = (time.hour * 60 + time.minute) * 60 + time.second
    return int((seconds * 10**6 + time.microsecond) * 1000)


def _time_of_day(time: dt.time) -> int:
    if time.tzinfo is not None:
        raise NoColumnKind("a time of day with a zone")
    return _since_midnight(time)


_OTHERS: dict[str, Callable[[Any], Any]] = {
    "enum": lambda member: member.value,
    "numpy": _from_numpy,
    "named": str,
    "set": lambda members: sorted(members, key=repr),
}
"""What stands for a value that has no kind of its own."""
_PLAIN: dict[str, Callable[[Any], Any]] = {
    "integer": int,
    "float": float,
    "list": list,
    "timestamp": _since_epoch,
    "date": lambda date: date.toordinal() - _EPOCH.toordinal(),
    "time": _time_of_day,
    "duration": _nanoseconds,
}
