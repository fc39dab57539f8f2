"""Comparing two partitions: which items stand together, whatever their clusters are called.

A value that has none of the shapes in `clusters.py` is compared as ordinary JSON.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from harness.diff.clusters import all_scalar, labelled_members
from harness.diff.reporter import Reporter
from harness.diff.trails import Trail
from harness.model import Kind
from harness.rules import Place, Policy
from harness.values import ABSENT, Value, canonical, parse_json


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
