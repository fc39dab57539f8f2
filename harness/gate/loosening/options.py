"""A rule as single settings, and which of two values of a setting is the stricter."""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import msgspec
from msgspec import Struct

from harness.rules import (
    READINGS,
    Looser,
    Option,
    Rule,
    Scope,
    is_deeper,
    is_exact,
    option_behind,
    rank,
    same_place,
    scopes_of,
    settings,
)

MASK = "mask "
"""With a pattern after it, an option of its own: masks add up."""
IDS = "ids "
"""The same for `ids`. Its value is the namespace."""


_SPLIT_OFF = {
    "ignore": Option("ignore", bool, Looser.WHEN_SET),
    "ordered": Option("ordered", bool, Looser.WHEN_UNSET, cleared_by_exact=False),
    "unordered": Option("unordered", bool, Looser.WHEN_SET, places=("whole",)),
}


def row_of(option: str) -> Option:
    """The traits of one of the names that `options_of` gives."""
    return _SPLIT_OFF.get(option) or option_behind(option.partition(" ")[0])


class Setting(Struct, frozen=True):
    """What one rule says of one option in one scope. A `value` of `None` is the default."""

    scope: Scope
    rank: tuple[bool, ...]
    value: Any
    rule: Rule

    def has_scope_of(self, other: "Setting") -> bool:
        a, b = self.scope, other.scope
        same_holder = (a.output, a.table) == (b.output, b.table)
        return self.rank[:-1] == other.rank[:-1] and same_holder and same_place(a, b)

    def is_twin_of(self, other: "Setting") -> bool:
        """Whether it wins and loses against the same others."""
        return self.rank == other.rank and self.has_scope_of(other)

    def always_beats(self, other: "Setting") -> bool:
        if same_place(self.scope, other.scope):
            return self.rank > other.rank
        return is_deeper(self.scope, other.scope)


def options_of(rule: Rule) -> dict[str, Any]:
    """Options whose values do not line up from strict to loose are split into some that do."""
    found = {n: None if v in row_of(n).neutral else v for n, v in settings(rule).items()}
    found |= {f"{MASK}{pattern}": True for pattern in rule.mask or ()}
    found |= {f"{IDS}{pattern}": rule.namespace or "" for pattern in rule.ids or ()}
    if rule.compare == "id":
        found["read_as"] = f"id in the namespace {rule.namespace}" if rule.namespace else "id"
    if rule.compare is not None:
        found["ignore"] = rule.compare == "ignore"
        found["compare"] = None if rule.compare in ("exact", "ignore", *READINGS) else rule.compare
    if rule.ordered is not None:
        found["unordered"] = not rule.ordered
    if is_exact(rule):
        found = {name: value for name, value in found.items() if value is not None}
    # `false` is the default, except of an option such as `header`, which is on until then.
    unset = [n for n, value in found.items() if value is False and True not in row_of(n).neutral]
    return found | dict.fromkeys(unset)


def settings_of(rule: Rule, option: str) -> Iterator[Setting]:
    own = options_of(rule)
    for scope in scopes_of(rule):
        if own.get(option) is not None or (option in own and not is_exact(rule)):
            yield Setting(scope, (*rank(rule), True), own[option], rule)
        elif option in own or (is_exact(rule) and _is_cleared(option, scope)):
            # `exact` clears first, so a rule of its own rank can still set the option.
            yield Setting(scope, (*rank(rule), not row_of(option).cleared_by_exact), None, rule)


def _is_cleared(option: str, scope: Scope) -> bool:
    elsewhere = scope.kind in ("path", "column") and "path" not in row_of(option).places
    return row_of(option).cleared_by_exact and not elsewhere


def is_as_strict(option: str, new: Any, old: Any) -> bool:
    """Whether `new` lets nothing pass that `old` did not. `None` is the default."""
    looser = row_of(option).looser
    if row_of(option).order_counts and list(new or ()) != list(old or ()):
        return False
    if new == old or looser is Looser.WHEN_UNSET:
        return bool(new == old) or old is None
    if new is None:
        return looser is not Looser.WHEN_CHANGED or (option, old) == ("compare", "set")
    if old is None:
        return False
    if option == "tolerance":
        return bool(new.epsilon <= old.epsilon and new.relative <= old.relative)
    if looser is Looser.WHEN_SHORTER:
        return set(old) <= set(new)
    return looser is Looser.WHEN_HIGHER and bool(new <= old)


def change_in_words(option: str, old: Any, new: Any) -> str:
    if option == "tolerance":
        return f"ε {_tolerance(old)} -> {_tolerance(new)}"
    if option.startswith(MASK):
        return f"the mask `{option.removeprefix(MASK)}` applies"
    if option.startswith(IDS):
        does = "no longer bind the others" if new is None else "are ids"
        return f"matches of `{option.removeprefix(IDS)}` {does}{f' in `{new}`' if new else ''}"
    plain = {"ignore": "is ignored", "unordered": "its order is free", "hard": "is no longer hard"}
    if option == "duplicates":
        return "duplicates are ignored"
    name = {"read_as": "compare", "seconds": "epsilon"}.get(option, option)
    return plain.get(option) or f"`{name}` {spelt(old)} -> {spelt(new)}"


def spelt(value: object) -> str:
    if isinstance(value, Decimal):
        return _number(value)
    plain = msgspec.to_builtins(value, enc_hook=str)
    return "none" if value is None else json.dumps(plain, ensure_ascii=False)


def _tolerance(tolerance: Any) -> str:
    if tolerance is None:
        return "none"
    relative = f" (relative {_number(tolerance.relative)})" if tolerance.relative else ""
    return _number(tolerance.epsilon) + relative


def _number(value: Decimal) -> str:
    return f"{value.normalize():e}" if 0 < abs(value) < Decimal("0.01") else f"{value:f}"
