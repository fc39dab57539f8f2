"""pandas objects as frames. NaN is their missing value, so it is null."""

from __future__ import annotations

import sys
from typing import Any

from . import columns, of_arrow
from .columns import ZONED, Column, Frame
from .objects import of_objects

_NUMBERS = {"i": "integer", "u": "integer", "f": "float", "b": "boolean"}
"""By NumPy's letter for each."""


def of_data_frame(frame: Any) -> Frame:
    named = [(str(name), _column(values)) for name, values in frame.items()]
    return Frame([*_index_columns(frame.index), *named], len(frame))


def of_series(series: Any) -> Frame:
    name = None if series.name is None else str(series.name)
    return columns.series(_index_columns(series.index), name, _column(series))


def of_array(array: Any) -> Frame:
    """An index, or an array such as `unique` gives."""
    return of_series(_as_series(array))


def _as_series(array: Any) -> Any:
    is_multiple = isinstance(array, sys.modules["pandas"].MultiIndex)
    flat = array.to_flat_index() if is_multiple else array
    return sys.modules["pandas"].Series(flat, dtype=flat.dtype)


def _index_columns(index: Any) -> list[tuple[str, Column]]:
    """An unnamed index of integers only numbers the rows, and so does an empty one of no kind."""
    has_no_kind = index.dtype == object and not len(index)
    if index.names == [None] and (index.dtype.kind in "iu" or has_no_kind):
        return []
    unnamed = index.set_names([None] * index.nlevels)  # Or a name could be taken for a position.
    names = [columns.index_name(name, n, index.nlevels) for n, name in enumerate(index.names)]
    return [
        (name, _column(_as_series(unnamed.get_level_values(n)))) for n, name in enumerate(names)
    ]


def _column(series: Any) -> Column:
    pandas, dtype = sys.modules["pandas"], series.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        return columns.taken(_column(_as_series(dtype.categories)), series.cat.codes.tolist())
    if isinstance(dtype, pandas.SparseDtype):
        return _column(series.sparse.to_dense())
    if isinstance(dtype, getattr(pandas, "ArrowDtype", ())):
        return of_arrow.column(series.array.__arrow_array__(), nan_is_null=True)
    if isinstance(dtype, pandas.StringDtype):
        return columns.scalars("text", _with_nulls(series.tolist(), series))
    if dtype.kind in "mM":
        return _times(series)
    if dtype.kind in _NUMBERS:
        return _numbers(series)
    return of_objects(series.tolist(), _is_missing)


def _numbers(series: Any) -> Column:
    kind = _NUMBERS[series.dtype.kind]
    if getattr(series.dtype, "itemsize", 0) > 8:
        raise columns.NoColumnKind(f"a numpy.{series.dtype}")
    values = _with_nulls(series.to_numpy(dtype=object).tolist(), series)
    if kind == "float":
        values = [value if value == value else None for value in values]
    return columns.scalars(kind, values)


def _times(series: Any) -> Column:
    kind = "duration" if series.dtype.kind == "m" else "timestamp"
    if getattr(series.dtype, "tz", None) is not None:
        kind, series = ZONED, series.dt.tz_convert(None)
    values = series.to_numpy()
    unit, _ = sys.modules["numpy"].datetime_data(values.dtype)
    return columns.times(kind, _with_nulls(values.astype("int64").tolist(), series), unit)


def _with_nulls(values: list[Any], series: Any) -> list[Any]:
    for position in series.isna().to_numpy().nonzero()[0].tolist():
        values[position] = None
    return values


def _is_missing(value: Any) -> bool:
    pandas = sys.modules["pandas"]
    return type(value) is not str and pandas.api.types.is_scalar(value) and bool(pandas.isna(value))
