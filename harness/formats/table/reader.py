"""What a table needs of the file that holds it."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from harness.formats.table.forms import Form
from harness.formats.table.kinds import ColumnKind
from harness.values import Value, batched

if TYPE_CHECKING:
    from harness.formats.table.database import DuckDatabase

Row = list[Value]
"""Text in an untyped table. In a typed one, a cell as `cells.py` spells it for every column."""
_BATCH_ROWS = 256


class Scan(ABC):
    """A way for a table's rows into the engine that does not lead through Python's objects."""

    forms: list[Form]
    """The best form in which it can give each column. A typed table can also give `SPELT`."""

    @abstractmethod
    def select(self, database: "DuckDatabase", wanted: dict[int, Form]) -> str:
        """A query for each row's `pos`, and for `c3` if the column at position 3 is wanted."""


class TableReader(ABC):
    """A header, and rows that can be read again and again."""

    header: list[str]
    size: int
    """The number of rows."""
    kinds: list[ColumnKind] | None = None
    """Of each column, or `None` where all cells are untyped text."""
    kinds_count = True
    """False where only values count, as between two database engines. One side is enough."""
    default_key: tuple[str, ...] = ()
    """The columns that name a row where no rule gives a `key`."""
    ordered = False
    """Whether the order of rows counts until a rule gives a `key` or `ordered = false`."""
    partitions: frozenset[str] = frozenset()
    """The columns that folders such as `year=2024` give. They state no kind and no position."""
    has_header = True
    """False where the file names no columns, and `header` only numbers them."""
    skipped_all = False
    """The file had content, and the rules passed over all of it."""

    @abstractmethod
    def batches(self, chosen: Sequence[int] | None = None) -> Iterator[list[Row]]:
        """The rows at these rising positions, or all of them, some at a time."""

    def write(self, rows: list[Row]) -> str | bytes | None:
        """For `audit`: a file like this one with these rows, the first of which is the header."""
        return None

    def note_old_names(self, header: list[str]) -> None:  # noqa: B027
        """The header as `renamed` has it, for a reader whose cells can name columns."""

    def whereabouts(self, row: int, column: int | None) -> str:
        """Where a person finds a row, or a cell of it, in the file. Both count from 0."""
        return f"row {row + 1}"

    def scan(self) -> Scan | None:
        """A quicker way for a large table into the engine than through `batches`."""
        return None

    def is_same_as(self, other: "TableReader") -> bool:
        """True only if every row is sure to be the same."""
        return False

    def raw_rows(self, other: "TableReader") -> Sequence[Hashable] | None:
        """The rows unparsed, if one that equals a raw row of `other` is sure to be that row."""
        return None


def in_batches(rows: Iterable[Row], chosen: Sequence[int] | None = None) -> Iterator[list[Row]]:
    """`TableReader.batches`, for a reader that can only go through all of its rows."""
    yield from batched(rows if chosen is None else _at(iter(rows), chosen), _BATCH_ROWS)


def _at(rows: Iterator[Row], positions: Sequence[int]) -> Iterator[Row]:
    passed = 0
    for position in positions:
        yield from islice(rows, position - passed, position - passed + 1)
        passed = position + 1
