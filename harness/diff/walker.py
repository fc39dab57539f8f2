"""Comparing two JSON values under the rules. Tables and texts are compared as such values too."""

from harness.diff.arrays import compare_in_order, compare_sets
from harness.diff.ids.renaming import learning
from harness.diff.partitions import compare_partitions, counterparts
from harness.diff.prepare import Prepared
from harness.diff.priorities import priority_faults
from harness.diff.rankings import compare_rankings
from harness.diff.reporter import Reporter
from harness.diff.shapes import is_unordered
from harness.diff.speller import may_be_absent
from harness.diff.strings import text_fault
from harness.diff.trails import Trail
from harness.model import Kind
from harness.rules import Place, Respelt, is_in_group, shown
from harness.values import (
    ABSENT,
    BY_VALUE,
    Encoded,
    Repeated,
    Value,
    is_integer,
    same_number,
    type_name,
)

_GROUPINGS = {"partition": compare_partitions, "ranking": compare_rankings}


class Walker(Reporter):
    """Goes down two values side by side, and tells its collector where they differ."""

    def compare(self, legacy: Prepared, rewrite: Prepared) -> None:
        place = legacy.place
        if place.rules.has_ids:
            assert legacy.spellings.side != rewrite.spellings.side, "data must be told its side"
        if renaming := learning():
            renaming.learn(
                legacy.value, rewrite.value, lambda to, at, data: to.add_data(at, "", data, place)
            )
            return
        if legacy is not rewrite:
            if place.rules.respells or place.rules.renames:
                legacy.spellings.compare(rewrite.spellings, self.collector)
            if legacy.hidden or rewrite.hidden:
                self.collector.hid(legacy.hidden, rewrite.hidden)
            self.member(legacy.value, rewrite.value, place, legacy.trail)
        self.require_priority(rewrite)

    def require_priority(self, rewrite: Prepared) -> None:
        for trail, place, facts in rewrite.ranked:
            for at, found, detail in priority_faults(facts, place, trail):
                message = "out of priority order"
                self.report(Kind.ORDER, ABSENT, found, place.item(), at, message, detail, place)

    def walk(self, a: Value, b: Value, place: Place, trail: Trail) -> None:
        if a != b:
            self.unlike(a, b, place, trail)

    def unlike(self, a: Value, b: Value, place: Place, trail: Trail) -> None:
        grouping = _GROUPINGS.get(place.policy.compare) if place.policy.compare else None
        if grouping and grouping(self, a, b, place, trail):
            self._exact_within(a, b, place, trail)
            return
        kind = type(a)
        if kind is dict and type(b) is dict:
            self._objects(a, b, place, trail)
        elif kind is bytes and type(b) is bytes:
            self._numbers(a, b, place, trail)
        elif isinstance(a, list) and isinstance(b, list):
            compare = compare_sets if is_unordered(place) else compare_in_order
            self.collector.descend(compare, a, b, place, trail, self)
        elif isinstance(a, Respelt) or isinstance(b, Respelt):
            self._respelt(a, b, place, trail)
        elif kind is not type(b):
            self._retyped(a, b, place, trail)
        elif kind is str:
            self.strings(a, b, place, trail)
        else:
            self._others(a, b, place, trail)

    def _respelt(self, a: Value, b: Value, place: Place, trail: Trail) -> None:
        """What `same` does not make equal is compared as it was written."""
        if isinstance(a, str) and isinstance(b, str) and not (is_in_group(a) or is_in_group(b)):
            self.strings(a, b, place, trail)
        else:
            x, y = (str(each) if isinstance(each, str) else each for each in map(shown, (a, b)))
            self.walk(x, y, place, trail)

    def _exact_within(self, a: Value, b: Value, place: Place, trail: Trail) -> None:
        """A grouping frees its labels and scores, but not those that a deeper rule makes exact."""
        if not place.may_revive:
            return
        for ours, theirs, inner, way in counterparts(a, b, place, trail):
            if inner.policy.compare == "exact":
                self.member(ours, theirs, inner, way)
            elif ours != theirs:
                self._exact_within(ours, theirs, inner, way)

    def member(self, a: Value, b: Value, place: Place, trail: Trail) -> None:
        """As `walk`, where either side may have nothing."""
        if a is not ABSENT and b is not ABSENT:
            self.walk(a, b, place, trail)
        elif len(trail) == 2 and may_be_absent(b if a is ABSENT else a, place.policy):
            self.collector.used(place.policy, "null_is_absent", place.pattern)
        elif a is not ABSENT:
            self.report(Kind.REMOVED, a, b, place, trail, f"{self.noun(trail)} removed")
        elif b is not ABSENT and self.may_add(place):
            self.collector.used(place.policy, "allow", place.pattern)
        elif b is not ABSENT:
            self.report(Kind.ADDED, a, b, place, trail, f"{self.noun(trail)} added")

    def may_add(self, place: Place) -> bool:
        return bool(place.policy.allow)

    def _objects(
        self, a: dict[str, Value], b: dict[str, Value], place: Place, trail: Trail
    ) -> None:
        field = place.fields(a or b)
        lost = 0
        for key, ours in a.items():
            theirs = b.get(key, ABSENT)
            if theirs is ABSENT:
                lost += 1
                self.member(ours, theirs, field(key), (trail, key))
            elif ours != theirs:
                self.unlike(ours, theirs, field(key), (trail, key))
        if len(b) > len(a) - lost:
            for key in sorted(b.keys() - a.keys()):
                self.member(ABSENT, b[key], field(key), (trail, key))

    def _numbers(self, a: bytes, b: bytes, place: Place, trail: Trail) -> None:
        same = same_number(a, b, place.tolerance)
        self.collector.moved((place.pattern, place.policy, place.tolerance, same), a, b)
        if same:
            return
        self.collector.differs()
        if is_integer(a) != is_integer(b) and BY_VALUE.holds(a, b):
            detail = "the value is the same: `epsilon = 0` compares values alone"
            self.report(Kind.TYPE, a, b, place, trail, "integer against decimal", detail)
        else:
            self.report(Kind.CHANGED, a, b, place, trail, "number changed")

    def strings(self, a: str, b: str, place: Place, trail: Trail) -> None:
        fault = text_fault(a, b, place.pattern, place.policy, place.tolerance, self.collector)
        if fault:
            option, detail = fault
            message = "text changed"
            self.report(Kind.CHANGED, a, b, place, trail, message, detail, option=option)

    def _others(self, a: Value, b: Value, place: Place, trail: Trail) -> None:
        if isinstance(a, Encoded):
            self.walk(a.value, b.value, place, trail)
        elif isinstance(a, Repeated) and len(a.values) == len(b.values):
            for ours, theirs in zip(a.values, b.values, strict=True):
                self.walk(ours, theirs, place, trail)
        else:
            self.report(Kind.CHANGED, a, b, place, trail, f"{type_name(a)} changed")

    def _retyped(self, a: Value, b: Value, place: Place, trail: Trail) -> None:
        self.collector.differs()
        self.report(Kind.TYPE, a, b, place, trail, f"{type_name(a)} became {type_name(b)}")
