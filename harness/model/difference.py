"""What a comparison finds."""

import json
from decimal import Decimal
from enum import StrEnum
from typing import Any

from msgspec import Struct

from harness.model.tables import TableSummary


class Kind(StrEnum):
    CHANGED = "changed"
    ADDED = "added"
    REMOVED = "removed"
    TYPE = "type"
    ORDER = "order"
    CHECK = "check"


class Former(Struct, frozen=True, gc=False):
    """A difference's path and values as release 0.1 wrote them, and as its pins hold them."""

    path: str
    legacy_json: str | None
    rewrite_json: str | None


class Difference(Struct, frozen=True, kw_only=True, gc=False):
    """One place where the rewrite departs from the baseline, or fails a check.

    Values are held as canonical JSON text, so that no digit is lost and an exception can pin them.
    """

    output: str
    path: str
    pattern: str
    """The path with indices and data keys wildcarded; differences that share it are one cause."""
    kind: Kind
    legacy_json: str | None = None
    """`None` where the side has nothing at this place."""
    rewrite_json: str | None = None
    message: str = ""
    """A few words that hold for the whole cause, such as `text changed`."""
    detail: str = ""
    """What only this difference can say, such as the offset of the first changed byte."""
    epsilon: Decimal = Decimal(0)
    relative: Decimal = Decimal(0)
    rule: str | None = None
    hard: bool = False
    unordered: bool = False
    """A whole item of a set, so the position in its path means nothing."""
    byte_change: str = ""
    """Under `identical`: a digest of how the whole output's bytes differ."""
    anchor: str = ""
    """Where something was added, if its place counts and the path does not fix it."""
    any_length: str = ""
    """For an added or removed column with one value in all its cells, if it has any: its JSON with
    that value in place of their digest, which is the same for a table of any length."""
    former: Former | None = None
    """Only where that is not how they are written today."""
    issue: int | None = None
    """The issue whose exception accepts it."""
    unlisted: int = 0
    """If not 0, it has no values, and stands for so many at its pattern that were only counted."""

    @property
    def count(self) -> int:
        return self.unlisted or 1

    @property
    def legacy(self) -> Any:
        return None if self.legacy_json is None else json.loads(self.legacy_json)

    @property
    def rewrite(self) -> Any:
        return None if self.rewrite_json is None else json.loads(self.rewrite_json)


BY_FORMAT = "the format"
"""The `rule` of an allowance that no rule made."""


class Allowance(Struct, frozen=True, kw_only=True, gc=False):
    """What one rule let through at one pattern."""

    rule: str
    option: str
    """The freedom that was used: `epsilon`, `ignore`, `mask`, `set`, `allow` and so on."""
    output: str
    pattern: str
    count: int
    largest: float = 0.0
    """For a numeric freedom, the largest absolute delta or error rate."""
    epsilon: float = 0.0
    """The bound that was in force there. Under `relative` it varies: `largest` over `share`."""
    absolute: float = 0.0
    relative: float = 0.0
    """Both only under `relative`: the rule's own figures. A number gets the larger bound."""
    share: float = 0.0
    """The largest share of its own bound that any delta used."""

    @property
    def is_bounded(self) -> bool:
        return bool(self.epsilon or self.relative)


class Movement(Struct, frozen=True, kw_only=True, gc=False):
    """The finite numbers that are not equal at one pattern, whether within tolerance or not."""

    output: str
    pattern: str
    count: int
    total: float
    """The sum of rewrite minus legacy."""
    largest: Decimal
    share: float | None
    """The largest delta as a share of its bound; `None` where the bound is zero."""
    sample: tuple[float, ...]
    """Signed deltas: all of them, or an even sample of at most 200."""
    bound: float = 0.0
    """The bound, where all of the numbers have the same."""


class Comparison(Struct, frozen=True, kw_only=True):
    """The whole result of comparing two sets of outputs. Every difference is in it or counted."""

    differences: tuple[Difference, ...] = ()
    allowances: tuple[Allowance, ...] = ()
    movements: tuple[Movement, ...] = ()
    tables: tuple[TableSummary, ...] = ()
    compared: int = 0
    """How many outputs had anything left to compare once the rules' ignores were applied."""
    passed_over: frozenset[str] = frozenset()
    """The names of the others."""
    unread: tuple[str, ...] = ()
    """For each output that passed as identical bytes and cannot be read, its name and the fault."""
    other_bytes: tuple[str, ...] = ()
    """The outputs that passed, though release 0.1 would have failed them for their bytes."""

    @property
    def difference_count(self) -> int:
        return sum(found.count for found in self.differences)

    @property
    def equal(self) -> bool:
        return self.compared > 0 and not self.differences

    def to_frame(self) -> Any:
        """The differences as a pandas DataFrame, with a row for each."""
        from harness.model.to_frame import differences_as_frame

        return differences_as_frame(self.differences)

    def __bool__(self) -> bool:
        """Or `assert compare(a, b)` would always pass."""
        raise TypeError("a Comparison is neither true nor false. Use its `equal`.")
