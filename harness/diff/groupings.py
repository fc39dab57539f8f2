"""Values that stand for a grouping or an order: partitions, rankings and priorities.

A value that does not have one of the expected shapes is compared as ordinary JSON.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, groupby, islice, product
from typing import NamedTuple

from harness.diff.clusters import all_scalar, is_scored, labelled_members
from harness.diff.prepare import Trail, key_of
from harness.diff.reporter import Reporter
from harness.model import Kind, Output
from harness.rules import Place, Policy
from harness.values import ABSENT, Value, canonical, exact, fingerprint, from_python, parse_json

LISTED_PAIRS = 1000


class Cluster(NamedTuple):
    members: tuple[str, ...]
    """Each as canonical JSON, sorted."""
    noise: bool


def compare_partitions(walker: Reporter, a: Value, b: Value, place: Place, trail: Trail) -> bool:
    # An object's keys are always text, so beside one, the item 7 is the item "7".
    as_text = any(isinstance(side, dict) and all_scalar(side.values()) for side in (a, b) if side)
    ours, theirs = _clusters(a, place.policy, as_text), _clusters(b, place.policy, as_text)
    if ours is None or theirs is None:
        return False
    if ours == theirs:
        walker.collector.used(place.policy, "compare", place.pattern)
        return True
    walker.collector.differs()
    for before, after in _overlapping(
        list((ours - theirs).elements()), list((theirs - ours).elements())
    ):
        kind, message = _regrouping(before, after)
        shown = (_shown(before), _shown(after))
        walker.report(kind, *shown, place, trail, message, option="compare", about=a)
    return True


def counterparts(
    a: Value, b: Value, place: Place, trail: Trail
) -> Iterator[tuple[Value, Value, Place, Trail]]:
    """What stands directly in two objects or two arrays. Clusters meet by their members."""
    if not (isinstance(a, dict | list) and isinstance(b, dict | list)):
        return
    ours, theirs = (_by_identity(side, place.policy) for side in (a, b))
    for identity, (step, value) in (theirs | ours).items():
        x, y = (side[identity][1] if identity in side else ABSENT for side in (ours, theirs))
        if isinstance(step, str):
            yield x, y, place.field(step), (trail, step)
        else:
            yield x, y, place.item(step, value), (trail, step, value, None)


def _by_identity(holder: Value, policy: Policy) -> dict[object, tuple[str | int, Value]]:
    found: dict[object, tuple[str | int, Value]] = {}
    for step, part in holder.items() if isinstance(holder, dict) else enumerate(holder):
        members = part.get(policy.members) if isinstance(part, dict) else None
        identity = tuple(sorted(map(canonical, members))) if isinstance(members, list) else step
        found[step if identity in found else identity] = step, part
    return found


def _clusters(value: Value, policy: Policy, as_text: bool) -> Counter[Cluster] | None:
    labelled = labelled_members(value, policy.members)
    if labelled is None:
        return None
    noise = None if policy.noise_label is None else str(policy.noise_label)

    def is_noise(labels: Value) -> bool:
        return noise is not None and noise in map(_label_text, labels)

    def name(item: Value) -> str:
        return canonical(canonical(item) if as_text and isinstance(item, bytes) else item)

    return Counter(
        Cluster(tuple(sorted(map(name, members))), is_noise(labels))
        for labels, members in labelled
        if members
    )


def _label_text(label: Value) -> str:
    return label if isinstance(label, str) else canonical(label).removesuffix(".0")


def _overlapping(
    ours: list[Cluster], theirs: list[Cluster]
) -> Iterator[tuple[list[Cluster], list[Cluster]]]:
    """The unlike clusters of both sides, in groups that share members."""
    clusters = sorted(ours) + sorted(theirs)
    holders: dict[str, list[int]] = {}
    for number, cluster in enumerate(clusters):
        for member in cluster.members:
            holders.setdefault(member, []).append(number)
    seen = set()
    for start in range(len(clusters)):
        if start in seen:
            continue
        seen.add(start)
        group = [start]
        for number in group:
            for member in clusters[number].members:
                fresh = set(holders.pop(member, ())) - seen
                seen |= fresh
                group += fresh
        group.sort()
        yield (
            [clusters[n] for n in group if n < len(ours)],
            [clusters[n] for n in group if n >= len(ours)],
        )


def _regrouping(before: list[Cluster], after: list[Cluster]) -> tuple[Kind, str]:
    if not before or not after:
        return (Kind.REMOVED, "cluster removed") if before else (Kind.ADDED, "cluster added")
    ours, theirs = (Counter(m for c in side for m in c.members) for side in (before, after))
    if ours != theirs:
        return Kind.CHANGED, "items lost from a cluster" if ours - theirs else "items added"
    if any(cluster.noise for cluster in before + after):
        return Kind.CHANGED, "items moved into or out of noise"
    if len(before) == 1:
        return Kind.CHANGED, "cluster split"
    return Kind.CHANGED, "clusters merged" if len(after) == 1 else "items moved between clusters"


def _shown(clusters: list[Cluster]) -> Value:
    lists = [parse_json(f"[{','.join(cluster.members)}]") for cluster in clusters]
    shown = [{"noise": m} if c.noise else m for c, m in zip(clusters, lists, strict=True)]
    return shown or ABSENT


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
