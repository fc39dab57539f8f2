"""The half of a walk that names places and records differences."""

from abc import ABC, abstractmethod

from harness.diff.collector import Collector
from harness.diff.shapes import is_unordered
from harness.diff.trails import Trail, spell
from harness.model import Kind
from harness.rules import Place, shown
from harness.values import ABSENT, Encoded, Tolerance, Value


class Reporter(ABC):
    """A format changes how its places read by overriding `path`, `noun` and `whereabouts`."""

    lenient = True
    """Whether two values that are not `==` can still be equal."""

    def __init__(self, collector: Collector, prefix: str = "") -> None:
        self.collector = collector
        self.prefix = prefix

    @abstractmethod
    def unlike(self, a: Value, b: Value, place: Place, trail: Trail) -> None:
        """Compares two values that are known not to be `==`."""

    def report(
        self,
        kind: Kind,
        a: Value,
        b: Value,
        place: Place,
        trail: Trail,
        message: str,
        detail: str = "",
        ruled_at: Place | None = None,
        *,
        option: str = "",
        about: Value = ABSENT,
    ) -> None:
        """`ruled_at` is the array whose rule decided. `about` is the value that `a` and `b`
        describe, where they are not themselves values from the output."""
        self.collector.differs()
        if place.rules.respells:
            a, b = shown(a), shown(b)
        described = about is not ABSENT or kind is Kind.ORDER
        tolerance = None if described else _tolerance_throughout(a, b, place)
        hard = any(place.holds_hard(value) for value in ((about,) if described else (a, b)))
        if ruled_at and not tolerance:
            option = "compare" if "compare" in ruled_at.policy.owners else "key"
        self.collector.add(
            self.path(trail),
            place.pattern,
            kind,
            a,
            b,
            message,
            (ruled_at if ruled_at and not tolerance else place).policy,
            tolerance=tolerance,
            hard=hard,
            unordered=kind is not Kind.ORDER and ruled_at is not None and is_unordered(ruled_at),
            detail=detail or self.whereabouts(trail, kind),
            option=option,
        )

    def reordered(self, place: Place, option: str) -> None:
        self.collector.used(place.policy, option, place.pattern)

    def path(self, trail: Trail) -> str:
        return self.prefix + spell(trail)

    def noun(self, trail: Trail) -> str:
        return "key" if len(trail) == 2 else "item" if trail else "value"

    def whereabouts(self, trail: Trail, kind: Kind) -> str:
        return ""

    def traits(self, value: Value) -> list[str]:
        """What makes two unlike items of an ordered array worth comparing with each other."""
        return list(value) if isinstance(value, dict) else []


def _tolerance_throughout(a: Value, b: Value, place: Place) -> Tolerance | None:
    """The place's tolerance, if it is really in force for these values."""
    if place.tolerance is None:
        return None
    if isinstance(a, Encoded) or isinstance(b, Encoded):
        return None
    if isinstance(a, str) or isinstance(b, str):
        return place.tolerance if place.policy.numbers or bytes in (type(a), type(b)) else None
    inside = (at for value in (a, b) for at, part in place.within(value) if type(part) is bytes)
    return place.tolerance if all(at.tolerance == place.tolerance for at in inside) else None
