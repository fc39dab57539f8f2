"""Pairing ids in the parts that differ, so that one fault is reported once and where it is."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator

from harness.diff.id_marks import Id
from harness.diff.ids.outline import Record

_SPARE_VISITS = 200_000
_VISITS_PER_RECORD = 10

Link = tuple[Record, str, Id]
Clues = Callable[["_Side", Record], list[Hashable]]
"""What a record tells of the ids in it. Two ids that alone share a clue are likely counterparts."""


class _Side:
    """`paired` gives legacy's id for each id of this side that has a counterpart."""

    def __init__(self, records: list[Record], paired: dict[Id, Id]) -> None:
        self.paired = paired
        self.links: list[Link] = [(r, slot, each) for r in records for slot, each in r.links]
        self._contexts: dict[Record, int] = {}

    def start_round(self) -> None:
        self.links = [link for link in self.links if link[2] not in self.paired]
        self._contexts = {}

    def known(self, record: Record) -> list[Hashable]:
        """Its fields, and those of its ids that are paired."""
        paired = self.paired
        return record.fields + [
            (slot, paired[each]) for slot, each in record.links if each in paired
        ]

    def context(self, record: Record | None) -> int:
        """Stands for all that is known of a record and of those that hold it."""
        if record is not None and record not in self._contexts:
            self._contexts[record] = hash((self.context(record.parent), *self.known(record)))
        return 0 if record is None else self._contexts[record]

    def sole_holders(self, clues: Clues) -> dict[Hashable, Link]:
        holders: dict[Hashable, Link | None] = {}
        for link in self.links:
            record, slot, each = link
            for clue in clues(self, record):
                first = holders.setdefault(key := (each[0], record.kind, slot, clue), link)
                if first and first[2] != each:
                    holders[key] = None
        return {key: link for key, link in holders.items() if link}

    def twins(self) -> dict[tuple[Hashable, ...], list[Id]]:
        """The ids that stand in like records, by the first of their slots and those records."""
        uses: dict[Id, list[tuple[str, str, int]]] = {}
        for record, slot, each in sorted(self.links, key=lambda link: _numbers(link[0])):
            uses.setdefault(each, []).append((record.kind, slot, self.context(record)))
        found: dict[tuple[Hashable, ...], list[Id]] = {}
        for each, places in uses.items():
            found.setdefault((min(places)[:2], each[0], *sorted(places)), []).append(each)
        return found


def _numbers(record: Record) -> list[float]:
    return list(map(float, record.shape.numbers))


def _whole_record(side: _Side, record: Record) -> list[Hashable]:
    context = side.context(record)
    return [context, (context, record.address, record.position)]


def _any_field(side: _Side, record: Record) -> list[Hashable]:
    return [None, record.address, *side.known(record)]


def pair_by_clues(
    legacy: list[Record], rewrite: list[Record], given: set[Id], hard: set[tuple[str, str]]
) -> dict[Id, Id]:
    """The rewrite's id for as many of legacy's as there are clues for, the best clues first."""
    ours, theirs = (_Side(records, {each: each for each in given}) for records in (legacy, rewrite))
    # The slot with the most ids is likely to be where they are made, and the others refer to it.
    sizes = Counter(slot for slot, _ in {((r.kind, slot), each) for r, slot, each in ours.links})
    visits = _SPARE_VISITS + _VISITS_PER_RECORD * len(ours.links)
    found: dict[Id, Id] = {}
    while visits > 0:
        ours.start_round()
        theirs.start_round()
        visits -= max(len(ours.links), len(theirs.links))
        pairs = (
            _vote(ours, theirs, _whole_record, sizes, hard)
            or list(_pair_twins(ours, theirs))
            or _vote(ours, theirs, _any_field, sizes, hard)
        )
        if not pairs:
            break
        for a, b in pairs:
            if a not in ours.paired and b not in theirs.paired:
                found[a], ours.paired[a], theirs.paired[b] = b, a, a
    return found


def _vote(
    ours: _Side,
    theirs: _Side,
    clues: Clues,
    sizes: Counter[tuple[str, str]],
    hard: set[tuple[str, str]],
) -> list[tuple[Id, Id]]:
    """A hard place has the least say, so that a conflict with it is reported there."""
    others = theirs.sole_holders(clues)
    voters: dict[tuple[Id, Id], list[Link]] = {}
    for key, link in ours.sole_holders(clues).items():
        if key in others:
            voters.setdefault((link[2], others[key][2]), []).append(link)

    def weight(pair: tuple[Id, Id]) -> tuple[int, int, int]:
        slots = [(record.kind, slot) for record, slot, _ in set(voters[pair])]
        free = [slot for slot in slots if slot not in hard]
        return len(free), max(map(sizes.__getitem__, slots)), len(voters[pair])

    return sorted(voters, key=weight, reverse=True)


def _pair_twins(ours: _Side, theirs: _Side) -> Iterator[tuple[Id, Id]]:
    """Those of one slot only, since the choice made for them decides for their neighbours."""
    a, b = ours.twins(), theirs.twins()
    shared = [key for key in a if key in b and len(a[key]) == len(b[key])]
    shared = shared or [key for key in a if key in b]
    for key in shared:
        if key[0] == shared[0][0]:
            yield from zip(a[key], b[key], strict=False)
