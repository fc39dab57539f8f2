"""Holding differences to the values that an exception accepted."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from msgspec.structs import asdict, replace

from harness.formats import same_within
from harness.model import Difference, Kind
from harness.waivers.ledger import Pin

_LONGEST_VALUE = 200
_LONGEST_UNDER_TOLERANCE = 20_000
"""A digest cannot be compared within a tolerance, so these values are kept whole for longer."""
_MOST_TRIES = 100
"""Of the pins at one place, for a value that equals none: this keeps the work linear."""

_LAST_POSITION = re.compile(r"(?:(?<=\[)[0-9]+]|:nth-of-type\([0-9]+\))$")

Departure = Callable[[Pin], Difference | None]
"""For a promoted pin whose place shows no difference: how the rewrite departs from it, if so."""


def pin_of(suite: str, case: str, found: Difference) -> Pin:
    limit = _LONGEST_UNDER_TOLERANCE if found.epsilon or found.relative else _LONGEST_VALUE
    legacy, rewrite = (_brief(text, limit) for text in (found.legacy_json, found.rewrite_json))
    place = found.output, found.path, found.kind
    return Pin(suite, case, *place, legacy, rewrite, found.byte_change, found.anchor)


def claim(pins: Sequence[Pin], differences: Sequence[Difference]) -> tuple[set[int], list[Pin]]:
    """The indices of the differences that these pins cover, one each, and the pins left over."""
    claimed, left = _claim(pins, differences)
    rest = [n for n, d in enumerate(differences) if n not in claimed and (d.anchor or d.former)]
    if left and rest:
        more, left = _claim(left, [_as_formerly_written(differences[n]) for n in rest])
        claimed |= {rest[n] for n in more}
    return claimed, left


def _as_formerly_written(found: Difference) -> Difference:
    """As a pin that release 0.1 stored has it."""
    return replace(found, anchor="", **(asdict(found.former) if found.former else {}))


def _claim(pins: Sequence[Pin], differences: Sequence[Difference]) -> tuple[set[int], list[Pin]]:
    place = _placing(differences)
    waiting: dict[object, list[Pin]] = defaultdict(list)
    for pin in pins:
        waiting[place(pin), _brief(pin.legacy), _brief(pin.rewrite)].append(pin)
    claimed = set()
    for index, found in enumerate(differences):
        if twins := waiting.get(
            (place(found), _brief(found.legacy_json), _brief(found.rewrite_json))
        ):
            twins.pop()
            claimed.add(index)
    near: dict[object, list[Pin]] = defaultdict(list)
    for pin in (pin for twins in waiting.values() for pin in twins):
        near[place(pin)].append(pin)
    for index, found in enumerate(differences):
        if index not in claimed and (found.epsilon or found.relative):
            rivals = near.get(place(found), [])
            if _take(rivals, found, both_values=True):
                claimed.add(index)
    return claimed, [pin for rivals in near.values() for pin in rivals]


def _placing(differences: Sequence[Difference]) -> Callable[[Pin | Difference], object]:
    """An item that a set gained or lost is the same item at any position in that set."""

    def anywhere(at: Pin | Difference) -> object:
        return at.output, _LAST_POSITION.sub("", at.path), at.kind, at.anchor, "in a set"

    sets = {anywhere(found) for found in differences if found.unordered}
    sets -= {anywhere(found) for found in differences if not found.unordered}

    def place(at: Pin | Difference) -> object:
        return key if (key := anywhere(at)) in sets else (at.output, at.path, at.kind, at.anchor)

    return place


def identity(found: Difference) -> tuple[object, ...]:
    values = _brief(found.legacy_json), _brief(found.rewrite_json)
    return found.output, found.path, found.kind, *values


def without(differences: Iterable[Difference], others: Iterable[Difference]) -> list[Difference]:
    """The difference of two multisets."""
    spare, kept = Counter(map(identity, others)), []
    for found in differences:
        spare[key := identity(found)] -= 1
        if spare[key] < 0:
            kept.append(found)
    return kept


def rebased(
    differences: Sequence[Difference], issue: int, pins: Sequence[Pin], standing: Departure
) -> list[Difference]:
    """The differences from a baseline that has these pins' values in it."""
    claimed, left = claim(pins, differences)
    unmet: dict[object, list[Pin]] = defaultdict(list)
    for pin in left:
        if pin.kind is not Kind.CHECK:  # A check that passes again is never a failure.
            unmet[pin.output, pin.path].append(pin)
    kept = []
    for index, found in enumerate(differences):
        if index in claimed:
            kept += [found] if found.hard else []
        elif found.kind is not Kind.CHECK and (
            promoted := _take(unmet.get((found.output, found.path), []), found, both_values=False)
        ):
            kept.append(against(promoted, issue, found))
        else:
            kept.append(found)
    departures = (standing(pin) for rest in unmet.values() for pin in rest)
    return kept + [found for found in departures if found is not None]


def departure(pin: Pin, issue: int, rewrite_json: str | None) -> Difference:
    """The rewrite agrees with the old baseline at a place where it must not any more."""
    back = _brief(rewrite_json) == _brief(pin.legacy)
    return Difference(
        output=pin.output,
        path=pin.path,
        pattern=re.sub(r"(?<=\[)[0-9]+(?=])|(?<=^line )[0-9]+$", "*", pin.path),
        kind=_kind(pin.rewrite, rewrite_json, pin.kind),
        legacy_json=pin.rewrite,
        rewrite_json=rewrite_json,
        message=f"back to the value before #{issue}" if back else f"not what #{issue} promoted",
        detail=(
            "if the baseline or the case has changed since, let the promoted value go: "
            f"harness except --issue {issue} --revoke --case CASE"
        ),
    )


def against(pin: Pin, issue: int, found: Difference) -> Difference:
    """A difference from the old baseline, as one from the value that was promoted there."""
    moved = pin.anchor and found.anchor not in ("", pin.anchor)
    return replace(
        found,
        kind=_kind(pin.rewrite, found.rewrite_json, found.kind),
        legacy_json=pin.rewrite,
        message=f"not what #{issue} promoted",
        detail=f"it was {pin.anchor}, and is now {found.anchor}" if moved else "",
    )


def _kind(baseline: str | None, rewrite: str | None, otherwise: Kind) -> Kind:
    if baseline is None or rewrite is None:
        return Kind.ADDED if baseline is None else Kind.REMOVED
    return Kind.CHANGED if otherwise in (Kind.ADDED, Kind.REMOVED) else otherwise


def _take(pins: list[Pin], found: Difference, *, both_values: bool) -> Pin | None:
    for position, pin in enumerate(islice(pins, _MOST_TRIES)):
        if has_values(pin, found) if both_values else has_legacy(pin, found):
            return pins.pop(position)
    return None


def has_values(pin: Pin, found: Difference) -> bool:
    """Whether both values are the pin's, within the tolerance of their place."""
    return has_legacy(pin, found) and _holds(pin.rewrite, found.rewrite_json, found)


def has_legacy(pin: Pin, found: Difference) -> bool:
    return _holds(pin.legacy, found.legacy_json, found)


def _holds(pinned: str | None, value: str | None, found: Difference) -> bool:
    return same_value(pinned, value) or same_within(pinned, value, found)


def same_value(pinned: str | None, value: str | None) -> bool:
    return _brief(pinned) == _brief(value)


def _brief(text: str | None, limit: int = _LONGEST_VALUE) -> str | None:
    if text is None or len(text) <= limit:
        return text
    return f'"sha256:{hashlib.sha256(text.encode()).hexdigest()}"'
