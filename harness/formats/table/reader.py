"""What a table needs of the file that holds it."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence

Row = list[str]


class TableReader(ABC):
    """A header, and rows that can be read again and again."""

    header: Row
    size: int
    """The number of rows."""
    has_header = True
    """False where the file names no columns, and `header` only numbers them."""
    skipped_all = False
    """The file had content, and the rules passed over all of it."""

    @abstractmethod
    def batches(self, chosen: Sequence[int] | None = None) -> Iterator[list[Row]]:
        """The rows at these rising positions, or all of them, some at a time."""

    @abstractmethod
    def write(self, rows: list[Row]) -> str | bytes:
        """A file like this one that holds these rows, the first of which is the header."""

    def is_same_as(self, other: "TableReader") -> bool:
        """True only if every row is sure to be the same."""
        return False

    def raw_rows(self, other: "TableReader") -> Sequence[Hashable] | None:
        """The rows unparsed, if one that equals a raw row of `other` is sure to be that row."""
        return None
