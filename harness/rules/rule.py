"""What `tolerances.toml` can say."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

from msgspec import UNSET, Struct, field
from msgspec.structs import replace

from harness.rules.options import OPTIONS, Option, PlaceKind, ToleranceClass

ASSERTIONS = ("equals", "min", "max", "one_of", "empty", "greater_than", "rejected")
CLASS_EPSILON: dict[str, Decimal] = {
    "derived": Decimal("1e-6"),
    "heuristic": Decimal("0.02"),
    "regression": Decimal("0.05"),
}


class Scoped(Struct, frozen=True, kw_only=True):
    """Where a rule or check applies. An empty scope is everywhere."""

    origin: str
    """Such as `tolerances.toml:9`."""
    suite: tuple[str, ...] = ()
    output: tuple[str, ...] = ()
    table: tuple[str, ...] = ()
    """Sheets or database tables. Like `output`, it narrows whatever place is named."""
    path: tuple[str, ...] = ()
    column: tuple[str, ...] = ()
    select: tuple[str, ...] = ()
    why: str = ""

    @property
    def place_kinds(self) -> list[PlaceKind]:
        """Once the entry is validated, at most one."""
        kinds: tuple[PlaceKind, ...] = ("path", "column", "select")
        return [kind for kind in kinds if getattr(self, kind)]

    @property
    def place_kind(self) -> PlaceKind:
        return next(iter(self.place_kinds), "whole")

    @property
    def places(self) -> tuple[str, ...]:
        return self.path or self.column or self.select


class Rule(Scoped, frozen=True, kw_only=True):
    """A `[[rule]]`. Each option is also an attribute, which is `None` where it is not set."""

    options: dict[str, Any] = {}

    def __getattr__(self, name: str) -> Any:
        if name.rstrip("_") not in OPTIONS:
            raise AttributeError(name)
        return self.options.get(name.rstrip("_"))

    def given(self) -> list[tuple[Option, Any]]:
        return [(OPTIONS[name], value) for name, value in self.options.items()]

    def keeping(self, wanted: Callable[[Option], bool]) -> "Rule":
        """The same rule with only some of its options."""
        return replace(self, options={o.name: value for o, value in self.given() if wanted(o)})


class BuiltInRule(Rule, frozen=True, kw_only=True):
    """One that the harness adds. On its place, it wins over every rule of the user's."""


class Check(Scoped, frozen=True, kw_only=True):
    """A `[[check]]`: something that holds of the rewrite alone."""

    case: tuple[str, ...] = ()
    min: Decimal | None = None
    max: Decimal | None = None
    equals: Any = UNSET
    one_of: tuple[Any, ...] | None = None
    empty: bool | None = None
    greater_than: str | None = None
    rejected: bool | None = None
    epsilon: Decimal | None = None
    relative: Decimal | None = None
    class_: ToleranceClass | None = field(default=None, name="class")
    hard: bool | None = None

    @property
    def assertions(self) -> list[str]:
        """The names of those that it makes."""
        unset = {"equals": UNSET}
        return [name for name in ASSERTIONS if getattr(self, name) is not unset.get(name)]


class Tolerances(Struct, frozen=True):
    rules: tuple[Rule, ...] = ()
    checks: tuple[Check, ...] = ()

    @property
    def reasons(self) -> dict[str, str]:
        """Each rule's `why`, by its origin."""
        return {rule.origin: rule.why for rule in self.rules if rule.why}
