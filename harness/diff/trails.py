"""The way from the top of a document to one value in it, and the path that reports show for it."""

from harness.diff.clusters import all_scalar
from harness.rules import Place, key_step, record_step, shown
from harness.values import (
    ABSENT,
    Value,
    canonical,
)

KeyTrail = tuple["Trail", str]
ItemTrail = tuple["Trail", int, Value, tuple[str, ...] | None]
"""With the item's index, the item, and the fields that name it."""
Trail = tuple[()] | KeyTrail | ItemTrail
"""The way to a value, spelt out only if it is reported. Plain tuples are quick to make."""


def spell(trail: Trail) -> str:
    """A trail as the path that reports show."""
    steps = []
    while trail:
        steps.append(key_step(trail[1]) if len(trail) == 2 else _item_step(*trail[1:]))
        trail = trail[0]
    return "$" + "".join(reversed(steps))


def outermost_item(trail: Trail) -> ItemTrail:
    """The first step of a trail into an array, such as a table's row or a text's line."""
    while trail and trail[0]:
        trail = trail[0]
    assert len(trail) == 4
    return trail


def _item_step(index: int, item: Value, names: tuple[str, ...] | None) -> str:
    if names and isinstance(item, dict):
        values = [item.get(name, ABSENT) for name in names]
        if all_scalar(values):
            return record_step(zip(names, map(canonical, shown(values)), strict=True))
    return f"[{index}]"


def key_of(place: Place) -> tuple[str, ...] | None:
    """The fields that name an item of the array at this place, if any do."""
    return place.policy.key or (("type",) if place.policy.compare == "facts" else None)
