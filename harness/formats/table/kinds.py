"""What a typed column holds. Its kind counts in a comparison; its width does not."""

from typing import Literal

from msgspec import Struct

KindName = Literal[
    "integer", "float", "decimal", "text", "boolean", "date", "time", "timestamp",
    "timestamp with zone", "duration", "binary", "list", "struct", "map", "null", "mixed",
]  # fmt: skip


class ColumnKind(Struct, frozen=True):
    """The kind of a column, or of something inside a nested one."""

    name: KindName
    parts: tuple[tuple[str, "ColumnKind"], ...] = ()
    """A struct's fields, a list's `item`, or a map's `key` and `value`."""

    @property
    def is_number(self) -> bool:
        return self.name in ("integer", "float", "decimal")

    @property
    def is_nested(self) -> bool:
        return self.name in ("list", "struct", "map")

    def __str__(self) -> str:
        if self.name == "struct":
            return f"struct of ({', '.join(f'{name}: {kind}' for name, kind in self.parts)})"
        inside = " to ".join(str(kind) for _, kind in self.parts)
        return f"{self.name} of {inside}" if inside else self.name


INTEGER = ColumnKind("integer")
FLOAT = ColumnKind("float")
DECIMAL = ColumnKind("decimal")
TEXT = ColumnKind("text")
BOOLEAN = ColumnKind("boolean")
DATE = ColumnKind("date")
TIME = ColumnKind("time")
TIMESTAMP = ColumnKind("timestamp")
ZONED = ColumnKind("timestamp with zone")
DURATION = ColumnKind("duration")
BINARY = ColumnKind("binary")
NULL = ColumnKind("null")
"""Of a column that holds only nulls and states no kind, so it agrees with any."""
MIXED = ColumnKind("mixed")
"""Of a column in which each cell has a type of its own, as in a sheet or in SQLite."""


def list_of(item: ColumnKind) -> ColumnKind:
    return ColumnKind("list", (("item", item),))


def struct_of(fields: dict[str, ColumnKind]) -> ColumnKind:
    return ColumnKind("struct", tuple(fields.items()))


def map_of(key: ColumnKind, value: ColumnKind) -> ColumnKind:
    return ColumnKind("map", (("key", key), ("value", value)))
