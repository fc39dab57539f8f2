"""A rule as single settings, and which of two values of a setting is the stricter."""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import msgspec
from msgspec import Struct

from harness.rules import Rule, Scope, is_deeper, is_exact, rank, same_place, scopes_of, settings

MASK = "mask "
"""With a pattern after it, an option of its own: masks add up."""

LOCAL = frozenset({"compare", "key", "duplicates", "priority", "members", "noise_label"})
"""The options that do not reach below their place."""

_FREEDOMS = frozenset({"ignore", "noise", "numbers", "allow", "duplicates", "unordered"})
_DEMANDS = frozenset({"hard", "identical", "ordered", "priority"})
_KEPT_BY_EXACT = frozenset(
    {"hard", "identical", "ordered", "format", "encoding", "delimiter", "decimal"}
)
_NOT_AT_A_PATH = frozenset({"unordered", "skip_rows", "attributes", "embedded_json"})


class Setting(Struct, frozen=True):
    """What one rule says of one option in one scope. A `value` of `None` is the default."""

    scope: Scope
    rank: tuple[bool, ...]
    value: Any
    rule: Rule

    def has_scope_of(self, other: "Setting") -> bool:
        a, b = self.scope, other.scope
        return self.rank[:3] == other.rank[:3] and a.output == b.output and same_place(a, b)

    def is_twin_of(self, other: "Setting") -> bool:
        """Whether it wins and loses against the same others."""
        return self.rank == other.rank and self.has_scope_of(other)

    def always_beats(self, other: "Setting") -> bool:
        if same_place(self.scope, other.scope):
            return self.rank > other.rank
        return is_deeper(self.scope, other.scope)


def options_of(rule: Rule) -> dict[str, Any]:
    """Options whose values do not line up from strict to loose are split into some that do."""
    found = settings(rule)
    found |= {f"{MASK}{pattern}": True for pattern in rule.mask or ()}
    if rule.compare is not None:
        found["ignore"] = rule.compare == "ignore"
        found["compare"] = None if rule.compare in ("exact", "ignore") else rule.compare
    if rule.ordered is not None:
        found["unordered"] = not rule.ordered
    if rule.duplicates is not None:
        found["duplicates"] = rule.duplicates == "ignore"
    if rule.skip_rows == 0:
        found["skip_rows"] = None
    if is_exact(rule):
        found = {name: value for name, value in found.items() if value is not None}
    return {name: None if value is False else value for name, value in found.items()}


def settings_of(rule: Rule, option: str) -> Iterator[Setting]:
    own = options_of(rule)
    for scope in scopes_of(rule):
        if own.get(option) is not None or (option in own and not is_exact(rule)):
            yield Setting(scope, (*rank(rule), True), own[option], rule)
        elif option in own or (is_exact(rule) and _is_cleared(option, scope)):
            # `exact` clears first, so a rule of its own rank can still set the option.
            yield Setting(scope, (*rank(rule), option in _KEPT_BY_EXACT), None, rule)


def _is_cleared(option: str, scope: Scope) -> bool:
    elsewhere = scope.kind in ("path", "column") and option in _NOT_AT_A_PATH
    return option not in _KEPT_BY_EXACT and not elsewhere


def is_as_strict(option: str, new: Any, old: Any) -> bool:
    if new == old:
        return True
    if option in _DEMANDS:
        return old is None
    if option == "attributes":
        return new is None or (old is not None and set(old) <= set(new))
    if new is None:
        bounded = option in ("tolerance", "max_cer", "max_wer") or option.startswith(MASK)
        return bounded or option in _FREEDOMS or (option, old) == ("compare", "set")
    if old is not None and option == "tolerance":
        return bool(new.epsilon <= old.epsilon and new.relative <= old.relative)
    return old is not None and option in ("max_cer", "max_wer") and bool(new <= old)


def change_in_words(option: str, old: Any, new: Any) -> str:
    if option == "tolerance":
        return f"ε {_tolerance(old)} -> {_tolerance(new)}"
    if option.startswith(MASK):
        return f"the mask `{option.removeprefix(MASK)}` applies"
    plain = {"ignore": "is ignored", "unordered": "its order is free", "hard": "is no longer hard"}
    if option == "duplicates":
        return "duplicates are ignored"
    return plain.get(option) or f"`{option}` {spelt(old)} -> {spelt(new)}"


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
