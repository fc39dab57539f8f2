"""What a report says of a table before it lists any difference."""

from decimal import Decimal

from msgspec import Struct


class CellExample(Struct, frozen=True, gc=False):
    """One differing cell, with its values as canonical JSON, or `None` where a side has none."""

    path: str
    legacy_json: str | None
    rewrite_json: str | None


class ColumnSummary(Struct, frozen=True, kw_only=True):
    name: str
    cells: int
    """How many of its cells differ."""
    largest: Decimal | None = None
    """The largest absolute delta among those, if any is a pair of finite numbers."""
    examples: tuple[CellExample, ...] = ()


class TableSummary(Struct, frozen=True, kw_only=True):
    """Two tables in figures. Differences that an exception accepts are counted too."""

    output: str
    path: str = "$"
    """Of the table in its output, such as `$.orders` for a sheet."""
    legacy_rows: int
    rewrite_rows: int
    only_legacy: int = 0
    only_rewrite: int = 0
    columns: tuple[ColumnSummary, ...] = ()
    """Those that have a differing cell, in legacy's order."""

    @property
    def rows_differ(self) -> bool:
        return bool(self.only_legacy or self.only_rewrite or self.columns)
