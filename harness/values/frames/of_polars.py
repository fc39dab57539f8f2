"""Polars objects as frames. Times are read as integers, since Python's have no nanoseconds."""

from __future__ import annotations

from typing import Any

from . import columns
from .columns import ZONED, Column, Frame
from .objects import of_objects

_SCALARS = {
    "Int": "integer", "UInt": "integer", "Float": "float", "Decimal": "decimal",
    "Boolean": "boolean", "Binary": "binary", "String": "text", "Utf": "text",
    "Categorical": "text", "Enum": "text",
}  # fmt: skip
"""By the name of the type, without its width."""


def of_data_frame(frame: Any) -> Frame:
    return Frame([(series.name, _column(series)) for series in frame.get_columns()], frame.height)


def of_series(series: Any) -> Frame:
    return columns.series([], series.name, _column(series))


def _column(series: Any) -> Column:
    name = series.dtype.base_type().__name__.rstrip("0123456789")
    if name in _SCALARS:
        return columns.scalars(_SCALARS[name], series.to_list())
    if name in ("Date", "Time", "Datetime", "Duration"):
        return _times(series, name)
    if name in ("List", "Array", "Struct", "Map"):
        return _nested(series, name)
    if name in ("Object", "Null"):
        return of_objects(series.to_list())
    raise columns.NoColumnKind(f"a Polars {series.dtype}")


def _times(series: Any, name: str) -> Column:
    counts, dtype = series.to_physical().to_list(), series.dtype
    if name in ("Date", "Time"):
        return columns.scalars(name.lower(), counts)
    if name == "Duration":
        return columns.times("duration", counts, dtype.time_unit)
    return columns.times(ZONED if dtype.time_zone else "timestamp", counts, dtype.time_unit)


def _nested(series: Any, name: str) -> Column:
    if name == "Struct":
        fields = [
            (field, _column(series.struct[n])) for n, field in enumerate(series.struct.fields)
        ]
        return columns.structs(fields, series.is_null().to_list())
    if name == "Map":
        entries, lengths = _flattened(series.map.entries())
        return columns.maps(_column(entries.struct[0]), _column(entries.struct[1]), lengths)
    items, lengths = _flattened(series.arr.to_list() if name == "Array" else series)
    return columns.lists(_column(items), lengths)


def _flattened(lists: Any) -> tuple[Any, list[int | None]]:
    """`explode` would make a null of an empty list."""
    lengths = lists.list.len()
    return lists.filter(lengths > 0).explode(), lengths.to_list()
