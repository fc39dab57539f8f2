"""Comparing two rankings: lists of names in order, or objects that give each name a score.

A value that has neither shape is compared as ordinary JSON.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, groupby, islice, product

from harness.diff.clusters import is_scored
from harness.diff.reporter import Reporter
from harness.diff.trails import Trail
from harness.model import Kind, Output
from harness.rules import Place
from harness.values import ABSENT, Value, canonical, exact, fingerprint, parse_json

LISTED_PAIRS = 1000


def compare_rankings(walker: Reporter, a: Value, b: Value, place: Place, trail: Trail) -> bool:
    ours, theirs = _scores(a), _scores(b)
    if ours is None or theirs is None:
        return False
    shared = ours.keys() & theirs.keys()
    before, after = _tiers(ours, shared), _tiers(theirs, shared)
    if before == after and len(ours) == len(shared) == len(theirs):
        walker.collector.used(place.policy, "compare", place.pattern)
        return True
    walker.collector.differs()

    def report(kind: Kind, legacy: Value, rewrite: Value, message: str) -> None:
        walker.report(kind, legacy, rewrite, place, trail, message, option="compare", about=a)

    for name in sorted(ours.keys() - shared):
        report(Kind.REMOVED, parse_json(name), ABSENT, "name missing from the ranking")
    rising = sorted(theirs.values())
    for name in sorted(theirs.keys() - shared):
        report(Kind.ADDED, ABSENT, _placed(name, theirs[name], rising), "name added to the ranking")
    pairs = list(islice(_discordant(before, after), LISTED_PAIRS + 1))
    for pair in pairs[:LISTED_PAIRS]:
        tied = any(side[pair[0]] == side[pair[1]] for side in (ours, theirs))
        message = "tied on one side only" if tied else "ranks inverted"
        report(Kind.ORDER, _relation(pair, ours), _relation(pair, theirs), message)
    if len(pairs) > LISTED_PAIRS:
        orders = (fingerprint(Output(canonical(side).encode())) for side in (before, after))
        report(Kind.ORDER, next(orders), next(orders), "more pairs changed than are listed")
    return True


def _placed(name: str, score: Decimal, rising: list[Decimal]) -> Value:
    """A new name with its rank, so that an exception for it does not let it move."""
    rank = len(rising) - bisect_right(rising, score) + 1
    last = len(rising) - bisect_left(rising, score)
    tie = {"tied down to": b"%d" % last} if last > rank else {}
    return {"name": parse_json(name), "rank": b"%d" % rank, **tie}


def _scores(value: Value) -> dict[str, Decimal] | None:
    """By canonical name; the highest comes first."""
    if isinstance(value, list):
        scores = {canonical(name): Decimal(-index) for index, name in enumerate(value)}
        return scores if len(scores) == len(value) else None
    if is_scored(value):
        return {canonical(name): exact(score) for name, score in value.items()}
    return None


def _tiers(scores: dict[str, Decimal], names: set[str]) -> list[list[str]]:
    ranked = sorted(sorted(names), key=scores.__getitem__, reverse=True)
    return [list(tier) for _, tier in groupby(ranked, scores.__getitem__)]


def _discordant(before: list[list[str]], after: list[list[str]]) -> Iterator[tuple[str, str]]:
    was, now = ({n: t for t, tier in enumerate(side) for n in tier} for side in (before, after))
    passed: list[str] = []
    for name in sorted(was, key=lambda name: (was[name], now[name], name)):
        position = bisect_right(passed, now[name], key=now.__getitem__)
        yield from ((other, name) for other in passed[position:])
        passed.insert(position, name)
    for tiers, other in ((before, now), (after, was)):
        for tier in tiers:
            parts = [list(p) for _, p in groupby(sorted(tier, key=other.__getitem__), other.get)]
            for first, second in combinations(parts, 2):
                yield from product(first, second)


def _relation(pair: tuple[str, str], scores: dict[str, Decimal]) -> str:
    first, second = sorted(sorted(pair), key=scores.__getitem__, reverse=True)
    sign = "=" if scores[first] == scores[second] else ">"
    return f"{_bare(first)} {sign} {_bare(second)}"


def _bare(name: str) -> str:
    return name[1:-1] if name[0] == '"' and name[1:-1].isidentifier() else name
