"""Changes to JSON data, wherever it stands."""

from collections.abc import Callable, Iterator
from random import Random

from harness.formats.changes import Change, in_list, in_number, in_string, some, to, with_item
from harness.rules import Place
from harness.values import Value, dump, parse_json

_MOST_KEYS = 200


def in_value(value: Value, place: Place, random: Random) -> Iterator[Change[Value]]:
    if isinstance(value, str) and place.policy.compare == "json":
        return (change.then(dump) for change in _in_content(parse_json(value), place, random))
    return _in_content(value, place, random)


def _in_content(value: Value, place: Place, random: Random) -> Iterator[Change[Value]]:
    pattern, policy = place.pattern, place.policy
    if policy.compare == "partition" and isinstance(value, dict | list):
        yield from _merges(value, place)
    if isinstance(value, dict):
        yield from _in_object(value, place, random)
    elif isinstance(value, list):
        yield from _in_array(value, place, random)
    elif isinstance(value, bytes):
        numbers = in_number(value.decode(), pattern, place.tolerance)
        yield from (change.then(str.encode) for change in numbers)
    elif isinstance(value, str):
        yield from in_string(value, pattern, random, place.tolerance if policy.numbers else None)
    elif value is None or isinstance(value, bool):
        yield to("value changed", pattern, b"0" if value is None else not value)


def _in_object(record: dict[str, Value], place: Place, random: Random) -> Iterator[Change[Value]]:
    def without(dropped: str) -> Callable[[], Value]:
        return lambda: {key: item for key, item in record.items() if key != dropped}

    def with_member(key: str) -> Callable[[Value], Value]:
        return lambda item: record | {key: item}

    field = place.fields(record)
    for key in random.sample(list(record), min(len(record), _MOST_KEYS)):
        yield Change("key dropped", field(key).pattern, without(key))
        for change in in_value(record[key], field(key), random):
            yield change.then(with_member(key))


def _in_array(items: list[Value], place: Place, random: Random) -> Iterator[Change[Value]]:
    noun = "fact" if place.policy.compare == "facts" else "item"
    yield from in_list(items, place.pattern, noun, random)
    for index in some(len(items), random):
        for change in in_value(items[index], place.item(index, items[index]), random):
            yield change.then(with_item(items, index))


def _merges(value: dict[str, Value] | list[Value], place: Place) -> Iterator[Change[Value]]:
    entries = dict(value) if isinstance(value, dict) else dict(enumerate(value))
    if merged := _merged(entries, place.policy.members):
        whole = merged if isinstance(value, dict) else list(merged.values())
        yield to("two clusters merged", place.pattern, whole)


def _merged(entries: dict[Value, Value], field: str | None) -> dict[Value, Value]:
    """Each entry is an item's label, a cluster's members, or a record that holds its members."""
    held = {k: e.get(field) if isinstance(e, dict) else e for k, e in entries.items()}
    if not any(isinstance(members, list) for members in held.values()):
        labels = list(entries.values())
        others = [label for label in labels if label != labels[0]][:1]
        return {k: labels[0] if e in others else e for k, e in entries.items() if others}
    filled = [key for key, members in held.items() if isinstance(members, list) and members]
    if len(filled) < 2:
        return {}
    first, second = filled[:2]
    both = [member for key in (first, second) for member in held[key] or ()]
    grown = entries[first] | {field: both} if isinstance(entries[first], dict) else both
    return {key: grown if key == first else e for key, e in entries.items() if key != second}
