"""Finding the values at a path in JSON data."""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from harness.diff.prepare import Prepared, inner_json
from harness.diff.shapes import is_unordered
from harness.diff.trails import Trail, key_of, spell
from harness.rules import JsonPath, Key, Place, item_matches, parse_path, shown
from harness.values import ABSENT, Encoded, Repeated, Value, indices_of


class Unknown(Enum):
    """The answer of a format that cannot say what is at a place."""

    UNKNOWN = "unknown"


UNKNOWN = Unknown.UNKNOWN


class Found(NamedTuple):
    """A value that a check looks at."""

    path: str
    pattern: str
    value: Value
    lineage: tuple[object, ...] = ()
    """What holds it, outermost first, by which `greater_than` finds the nearest other value."""
    hard: bool = False


def find_values(data: Prepared, path: str, prefix: str = "") -> Iterator[Found]:
    """Every value that a check's path matches, as it was written: no rule hides it from a check."""
    parsed = parse_path(path)
    for value, place, trail in _matches(data.raw, data.place, data.trail, parsed, {0}):
        lineage = (id(data), *_lineage(trail))
        yield Found(prefix + spell(trail), place.pattern, value, lineage, bool(place.policy.hard))


def _lineage(trail: Trail) -> list[object]:
    steps: list[object] = []
    while trail:
        steps.append(trail[1])
        trail = trail[0]
    return steps[::-1]


def _matches(
    value: Value, place: Place, trail: Trail, path: JsonPath, progress: set[int]
) -> Iterator[tuple[Value, Place, Trail]]:
    if isinstance(value, Repeated):
        for each in value.values:
            yield from _matches(each, place, trail, path, progress)
        return
    if place.policy.compare == "json" and isinstance(value, str):
        value = inner_json(value, trail)
    if len(path.steps) in progress:
        yield value, place, trail
    for item, at, to, onward in _children(value, place, trail, path, progress):
        if onward:
            yield from _matches(item, at, to, path, onward)


def _children(
    value: Value, place: Place, trail: Trail, path: JsonPath, progress: set[int]
) -> Iterator[tuple[Value, Place, Trail, set[int]]]:
    """What a value holds, each with the numbers of the path's steps that may lead to it."""
    steps = [(done + 1, path.steps[done]) for done in progress if done < len(path.steps)]
    anew = set() if path.anchored else {0}
    if isinstance(value, dict):
        field = place.fields(value)
        for key, item in value.items():
            hits = {n for n, s in steps if isinstance(s, Key) and s.matches(key)}
            yield item, field(key), (trail, key), anew | hits
    elif isinstance(value, list):
        for index, item in enumerate(value):
            hits = {n for n, s in steps if place.leads_to_item(s, index, item)}
            yield item, place.item(index, item), (trail, index, item, key_of(place)), anew | hits


def value_at_path(value: Value, place: Place, path: str) -> Value | Unknown:
    """The one value at a reported path in prepared data, or `ABSENT`."""
    try:
        parsed = parse_path(path)
    except ValueError:
        return UNKNOWN
    if not parsed.anchored:
        return UNKNOWN
    for step in parsed.steps:
        value = value.value if isinstance(value, Encoded) else value
        if isinstance(value, Repeated) or (isinstance(step, Key) and step.wild):
            return UNKNOWN
        if isinstance(step, Key):
            value = value.get(step.name, ABSENT) if isinstance(value, dict) else ABSENT
            place = place.field(step.name)
            continue
        if not step.fields and (step.index is None or is_unordered(place)):
            return UNKNOWN
        items = zip(indices_of(value), value, strict=True) if isinstance(value, list) else ()
        hits = [(index, item) for index, item in items if item_matches(step, index, item)]
        if len(hits) != 1:
            return UNKNOWN if hits else ABSENT
        value, place = hits[0][1], place.item(*hits[0])
    return UNKNOWN if place.policy.compare in ("partition", "ranking") else shown(value)
