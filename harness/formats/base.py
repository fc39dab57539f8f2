"""What a format is: how to read and compare one kind of output."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from random import Random
from typing import Any, Generic, Protocol, TypeVar

from harness.diff import UNKNOWN, Found, Unknown
from harness.formats.changes import Edits
from harness.formats.context import Context
from harness.formats.cutting import Holds, cut_text
from harness.model import Difference, Output
from harness.rules import CORE_OPTIONS, Option, PlaceKind, Rule
from harness.values import MAX_FILE_BYTES, Value, require_size

WHOLE_OUTPUT_OPTIONS = ("compare", "class", "hard", "identical", "format")
"""Those that make a difference to an output whatever is in it."""


class Comparator(Protocol):
    """The least that a plugin can be. It gets no options, checks or audit, as a `Format` does."""

    def read(self, content: bytes, context: Context) -> Any:
        """One side, parsed. Raises `ValueError`, saying what is wrong, if it is malformed."""

    def compare(self, legacy: Any, rewrite: Any, context: Context) -> None:
        """Tells `context` of every difference between two results of `read`."""


class UntypedText(str):
    """Text from a format that has no types, which a check may also read as a number."""

    decimal = "."


D = TypeVar("D")


class Format(ABC, Generic[D]):
    """One kind of output, which `read` turns into a document of type `D`.

    Only `read` and `compare` are needed. Without one of the other methods, whatever depends on
    it fails or is left out; nothing passes for want of it.
    """

    name: str
    suffixes: tuple[str, ...] = ()
    options: tuple[Option, ...] = ()
    """The keys that it adds to `[[rule]]`."""
    places: tuple[PlaceKind, ...] = ()
    """The kinds of place inside it that rules and checks can name."""
    max_bytes: int = MAX_FILE_BYTES
    """The largest file that it takes on. A pair of that size should fit in about 4 GB."""

    @abstractmethod
    def read(self, output: Output, context: Context) -> D:
        """One side, parsed. Raises `ValueError`, saying what is wrong, if it is malformed."""

    @abstractmethod
    def compare(self, legacy: D, rewrite: D, context: Context) -> None:
        """Tells `context` of every difference between two documents."""

    def reader_of(self, output: Output) -> "Format[Any]":
        """The format that reads an output, which may have been `written_as` another."""
        return self

    def require_size(self, output: Output) -> None:
        """Quickly refuses an output that is too large to `read`."""
        require_size(output.size, self.max_bytes)

    def places_under(self, rules: list[Rule]) -> tuple[PlaceKind, ...]:
        return self.places

    def takes(self, option: Option) -> bool:
        """Whether the option can make any difference to an output of this format."""
        if option not in CORE_OPTIONS:
            return option in self.options
        return not option.used_by or not {*option.used_by}.isdisjoint(self.places)

    def narrowed(self, document: D, tables: tuple[str, ...]) -> D:
        """Where `places` has `table`: the document with only the tables that these globs name."""
        return document

    def find(self, document: D, kind: PlaceKind, place: str) -> Iterator[Found]:
        """For checks: the values at a path, column or selector, or else the whole content."""
        return iter(())

    def has_place(self, document: D, kind: PlaceKind, place: str) -> bool:
        return next(self.find(document, kind, place), None) is not None

    def names(self, document: D) -> Iterator[tuple[PlaceKind, str]]:
        """What a rule could name in it, from which `audit` corrects a misspelt one."""
        return iter(())

    def value_at(self, document: D, path: str) -> Value | Unknown:
        """For promoted exceptions: the one value at a reported path, or `ABSENT`."""
        return UNKNOWN

    def place_of(self, found: Difference, asked: str) -> tuple[PlaceKind, str] | None:
        """How a rule names the place of a difference that the user selected as `asked`."""
        return ("path", asked) if found.path.startswith("$") else None

    def table_of(self, found: Difference) -> str | None:
        """The name of the table that a difference is in, if the document holds several."""
        return None

    def canonical_form(self, document: D) -> str | None:
        """The compared parts, written in one way; `None` if those are the bytes themselves."""
        return None

    def holds_hard(self, document: D) -> bool:
        """Whether a `hard` rule may name a place inside it."""
        return bool(self.places)

    def has_content(self, document: D) -> bool | None:
        """Whether the rules leave anything to compare; `None` if it cannot tell."""
        return None

    def changes(self, document: D, random: Random) -> Edits[str] | Edits[bytes] | None:
        """For `audit`: the document written back as it is, and changes that must be noticed."""
        return None

    def draws(self, found: Difference) -> bool:
        """Whether `pictures` can show this difference."""
        return False

    def pictures(self, legacy: Output, rewrite: Output, found: Difference) -> list[bytes]:
        """For the HTML report: a PNG of each side, and perhaps one of where they differ."""
        return []

    def shrink(self, text: str, holds: Holds[str]) -> str:
        """For `shrink`: less of an input in this format, of which `holds` is still true."""
        return cut_text(text, holds)


class ComparatorFormat(Format[Any]):
    """A plugin that has only the two methods of a `Comparator`."""

    places = ("path",)

    def __init__(self, comparator: Comparator) -> None:
        self._comparator = comparator

    def read(self, output: Output, context: Context) -> Any:
        return self._comparator.read(output.read(), context)

    def compare(self, legacy: Any, rewrite: Any, context: Context) -> None:
        self._comparator.compare(legacy, rewrite, context)

    def has_place(self, document: Any, kind: PlaceKind, place: str) -> bool:
        return True  # It cannot be looked into, and `audit` must not call its rules dead.
