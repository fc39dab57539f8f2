"""Where one side's ids stand, and what stands around them."""

from collections.abc import Hashable
from decimal import Decimal

from harness.diff.clusters import is_scored, labelled_members
from harness.diff.id_marks import Id, WithIds
from harness.diff.set_matching.pairing import Shape
from harness.diff.shapes import is_unordered
from harness.diff.speller import may_be_absent
from harness.rules import IdPattern, Place, Policy
from harness.values import ABSENT, Encoded, Repeated, Tolerance, Value, canonical, exact, indices_of


class Record:
    """A document, an item of an array, or an element, without the records inside it."""

    __slots__ = ("address", "fields", "holds_ids", "kind", "links", "parent", "position", "shape")

    def __init__(self, parent: "Record | None", slot: str, position: int | None) -> None:
        self.parent = parent
        self.position = position
        """`None` where order is free."""
        self.kind: str = f"{parent.kind}[{slot}]" if parent else slot
        self.address: str | None = None if parent else slot
        """Only if it and all that holds it have a position, which leaves it one counterpart."""
        if parent and parent.address and position is not None:
            self.address = f"{parent.address}[{slot} {position}]"
        self.fields: list[Hashable] = []
        """What its counterpart must have too."""
        self.shape = Shape()
        """What its counterpart need only be close to."""
        self.links: list[tuple[str, Id]] = []
        self.holds_ids = False


class IdOutline:
    """The records of all of one side's outputs. `legacy` is given for the rewrite's outline."""

    def __init__(self, legacy: "IdOutline | None" = None) -> None:
        self.records: list[Record] = []
        """Each before those inside it."""
        self.patterns: set[IdPattern] = set()
        self.hard_slots: set[tuple[str, str]] = set()
        self.fixed: set[str] = set()
        """The texts at exact places, and the names of columns. An id in one cannot be renamed."""
        self._legacy = legacy
        self._addable: set[tuple[str, str]] = set()

    def open(self, parent: Record | None, slot: str, position: int | None = None) -> Record:
        self.records.append(record := Record(parent, slot, position))
        return record

    def close(self, record: Record) -> None:
        """Drops what holds no id, unless it may tell two records that do from each other."""
        parent = record.parent
        if parent is None:
            record.fields, record.shape = [], Shape()
        elif record.holds_ids:
            parent.holds_ids = True
        elif parent.address:
            while self.records.pop() is not record:
                pass

    def is_compared(self, name: str, pattern: str, policy: Policy) -> bool:
        """False for a key or attribute that the rewrite may add, and that legacy never has."""
        if not policy.allow:
            return True
        self._addable.add((pattern, name))
        return self._legacy is None or (pattern, name) in self._legacy._addable

    def note_plain(self, text: str, policy: Policy) -> None:
        """Takes a text in which no rule found ids."""
        if policy.compare == "exact":
            self.fixed.add(text)

    def add_text(
        self, record: Record, slot: str, text: str, policy: Policy, tolerance: Tolerance | None
    ) -> None:
        if not isinstance(text, WithIds):
            self.note_plain(text, policy)
            record.fields.append((slot, record.shape.text(text, policy, tolerance)))
            return
        record.fields.append((slot, *[record.shape.text(w, policy, tolerance) for w in text.words]))
        links = [(f"{slot} {n}", each) for n, each in enumerate(text.ids)]
        record.links += links
        record.holds_ids = True
        if policy.ids:
            self.patterns.update(policy.ids)
        if policy.hard:
            self.hard_slots.update((record.kind, slot) for slot, _ in links)

    def add_data(self, record: Record, slot: str, value: Value, place: Place) -> None:
        if isinstance(value, str):
            self.add_text(record, slot, value, place.policy, place.tolerance)
        elif type(value) is bytes:
            record.fields.append((slot, record.shape.number(value, place.tolerance)))
        elif place.policy.compare and (groups := _groups(value, place.policy)) is not None:
            self._add_groups(record, slot, groups, place)
        elif isinstance(value, dict | list):
            record.fields.append((slot, isinstance(value, dict), "holds"))
            add = self._add_object if isinstance(value, dict) else self._add_array
            add(record, slot, value, place)
        elif isinstance(value, Repeated):
            for n, each in enumerate(value.values):
                self.add_data(record, f"{slot} {n}", each, place)
        elif isinstance(value, Encoded):
            self.add_data(record, slot, value.value, place)
        elif value is not ABSENT:
            record.fields.append((slot, value))

    def _add_object(self, record: Record, slot: str, value: Value, place: Place) -> None:
        field = place.fields(value)
        if place.policy.compare == "exact" or (place.fixed and place.policy.ids):
            self.fixed.update(value)
        for key in sorted(value):
            item, at = value[key], field(key)
            if may_be_absent(item, at.policy):
                continue
            if isinstance(key, WithIds):
                entry = self.open(record, slot)
                self.add_text(entry, "key", key, key.policy, None)
                self.add_data(entry, "", item, at)
                self.close(entry)
            elif self.is_compared(key, place.pattern, at.policy):
                self.add_data(record, f"{slot}.{len(key)}:{key}", item, at)

    def _add_array(self, record: Record, slot: str, items: Value, place: Place) -> None:
        numbered = list(zip(indices_of(items), items, strict=True))
        unordered = is_unordered(place)
        if unordered and place.policy.duplicates == "ignore":
            numbered = list({canonical(item): (n, item) for n, item in numbered}.values())
        for position, (index, item) in enumerate(numbered):
            inner = self.open(record, slot, None if unordered else position)
            self.add_data(inner, "", item, place.item(index, item))
            self.close(inner)

    def _add_groups(self, record: Record, slot: str, groups: list[Value], place: Place) -> None:
        ranked = place.policy.compare == "ranking"
        for position, members in enumerate(groups):
            group = self.open(record, slot, position if ranked else None)
            for member in members:
                self.add_data(inner := self.open(group, ""), "", member, place.item())
                self.close(inner)
            self.close(group)

    def ids(self) -> set[Id]:
        return {each for record in self.records for _, each in record.links}

    def ids_in_order(self) -> list[Id]:
        """In an order that depends neither on their texts nor, but for twins, on a set's order."""
        keys: dict[Record | None, tuple[object, ...]] = {None: ()}
        uses: dict[Id, list[tuple[object, ...]]] = {}
        for record in self.records:
            content = (repr(record.fields), record.shape.numbers) if record.position is None else ()
            key = keys[record] = (
                *keys[record.parent],
                (record.kind, record.position or 0, content),
            )
            for n, (_, each) in enumerate(record.links):
                uses.setdefault(each, []).append((key, n))
        return sorted(uses, key=lambda each: sorted(uses[each]))


def _groups(value: Value, policy: Policy) -> list[Value] | None:
    """The clusters of a partition or the ties of a ranking, without their labels and scores."""
    if policy.compare == "partition":
        clusters = labelled_members(value, policy.members)
        return clusters and [members for _, members in clusters if members]
    if policy.compare == "ranking" and isinstance(value, list):
        return [[name] for name in value]
    if policy.compare == "ranking" and is_scored(value):
        ties: dict[Decimal, list[str]] = {}
        for name, score in value.items():
            ties.setdefault(exact(score), []).append(name)
        return [ties[score] for score in sorted(ties, reverse=True)]
    return None
