"""One side's JSON data with ignored places taken out, masks applied and inner JSON read."""

from functools import lru_cache
from typing import Any

from harness.diff.collector import Hidden
from harness.diff.shapes import is_unordered
from harness.diff.spellings import Spellings
from harness.diff.strings import masked
from harness.diff.timestamps import read_timestamp
from harness.diff.trails import Trail, key_of, spell
from harness.errors import ConfigError
from harness.model import SideName
from harness.rules import Place, Policy, without_options
from harness.values import (
    ABSENT,
    Encoded,
    Repeated,
    SparseList,
    Unreadable,
    Value,
    canonical,
    indices_of,
    parse_json,
)

_CELL_TAGS = ("date", "timestamp", "timestamp with zone")


class Prepared:
    """One side's data: `raw` as it was read, and `value` as it is compared."""

    def __init__(
        self, value: Value, place: Place, trail: Trail = (), *, side: SideName = "legacy"
    ) -> None:
        self.spellings = Spellings(side, place.rules.writer(side))
        self.raw = value = self._with_old_names(value, place)
        self.place = place
        self.trail = trail
        self.hidden: Hidden = {}
        self.ranked: list[tuple[Trail, Place, list[Value]]] = []
        """The arrays whose order must respect a priority."""
        self.has_content = False
        self.value = self._visit(value, place, trail)

    def canonical_form(self) -> str:
        return "" if self.value is ABSENT else canonical(_sets_sorted(self.value, self.place))

    def _with_old_names(self, value: Value, place: Place) -> Value:
        return self.spellings.with_old_names(value, place) if place.rules.renames else value

    def _visit(self, value: Value, place: Place, trail: Trail) -> Value:
        if not place.prepares:
            self.has_content = True
            return value
        if isinstance(value, Repeated):
            kept = [self._visit(each, place, trail) for each in value.values]
            kept = [each for each in kept if each is not ABSENT]
            return Repeated(kept) if kept else ABSENT
        if place.policy.compare == "json" and isinstance(value, str):
            inner = self._with_old_names(inner_json(value, trail), place)
            return Encoded(self._content(inner, place, trail))
        return self._content(value, place, trail)

    def _content(self, value: Value, place: Place, trail: Trail) -> Value:
        policy = place.policy
        if policy.read_as == "timestamp" and not policy.ignored:
            value = _without_tag(value, place)
        if value and isinstance(value, dict | list) and (place.may_revive or not policy.ignored):
            visit = self._object if isinstance(value, dict) else self._array
            kept = visit(value, place, trail)
            return kept if kept or not policy.ignored else ABSENT
        if policy.ignored:
            self._hide(value, place)
            return ABSENT
        self.has_content = True
        if policy.masks and isinstance(value, str):
            value = masked(value, policy, place.pattern, self.hidden)
        return self.spellings.respell(value, policy, place.pattern) if policy.respells else value

    def _object(self, record: Any, place: Place, trail: Trail) -> Value:
        if place.policy.ids and not place.fixed:
            policy, pattern = _only_ids(place.policy), place.pattern
            record = {self.spellings.respell(k, policy, pattern): v for k, v in record.items()}
        field = place.fields(record)
        return {
            key: kept
            for key, value in record.items()
            if (kept := self._visit(value, field(key), (trail, key))) is not ABSENT
        }

    def _array(self, items: Any, place: Place, trail: Trail) -> Value:
        _require_reason_for_key(place)
        if place.policy.priority:
            self.ranked.append((trail, place, items))
        names = key_of(place)
        kept, indices = [], []
        for index, item in zip(indices_of(items), items, strict=True):
            value = self._visit(item, place.item(index, item), (trail, index, item, names))
            if value is not ABSENT:
                kept.append(value)
                indices.append(index)
        whole = len(kept) == len(items) and not isinstance(items, SparseList)
        return kept if whole else SparseList.of(kept, indices)

    def _hide(self, value: Value, place: Place) -> None:
        source = (place.policy.origin("compare") or "", "ignore", place.pattern)
        self.hidden.setdefault(source, []).append(canonical(value))


def _without_tag(value: Value, place: Place) -> Value:
    """Formats with dates of their own keep them apart from text, as in `{"!datetime": "…"}`."""
    if isinstance(value, dict) and len(value) == 1:
        [(tag, text)] = value.items()
        in_cell = place.rules.has_rows and place.policy.compare != "json" and tag in _CELL_TAGS
        if (in_cell or tag == "!datetime") and isinstance(text, str) and read_timestamp(text):
            return text
    return value


@lru_cache(maxsize=4096)
def _only_ids(policy: Policy) -> Policy:
    """For the keys of an object, which can hold ids and have no other spellings."""
    return without_options(policy, ("same", "ignore_case", "trim", "read_as"))


def _sets_sorted(value: Value, place: Place) -> Value:
    if isinstance(value, dict):
        field = place.fields(value)
        return {key: _sets_sorted(item, field(key)) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    numbered = zip(indices_of(value), value, strict=True)
    items = [_sets_sorted(item, place.item(index, item)) for index, item in numbered]
    return (
        sorted(items, key=canonical) if is_unordered(place) and not place.policy.priority else items
    )


def inner_json(text: str, trail: Trail) -> Value:
    try:
        return parse_json(text)
    except Unreadable as error:
        problem = str(error).partition(" Correct")[0]
        raise Unreadable(
            f"the text at {spell(trail)} cannot be read: {problem} "
            'Correct what wrote it, or remove `compare = "json"` there.'
        ) from None


def _require_reason_for_key(place: Place) -> None:
    """A rule for any output may give a `key` with no reason, which suits only a table."""
    rule, output = place.policy.owners.get("key"), place.rules
    if rule and not rule.why.strip() and not output.has_rows:
        raise ConfigError(
            f"{rule.origin}: `key` frees the order of {output.name}, so it needs a reason. "
            'Add `why = "…"`, or narrow the rule with `output`.'
        )
