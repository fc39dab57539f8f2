"""What a JSON item looks like to the code that pairs and aligns items."""

import math
from collections.abc import Hashable

from harness.diff.alignment import Features
from harness.diff.set_matching.pairing import Shape
from harness.diff.speller import may_be_absent
from harness.rules import Place
from harness.values import (
    ABSENT,
    NOT_FINITE,
    Encoded,
    Repeated,
    Tolerance,
    Value,
    canonical,
    exact,
    indices_of,
)


class Shaper:
    """Gives items their `Shape`. Two that the rules call equal get the same exact part."""

    def __init__(self) -> None:
        self.required: dict[str, set[str]] = {}
        """By pattern, the keys that may be added but that every legacy item has anyway."""

    def learn(self, legacy: Value, place: Place) -> None:
        for at, value in place.within(legacy):
            if isinstance(value, dict):
                self.required.setdefault(at.pattern, set(value)).intersection_update(value)

    def shape(self, value: Value, place: Place) -> Shape:
        shape = Shape()
        shape.exact = self._exact(value, place, shape)
        return shape

    def _exact(self, value: Value, place: Place, shape: Shape) -> Hashable:
        if isinstance(value, str):
            return shape.text(value, place.policy, place.tolerance)
        if type(value) is bytes:
            return shape.number(value, place.tolerance)
        if isinstance(value, Encoded):
            return Encoded, self._exact(value.value, place, shape)
        if isinstance(value, Repeated):
            return Repeated, *[self._exact(each, place, shape) for each in value.values]
        if not isinstance(value, dict | list):
            return value  # type: ignore[no-any-return]
        if place.policy.compare in ("partition", "ranking"):
            return shape.unsure(canonical(value))
        if isinstance(value, dict):
            return self._object(value, place, shape)
        return self._array(value, place, shape)

    def _object(self, record: dict[str, Value], place: Place, shape: Shape) -> Hashable:
        field = place.fields(record)
        parts: list[Hashable] = [dict]
        for key in sorted(record):
            at = field(key)
            if at.policy.null_is_absent and may_be_absent(record[key], at.policy):
                continue
            if at.policy.allow and key not in self.required.get(place.pattern, ()):
                shape.unsure((key, canonical(record[key])))
            else:
                parts += key, self._exact(record[key], at, shape)
        return tuple(parts)

    def _array(self, items: list[Value], place: Place, shape: Shape) -> Hashable:
        if place.by_index and is_unordered(place):
            return shape.unsure(canonical(items))
        numbered = zip(indices_of(items), items, strict=True)
        if not is_unordered(place):
            return list, *[self._exact(item, place.item(n, item), shape) for n, item in numbered]
        if place.rules.any_allow:
            return shape.unsure(tuple(sorted(map(canonical, items))))
        shapes = [self.shape(item, place.item(n, item)) for n, item in numbered]
        return shape.unordered(shapes, counted=place.policy.duplicates != "ignore")


def is_unordered(place: Place) -> bool:
    return place.policy.compare in ("set", "facts") or place.policy.key is not None


def record_key(item: Value, names: tuple[str, ...], place: Place) -> Hashable:
    """A key identifies, so no tolerance blurs it; under one, only a number's value counts."""
    if not isinstance(item, dict):
        return None
    found = []
    for name in names:
        value = item.get(name, ABSENT)
        at = place.field(name)
        if at.policy.null_is_absent and may_be_absent(value, at.policy):
            value = ABSENT
        elif type(value) is bytes and value not in NOT_FINITE and at.tolerance:
            value = exact(value)
        elif not isinstance(value, str) and value is not ABSENT:
            value = (canonical(value),)
        found.append(value)
    return tuple(found)


def parts(value: Value, place: Place) -> dict[Hashable, tuple[Value, Place]]:
    """What an object or array holds, by key or index."""
    if isinstance(value, dict):
        field = place.fields(value)
        return {key: (item, field(key)) for key, item in value.items()}
    if isinstance(value, list):
        return {index: (item, place.item(index, item)) for index, item in enumerate(value)}
    return {}


def features(value: Value, place: Place) -> Features:
    """The parts of an item by which a changed form of it can be recognised."""
    found: list[Hashable] = []
    for name, (part, at) in parts(value, place).items():
        if type(part) is bytes and at.tolerance:
            found += [(name, cell) for cell in _grid_cells(float(part), at.tolerance)]
        else:
            found.append((name, part if isinstance(part, str | bytes) else (canonical(part),)))
    return found


def _grid_cells(number: float, tolerance: Tolerance) -> tuple[float, ...]:
    """Cells of two staggered grids, one of which holds any number that is close to this one."""
    if tolerance.rough_relative * abs(number) > tolerance.rough_epsilon:
        position = math.log(abs(number)) / tolerance.rough_relative
    elif tolerance.rough_epsilon:
        position = number / tolerance.rough_epsilon
    else:
        return (number,)
    return position // 2, (position + 1) // 2 + 0.5
