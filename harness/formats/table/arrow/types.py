"""Arrow's types as kinds of column, and its values as cells."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from arro3.core import Array, DataType, Field

from harness.formats.table import cells, kinds
from harness.formats.table.kinds import ColumnKind
from harness.values import AS_BYTES, Unreadable, Value, spelling

_LISTS = (
    DataType.is_list,
    DataType.is_large_list,
    DataType.is_fixed_size_list,
    DataType.is_list_view,
    DataType.is_large_list_view,
)


class Decoding(NamedTuple):
    """How the values of one Arrow type become cells."""

    kind: ColumnKind
    stored: DataType
    """The type to cast to first. Times are cast to integers, as Python's own lose nanoseconds."""
    cell: Callable[[Any], Value] | None = None
    """For a value that is not null, unless it is a cell already."""
    unit: int = 0
    """For a date, time or duration: the nanoseconds that 1 stands for."""

    def cells(self, array: Array) -> list[Value]:
        values: list[Any] = self.cast(array).to_pylist()  # type: ignore[assignment]
        if (cell := self.cell) is None:
            return values
        return [None if value is None else cell(value) for value in values]

    def cast(self, array: Array) -> Array:
        return array if array.type == self.stored else array.cast(self.stored)

    def one(self, value: Any) -> Value:
        return value if value is None or self.cell is None else self.cell(value)


def decoding(field: Field) -> Decoding:
    type = field.type
    if type.value_type is not None and not _is_list(type):  # A dictionary, or runs of values.
        return decoding(Field(field.name, type.value_type))
    if found := _scalar(type) or _temporal(type) or _nested(type):
        return found
    spelt = str(type).strip().removeprefix("arro3.core.DataType")
    raise Unreadable(
        f"`{field.name}` has the type {spelt}, which cannot be compared. "
        f"Write it as another type, or {AS_BYTES}"
    )


def _scalar(type: DataType) -> Decoding | None:
    if DataType.is_integer(type):
        return Decoding(kinds.INTEGER, type, cells.of_integer)
    if DataType.is_floating(type):
        return Decoding(kinds.FLOAT, DataType.float64(), cells.of_float)
    if DataType.is_numeric(type):
        return Decoding(kinds.DECIMAL, type, cells.of_decimal)
    if type in (DataType.string(), DataType.large_string(), DataType.string_view()):
        return Decoding(kinds.TEXT, type)
    binary = (DataType.binary(), DataType.large_binary(), DataType.binary_view())
    if type in binary or DataType.is_fixed_size_binary(type):
        return Decoding(kinds.BINARY, type, cells.of_binary)
    if DataType.is_boolean(type):
        return Decoding(kinds.BOOLEAN, type)
    return Decoding(kinds.NULL, type) if DataType.is_null(type) else None


def _temporal(type: DataType) -> Decoding | None:
    if DataType.is_date(type):
        kind, unit = (
            kinds.DATE,
            cells.DAY if DataType.is_date32(type) else spelling.NANOSECONDS["ms"],
        )
    elif type.time_unit is None:
        return None
    elif DataType.is_timestamp(type):
        kind, unit = (
            kinds.ZONED if type.tz else kinds.TIMESTAMP,
            spelling.NANOSECONDS[type.time_unit],
        )
    else:
        kind = kinds.TIME if DataType.is_time(type) else kinds.DURATION
        unit = spelling.NANOSECONDS[type.time_unit]
    stored = DataType.int32() if type.bit_width == 32 else DataType.int64()
    spell = cells.OF_NANOSECONDS[kind]
    return Decoding(kind, stored, lambda count: spell(count * unit), unit)


def _nested(type: DataType) -> Decoding | None:
    if DataType.is_struct(type):
        return _struct(type)
    if DataType.is_map(type):
        return _map(type)
    if not _is_list(type):
        return None
    item = decoding(type.value_field)
    stored = DataType.large_list(Field("item", item.stored))
    return Decoding(kinds.list_of(item.kind), stored, item.cell and partial(_items, item))


def _is_list(type: DataType) -> bool:
    return any(test(type) for test in _LISTS)


def _items(item: Decoding, values: list[Any]) -> Value:
    return list(map(item.one, values))


def _struct(type: DataType) -> Decoding:
    fields = {field.name: decoding(field) for field in type.fields}
    if len(fields) < len(type.fields):
        raise Unreadable("a struct in it has two fields of one name. Rename one of them.")
    return Decoding(
        kinds.struct_of({name: field.kind for name, field in fields.items()}),
        DataType.struct([Field(name, field.stored) for name, field in fields.items()]),
        lambda record: {name: fields[name].one(value) for name, value in record.items()},
    )


def _map(type: DataType) -> Decoding:
    from nanoarrow import c_schema  # arro3 does not tell what a map holds.

    key, value = (decoding(Field.from_arrow(part)) for part in c_schema(type).child(0).children)
    return Decoding(
        kinds.map_of(key.kind, value.kind),
        DataType.map(Field("key", key.stored, nullable=False), Field("value", value.stored), False),
        lambda entries: cells.of_map((key.one(k), value.one(v)) for k, v in entries),
    )
