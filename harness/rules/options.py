"""Every option of a `[[rule]]`, each as one row that all the rest of the harness reads."""

from decimal import Decimal
from enum import Enum, auto
from functools import partial
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

PlaceKind = Literal["whole", "table", "path", "column", "select"]
ToleranceClass = Literal["derived", "heuristic", "regression", "constraint"]
GROUPINGS = ("facts", "partition", "ranking")
READINGS = ("timestamp", "id")
"""The values of `compare` that say what a value is. They reach below their place."""


class Looser(Enum):
    """Which change to an option the gate calls a loosening."""

    WHEN_CHANGED = auto()
    WHEN_SET = auto()
    WHEN_HIGHER = auto()
    WHEN_SHORTER = auto()
    WHEN_UNSET = auto()


class Option(Struct, frozen=True):
    """One key of a rule. The defaults are the careful ones for an option that frees something."""

    name: str
    type: Any
    """What a rule may give, as a type that msgspec can check."""
    looser: Looser = Looser.WHEN_CHANGED
    needs_reason: bool = True
    neutral: tuple[object, ...] = ()
    """The values that free nothing, such as `false`."""
    places: tuple[PlaceKind, ...] = ("whole", "path", "column", "select")
    used_by: tuple[PlaceKind, ...] = ()
    """If any are named, only formats that have such places read it."""
    inherited: bool = True
    cleared_by_exact: bool = True
    between_runs: bool = True
    """Whether it also holds between two runs of one side."""
    numeric: bool = False
    """A tolerance of some kind, which never reaches into a fact."""
    order_counts: bool = False
    """Whether a table of values means something else in another order."""
    needs_compare: str | None = None
    clashes_with: tuple[str, ...] = ()
    """The values of `compare` beside which it means nothing."""

    def frees(self, value: object) -> bool:
        return self.needs_reason and value not in self.neutral

    def ends_at_exact(self, value: object) -> bool:
        return self.cleared_by_exact and value not in self.neutral


class Priority(Struct, frozen=True):
    field: str
    order: tuple[str | int, ...] | str


class Encodings(Struct, frozen=True):
    legacy: str | None = None
    rewrite: str | None = None


_UNMEASURED = ("exact", "ignore", "id", *GROUPINGS)
_numeric = partial(Option, numeric=True, clashes_with=(*_UNMEASURED, "timestamp"))
_spelling = partial(Option, looser=Looser.WHEN_SET, clashes_with=("exact", "ignore"))
_switch = partial(_spelling, type=bool, neutral=(False,))
_freedom = partial(Option, clashes_with=("ignore",))
_demand = partial(Option, needs_reason=False, cleared_by_exact=False, clashes_with=("ignore",))
_reading = partial(Option, needs_reason=False, cleared_by_exact=False, places=("whole",))
_of_arrays = partial(Option, inherited=False, needs_reason=False)
_Compare = Literal[
    "exact", "ignore", "set", "facts", "partition", "ranking", "json", "timestamp", "id"
]
_Texts = tuple[str, ...]
_UNPAIRED = ("ignore", "partition", "ranking")

CORE_OPTIONS: list[Option] = [
    _numeric("epsilon", Decimal, Looser.WHEN_HIGHER, clashes_with=_UNMEASURED),
    _numeric("relative", Decimal, Looser.WHEN_HIGHER),
    _numeric("noise", Literal["measured"], Looser.WHEN_SET, between_runs=False),
    _numeric("numbers", bool, Looser.WHEN_SET, neutral=(False,)),
    _numeric("max_cer", Decimal, Looser.WHEN_HIGHER, between_runs=False),
    _numeric("max_wer", Decimal, Looser.WHEN_HIGHER, between_runs=False),
    _freedom("class", ToleranceClass),
    Option("compare", _Compare, neutral=("exact",), inherited=False),
    _of_arrays("key", _Texts, places=("whole", "path"), clashes_with=_UNPAIRED),
    _of_arrays(
        *("duplicates", Literal["ignore", "count"], Looser.WHEN_SET),
        needs_reason=True,
        neutral=("count",),
        places=("whole", "path", "select"),
        clashes_with=_UNPAIRED,
    ),
    _of_arrays("priority", Priority, Looser.WHEN_UNSET, needs_compare="facts", between_runs=False),
    _of_arrays("members", str, needs_compare="partition"),
    _of_arrays("noise_label", str | int, needs_compare="partition"),
    _freedom("allow", tuple[Literal["added"], ...], Looser.WHEN_SET, between_runs=False),
    _freedom("mask", _Texts, Looser.WHEN_SET),
    _spelling("same", tuple[_Texts, ...]),
    _switch("null_is_absent", used_by=("path",)),
    _switch("ignore_case"),
    _switch("trim"),
    Option("timezone", str, needs_compare="timestamp"),
    _spelling("renamed", dict[str, str], looser=Looser.WHEN_CHANGED, used_by=("path", "column")),
    # An id also binds the others, so that taking one away can let something pass.
    _spelling("ids", _Texts, looser=Looser.WHEN_CHANGED, clashes_with=("exact", "ignore", "id")),
    Option("namespace", Annotated[str, Meta(min_length=1)]),
    _freedom(
        "attributes", _Texts, Looser.WHEN_SHORTER, places=("whole", "select"), used_by=("select",)
    ),
    Option("embedded_json", dict[str, str], places=("whole", "select"), used_by=("select",)),
    Option("ordered", bool, Looser.WHEN_UNSET, neutral=(True,), places=("whole", "path")),
    Option(
        "skip_rows",
        Annotated[int, Meta(ge=0)],
        neutral=(0,),
        places=("whole",),
        used_by=("column",),
    ),
    Option("issue", Annotated[int, Meta(ge=1)], cleared_by_exact=False),
    _demand("hard", bool, Looser.WHEN_UNSET),
    _demand("identical", bool, Looser.WHEN_UNSET, places=("whole",)),
    _demand(
        "whitespace",
        Literal["exact"],
        Looser.WHEN_UNSET,
        places=("whole", "select"),
        used_by=("select",),
    ),
    _reading("format", str),
    _reading("encoding", str | Encodings),
    _reading("delimiter", str, used_by=("column",)),
    _reading("decimal", Literal[".", ","], used_by=("column",)),
]
OPTIONS = {option.name: option for option in CORE_OPTIONS}
"""A format adds its own when it is loaded."""
SETTINGS = {
    "tolerance": OPTIONS["epsilon"],
    "read_as": Option("read_as", str),
    "seconds": Option("seconds", Decimal, Looser.WHEN_HIGHER, numeric=True),
}
"""The rows for what a policy holds under a name that no rule writes."""
