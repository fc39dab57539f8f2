"""What `tolerances.toml` can say."""

from decimal import Decimal
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, field

ToleranceClass = Literal["derived", "heuristic", "regression", "constraint"]

CLASS_EPSILON: dict[str, Decimal] = {
    "derived": Decimal("1e-6"),
    "heuristic": Decimal("0.02"),
    "regression": Decimal("0.05"),
}

FORMATS = ("json", "jsonl", "csv", "html", "svg", "xml", "text", "bytes")
COMPARATOR_GROUP = "harness.comparators"


class Priority(Struct, frozen=True):
    field: str
    order: tuple[str | int, ...] | str


class Encodings(Struct, frozen=True):
    legacy: str | None = None
    rewrite: str | None = None


class Scoped(Struct, frozen=True, kw_only=True):
    """Where a rule or check applies. An empty scope is everywhere."""

    origin: str
    """Such as `tolerances.toml:9`."""
    suite: tuple[str, ...] = ()
    output: tuple[str, ...] = ()
    path: tuple[str, ...] = ()
    column: tuple[str, ...] = ()
    select: tuple[str, ...] = ()
    why: str = ""
    epsilon: Decimal | None = None
    relative: Decimal | None = None
    class_: ToleranceClass | None = field(default=None, name="class")
    hard: bool | None = None


class Rule(Scoped, frozen=True, kw_only=True):
    """A `[[rule]]`. An option is `None` where the rule does not set it."""

    noise: Literal["measured"] | None = None
    compare: Literal["exact", "ignore", "set", "facts", "partition", "ranking", "json"] | None = (
        None
    )
    key: tuple[str, ...] | None = None
    duplicates: Literal["ignore", "count"] | None = None
    allow: tuple[Literal["added"], ...] | None = None
    mask: tuple[str, ...] | None = None
    numbers: bool | None = None
    max_cer: Decimal | None = None
    max_wer: Decimal | None = None
    attributes: tuple[str, ...] | None = None
    embedded_json: dict[str, str] | None = None
    priority: Priority | None = None
    members: str | None = None
    noise_label: str | int | None = None
    ordered: bool | None = None
    skip_rows: Annotated[int, Meta(ge=0)] | None = None
    identical: bool | None = None
    issue: Annotated[int, Meta(ge=1)] | None = None
    format: str | None = None
    encoding: str | Encodings | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None


_SCOPE = ("origin", "suite", "output", "path", "column", "select", "why")
OPTIONS = tuple(name for name in Rule.__struct_fields__ if name not in _SCOPE)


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


class Tolerances(Struct, frozen=True):
    rules: tuple[Rule, ...] = ()
    checks: tuple[Check, ...] = ()
