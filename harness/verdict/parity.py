"""Whether two sides ran in the same environment, as far as the suite demands it."""

import re
from collections.abc import Iterable, Mapping

from msgspec import Struct

from harness.verdict.decide import Parity
from harness.wording import shortened

_MOST_HINTS = 8


class ParityFinding(Struct, frozen=True):
    parity: Parity
    problem: str = ""
    hints: tuple[str, ...] = ()
    """The dimensions that differ and are not required."""


def judge_parity(
    legacy: Mapping[str, str], rewrite: Mapping[str, str], demanded: Iterable[str]
) -> ParityFinding:
    """Compares two environments on the fixed variables and the `demanded` dimensions."""
    pins = {name for name in (*legacy, *rewrite) if name.startswith("pins.")}
    required = sorted(pins | set(map(_canonical, demanded)))
    shared = sorted(legacy.keys() & rewrite.keys(), key=lambda name: ("packages." in name, name))
    changes = {
        name: f"{name.removeprefix('packages.')} {_brief(legacy[name])} -> {_brief(rewrite[name])}"
        for name in shared
        if legacy[name] != rewrite[name]
    }
    hints = [change for name, change in changes.items() if name not in required]
    if len(hints) > _MOST_HINTS:
        hints[_MOST_HINTS:] = [f"{len(hints) - _MOST_HINTS} more packages"]
    unknown = [
        f"{name} is not known for the {side} side"
        for name in required
        for side, dimensions in (("legacy", legacy), ("rewrite", rewrite))
        if name not in dimensions
    ]
    if unknown:
        return ParityFinding(Parity.UNVERIFIABLE, "; ".join(unknown), tuple(hints))
    if gaps := [changes[name] for name in required if name in changes]:
        problem = f"the environments differ: {'; '.join(gaps)}"
        return ParityFinding(Parity.DIFFERS, problem, tuple(hints))
    return ParityFinding(Parity.EQUAL, "", tuple(hints))


def _canonical(dimension: str) -> str:
    kind, _, name = dimension.partition(".")
    return f"packages.{re.sub(r'[-_.]+', '-', name).lower()}" if kind == "packages" else dimension


def _brief(value: str) -> str:
    return shortened(" ".join(value.split()), 80)
