"""Whether a list of facts stands in the order of a rule's `priority`."""

from collections.abc import Iterator
from decimal import Decimal

from harness.diff.trails import Trail, key_of
from harness.rules import Place
from harness.values import ABSENT, Value, canonical, exact, from_python


def priority_faults(
    facts: list[Value], place: Place, trail: Trail
) -> Iterator[tuple[Trail, Value, str]]:
    """Each fact that outranks the one before it, or that has no known priority."""
    priority = place.policy.priority
    assert priority
    previous: tuple[Decimal, Value] | None = None
    for index, fact in enumerate(facts):
        value = fact.get(priority.field, ABSENT) if isinstance(fact, dict) else ABSENT
        at = (trail, index, fact, key_of(place))
        rank = _priority_rank(value, priority.order)
        if rank is None:
            found = {} if value is ABSENT else {priority.field: value}
            yield at, found, f"its `{priority.field}` has no place in the priority order"
            continue
        if previous and rank < previous[0]:
            detail = f"{canonical(value)} comes after {canonical(previous[1])}"
            yield at, {priority.field: value, "comes after": previous[1]}, detail
        previous = rank, value


def _priority_rank(value: Value, order: tuple[str | int, ...] | str) -> Decimal | None:
    if isinstance(order, tuple):
        known = from_python(order)
        return Decimal(known.index(value)) if value in known else None
    if not isinstance(value, bytes) or value == b"NaN":
        return None
    return exact(value).copy_negate() if order == "descending" else exact(value)
