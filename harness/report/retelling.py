"""Plainer words for differences whose stored form describes a value, and is not that value.

Pins and the JSON report's differences keep the stored form.
"""

from typing import NamedTuple

from harness.model import NEVER_SENT, OBSERVABLES, Difference, Kind

NOTHING = "(nothing)"

_ONE_SIDED = ("key added", "key removed")
_LIKE_LISTS = ('"tuple"', '"set"')


class Telling(NamedTuple):
    what: str
    """Empty where the difference's own message will do."""
    legacy: str | None
    rewrite: str | None
    absent: str = NOTHING
    """What stands for a side that has no value."""


def retold(found: Difference) -> Telling:
    """How every report that people read words a difference."""
    values = found.legacy_json, found.rewrite_json
    if found.detail == NEVER_SENT:
        return Telling("missing, as its request was never sent", *values)
    if is_move(found):
        return Telling("", *(f"at position {position}" for position in values))
    if found.output == OBSERVABLES["types"].output and _is_of_a_type(found):
        if found.message in _ONE_SIDED:
            return Telling("type changed", *values, _plain_type(found))
        if found.kind is Kind.CHANGED:
            return Telling("type changed", *values)
    # What changed in a list is held whole, so a key of one of its items is just a key.
    is_member = found.message in _ONE_SIDED and "[*]" not in found.pattern
    if found.output == OBSERVABLES["arguments"].output and is_member:
        return Telling("changed in place by one side only", *values, "(left as it was)")
    return Telling("", *values)


def is_move(found: Difference) -> bool:
    """Whether its two values are the positions of one item."""
    positions = found.legacy_json or "", found.rewrite_json or ""
    return found.message.endswith(" moved") and all(map(str.isdigit, positions))


def _is_of_a_type(found: Difference) -> bool:
    return not any(f'["({note})"]' in found.path for note in ("attributes", "fields"))


def _plain_type(found: Difference) -> str:
    """An outline says nothing of the types that JSON has, so which one it was is not known."""
    if (found.legacy_json or found.rewrite_json) in _LIKE_LISTS:
        return "(a list, or another plain JSON type)"
    return "(a plain JSON type, such as str, float, list or dict)"
