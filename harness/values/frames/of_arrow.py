"""Arrow objects as frames. Times are read as integers, since Python's have no nanoseconds."""

from __future__ import annotations

import importlib
import sys
from typing import Any

from . import columns
from .columns import ZONED, Column, Frame

_SCALARS = {
    "integer": "integer", "floating": "float", "decimal": "decimal", "boolean": "boolean",
    "string": "text", "large_string": "text", "string_view": "text", "binary": "binary",
    "large_binary": "binary", "fixed_size_binary": "binary", "binary_view": "binary",
}  # fmt: skip
"""By the test in `pyarrow.types` that finds each."""
_LISTS = ("list", "large_list", "fixed_size_list", "list_view", "large_list_view")
_MILLISECONDS_A_DAY = 86_400_000


def of_table(table: Any) -> Frame:
    """One that was made from a pandas frame has that frame's index, under the same rules."""
    named = [(name, column(values)) for name, values in zip(table.schema.names, table.columns)]
    metadata = table.schema.pandas_metadata or {}
    levels, stored = metadata.get("index_columns", []), dict(named)
    given = {each.get("field_name"): each["name"] for each in metadata.get("columns", [])}
    leading = []
    for number, level in enumerate(levels):
        if isinstance(level, dict):
            leading += _named_range(level, table.num_rows)
        elif level in stored:
            name, values = given.get(level, level), stored[level]
            if name is not None or len(levels) > 1 or values.kind != "integer":
                leading.append((columns.index_name(name, number, len(levels)), values))
    return Frame([*leading, *(each for each in named if each[0] not in levels)], table.num_rows)


def _named_range(level: dict[str, Any], size: int) -> list[tuple[str, Column]]:
    """A range is not among the columns, and is out of date once rows were added or taken away."""
    numbers = range(level["start"], level["stop"], level["step"])
    if level["name"] is None or len(numbers) != size:
        return []
    return [(str(level["name"]), columns.scalars("integer", numbers))]


def of_array(array: Any) -> Frame:
    return columns.series([], None, column(array))


def column(array: Any, nan_is_null: bool = False) -> Column:
    arrow = sys.modules["pyarrow"]
    if isinstance(array, arrow.ChunkedArray):
        parts = [
            column(chunk, nan_is_null) for chunk in array.chunks or [arrow.nulls(0, array.type)]
        ]
        return Column(parts[0].kind, [cell for part in parts for cell in part.cells])
    if isinstance(array, arrow.ExtensionArray):
        return column(array.storage, nan_is_null)
    if _is(array, "dictionary"):
        return columns.taken(column(array.dictionary, nan_is_null), array.indices.to_pylist())
    if _is(array, "null"):
        return columns.nulls(len(array))
    if _is(array, "date", "time", "timestamp", "duration"):
        return _times(array)
    if _is(array, "struct", "map", *_LISTS):
        return _nested(array, nan_is_null)
    return _scalars(array, nan_is_null)


def _is(array: Any, *names: str) -> bool:
    """An older pyarrow lacks some of the types, and their tests with them."""
    tests = (getattr(sys.modules["pyarrow"].types, f"is_{name}", None) for name in names)
    return any(test and test(array.type) for test in tests)


def _scalars(array: Any, nan_is_null: bool) -> Column:
    kind = next((kind for name, kind in _SCALARS.items() if _is(array, name)), None)
    if kind is None:
        raise columns.NoColumnKind(f"an Arrow {array.type}")
    if kind != "float":
        return columns.scalars(kind, array.to_pylist())
    values = array.cast("float64").to_pylist()
    return columns.scalars(kind, [v if v == v else None for v in values] if nan_is_null else values)


def _times(array: Any) -> Column:
    counts = array.view(f"int{array.type.bit_width}").to_pylist()
    if _is(array, "date"):
        scale = _MILLISECONDS_A_DAY if _is(array, "date64") else 1
        return columns.scalars("date", [count and count // scale for count in counts])
    kind = next(name for name in ("time", "timestamp", "duration") if _is(array, name))
    return columns.times(
        ZONED if getattr(array.type, "tz", None) else kind, counts, array.type.unit
    )


def _nested(array: Any, nan_is_null: bool) -> Column:
    arrow = sys.modules["pyarrow"]
    if _is(array, "struct"):
        parts = zip(array.type, array.flatten())
        fields = [(field.name, column(values, nan_is_null)) for field, values in parts]
        return columns.structs(fields, array.is_null().to_pylist())
    is_map = _is(array, "map")
    if is_map:
        array = array.view(arrow.list_(arrow.struct([array.type.key_field, array.type.item_field])))
    lengths = importlib.import_module("pyarrow.compute").list_value_length(array).to_pylist()
    if is_map:
        keys, values = (column(part, nan_is_null) for part in array.flatten().flatten())
        return columns.maps(keys, values, lengths)
    return columns.lists(column(array.flatten(), nan_is_null), lengths)
