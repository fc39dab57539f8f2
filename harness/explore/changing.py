"""Changing an input so that it keeps the shape of the corpus's cases.

An input is JSON's kind of data, whatever file it came from. An object that has the key `FIXED`
keeps its keys, and what stands under that key is never changed.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from random import Random
from typing import Any

from harness.explore.scalars import DATE, NUMERAL, Scalars

FIXED = "\0"
InputPlace = tuple[str | int | None, ...]
"""The kind of input, then the keys that lead to a value in it. `None` is any item of a list."""

# The tags of captured calls. Under any other, a text is only replaced by one from the corpus.
_TEXT_UNDER = {"$date": "date", "$datetime": "date", "$decimal": "numeral"}
_HEX_UNDER = ("$bytes", "$bytearray")
_HEX = re.compile("(?:[0-9a-f]{2})*")
_ROWS_UNDER = ("$timedelta", "$range")
_MOST_SAMPLES = 200
_DEEPEST = 12


def is_tagged(value: Any) -> bool:
    """Such as `{"$date": "2024-02-29"}`, which stands for a value that JSON does not have."""
    return isinstance(value, dict) and len(value) == 1 and next(iter(value)).startswith("$")


def is_row(items: list[Any], place: InputPlace) -> bool:
    """A list of unlike things is a record, in which each position has its own meaning."""
    if place[-1] in _ROWS_UNDER or place[-2:] == ("$dict", None):
        return True
    kinds = set(map(type, items)) - {type(None)}
    return len(kinds) > 1 and kinds != {int, float}


def parts(value: Any, place: InputPlace) -> list[tuple[Any, InputPlace]]:
    """The key or index, and the place, of each part that may be changed."""
    if isinstance(value, dict):
        return [(key, (*place, key)) for key in value if key != FIXED]
    if not isinstance(value, list):
        return []
    if is_row(value, place):
        return [(index, (*place, index)) for index in range(len(value))]
    inside = (*place, None)
    return [(index, inside) for index in range(len(value))]


def with_part(value: Any, key: Any, part: Any) -> Any:
    copy = value.copy()
    copy[key] = part
    return copy


def walk(value: Any, place: InputPlace) -> Iterator[tuple[Any, InputPlace]]:
    yield value, place
    for key, inside in parts(value, place) if len(place) < _DEEPEST else ():
        yield from walk(value[key], inside)


class CorpusShape:
    """What the corpus has at each place."""

    def __init__(self, values: Iterable[tuple[Any, InputPlace]]) -> None:
        self.samples: dict[InputPlace, list[Any]] = defaultdict(list)
        self._kinds: dict[InputPlace, set[str]] = defaultdict(set)
        self._keys: dict[InputPlace, set[str]] = {}
        for whole, root in values:
            for value, place in walk(whole, root):
                self._note(value, place)

    def _note(self, value: Any, place: InputPlace) -> None:
        if len(self.samples[place]) < _MOST_SAMPLES:
            self.samples[place].append(value)
        if isinstance(value, str) and value:
            self._kinds[place].add(_kind(value))
        elif isinstance(value, dict):
            self._keys[place] = self._keys.get(place, set(value)) & set(value)

    def kind(self, text: str, place: InputPlace) -> str:
        """`date`, `numeral`, `hex` or `text`; or `opaque`, if only the corpus can replace it."""
        kinds, own = self._kinds.get(place, ()), _kind(text)
        if place[-1] in _HEX_UNDER and _HEX.fullmatch(text):
            return "hex"
        if str(place[-1]).startswith("$"):
            return own if own == _TEXT_UNDER.get(str(place[-1])) else "opaque"
        if kinds and "text" not in kinds:
            return "opaque" if own == "text" else own
        return "text"

    def always_has(self, place: InputPlace, key: str) -> bool:
        return key in self._keys.get(place, ())


def _kind(text: str) -> str:
    return "date" if DATE.match(text) else "numeral" if NUMERAL.fullmatch(text) else "text"


class Changer:
    """Makes random changes that keep an input in the shape of the corpus."""

    def __init__(self, random: Random, shape: CorpusShape, scalars: Scalars) -> None:
        self._random = random
        self._shape = shape
        self._scalars = scalars

    def changed(self, value: Any, place: InputPlace) -> Any:
        """A copy with one change in it. It shares all the rest."""
        random = self._random
        samples = self._shape.samples.get(place)
        if samples and len(place) > 1 and random.random() < (0.5 if value is None else 0.04):
            return random.choice(samples)
        if not isinstance(value, dict | list):
            return self._scalar(value, place)
        if not value or random.random() < 0.35:
            if isinstance(value, list) and not is_row(value, place):
                return self._items(value, (*place, None))
            if isinstance(value, dict) and FIXED not in value and not is_tagged(value):
                return self._members(value, place)
        if not (inside := parts(value, place)):
            return value
        key, below = random.choice(inside)
        return with_part(value, key, self.changed(value[key], below))

    def _scalar(self, value: Any, place: InputPlace) -> Any:
        scalars = self._scalars
        if isinstance(value, bool):
            return not value
        if isinstance(value, int):
            return scalars.integer(value)
        if isinstance(value, float):
            return scalars.real(value) if abs(value) < float("inf") else 0.0
        if value is None:
            return None
        match self._shape.kind(value, place):
            case "date":
                return scalars.dated(value)
            case "numeral":
                return scalars.numeral(value)
            case "hex":
                text = scalars.text(bytes.fromhex(value).decode("latin-1"))
                return text.encode("latin-1", "ignore").hex()
            case "opaque":
                return self._random.choice(self._shape.samples.get(place) or [value])
        return scalars.text(value)

    def _new(self, like: list[Any], place: InputPlace) -> Any:
        """A value for a new item or member. Where the corpus has none, its type is a guess."""
        samples = self._shape.samples.get(place, [])
        value = self._random.choice(
            self._random.choice((like, samples)) or like or samples or [1, "a"]
        )
        return self.changed(value, place) if self._random.random() < 0.7 else value

    def _items(self, items: list[Any], place: InputPlace) -> list[Any]:
        random = self._random
        at, to = random.randint(0, max(len(items) - 1, 0)), random.randint(0, len(items))
        match random.randint(0, 9) if items else None:
            case 0 | 1:
                return items[:at] + items[at + 1 :]
            case 2:
                return random.choice(([], items[:at], items[at:], [items[at]]))
            case 3:
                return [*items[:to], items[at], *items[to:]]
            case 4:
                return random.choice(
                    (items[::-1], random.sample(items, len(items)), _sorted(items))
                )
            case 5:
                size = min(self._scalars.length(len(items)), 300)
                more = range(size - len(items))
                if random.random() < 0.5:
                    return items[:size] + [items[at] for _ in more]
                return items[:size] + [self._new(items, place) for _ in more]
            case 7 if isinstance(items[at], str) and self._shape.kind(items[at], place) == "text":
                return [*items[:to], self._scalars.twin(items[at]), *items[to:]]
            case 6:
                return [self.changed(item, place) for item in items[:20]] + items[20:]
        return [*items[:to], self._new(items, place), *items[to:]]

    def _members(self, members: dict[str, Any], place: InputPlace) -> dict[str, Any]:
        random = self._random
        old = random.choice(list(members)) if members else ""
        roll = random.randint(0, 7) if members else None
        if roll in (0, 1):
            return {key: value for key, value in members.items() if key != old}
        if roll == 2:
            return random.choice(({}, dict(reversed(members.items()))))
        sample = random.choice(self._shape.samples.get(place) or [{}])
        known = random.choice(list(sample)) if isinstance(sample, dict) and sample else old
        new = random.choice(
            (known, self._scalars.word(), self._scalars.word(), self._scalars.text(old))
        )
        if new in members or new.startswith(("$", FIXED)):
            return members
        if samples := self._shape.samples.get((*place, new)):
            return {**members, new: self._new(samples, (*place, new))}
        if roll == 3:
            return {new if key == old else key: value for key, value in members.items()}
        return {**members, new: self._new(list(members.values()), (*place, old))}


def _sorted(items: list[Any]) -> list[Any]:
    try:
        return sorted(items)
    except TypeError:
        return items
