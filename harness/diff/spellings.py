"""How one side spelt its values and keys, from which the report tells what a rule let through."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator

from harness.diff.collector import Collector
from harness.diff.id_marks import WithIds, labelled
from harness.diff.ids.renaming import settled
from harness.diff.moves import Use
from harness.diff.speller import speller_for
from harness.model import Kind, SideName
from harness.rules import Place, Policy, Renames, Respelt
from harness.values import Repeated, SparseList, Value, indices_of

Spelling = tuple[str, Value, tuple[str, ...]]
"""A text as it is compared, the value that was written, and the options between the two."""


class Spellings:
    """Respells one document's values and renames its keys, and keeps count."""

    def __init__(self, side: SideName, writer: SideName | None = None) -> None:
        """`writer` is the side that wrote it, which between two runs is the same for both."""
        self.side = side
        self._writer = writer or side
        self._values: dict[tuple[Policy, str], list[str]] = {}
        self._names: Counter[tuple[Policy, str, str, bool]] = Counter()
        """By policy, pattern, old name, and whether the new name was written."""
        self._renamed_ids: Counter[tuple[str, str, str]] = Counter()
        """By rule, option and pattern."""

    def respell(self, value: Value, policy: Policy, pattern: str) -> Value:
        """A string, number, boolean or null as it is compared."""
        value = speller_for(policy).respell(value)
        if type(value) is WithIds:
            return self._labelled(value, pattern)
        if isinstance(value, str):
            self._values.setdefault((policy, pattern), []).append(value)
        return value

    def _labelled(self, text: WithIds, pattern: str) -> str:
        if not (renaming := settled()):
            return text
        option = "id" if text.policy.read_as == "id" else "ids"
        for each, rule in zip(text.ids, text.origins, strict=True):
            if self.side == "legacy" and renaming.renames(each):
                self._renamed_ids[rule, option, pattern] += 1
        return labelled(text, [renaming.label(each, self.side) for each in text.ids])

    def old_names(
        self, names: Collection[str], renames: Renames, place_of: Callable[[str], Place]
    ) -> list[str]:
        """The keys of an object or the columns of a table, as the rules name them."""
        old = renames.old_names(names, lambda name: place_of(name).policy, self._writer)
        for name in filter(renames.mentions, names):
            place = place_of(known := old.get(name, name))
            if known in (place.policy.renamed or ()) and not place.policy.ignored:
                self._names[place.policy, place.pattern, known, name in old] += 1
        return [old.get(name, name) for name in names]

    def with_old_names(self, value: Value, place: Place) -> Value:
        """JSON data with each renamed key under its old name."""
        if isinstance(value, dict):
            field = place.fields(value)
            # A table's header has the old names already.
            keys = list(value) if place.fixed else self.old_names(value, place.rules.renames, field)
            members = zip(keys, value.values(), strict=True)
            return {key: self.with_old_names(item, field(key)) for key, item in members}
        if isinstance(value, Repeated):
            return Repeated([self.with_old_names(each, place) for each in value.values])
        if isinstance(value, list):
            numbered = zip(indices_of(value), value, strict=True)
            items = [self.with_old_names(item, place.item(n, item)) for n, item in numbered]
            return SparseList.of(items, value.indices) if isinstance(value, SparseList) else items
        return value

    def absorb(self, part: "Spellings") -> None:
        """Takes over the counts for a part of the document."""
        for source, values in part._values.items():
            self._values.setdefault(source, []).extend(values)
        self._names += part._names
        self._renamed_ids += part._renamed_ids

    def compare(self, rewrite: "Spellings", collector: Collector) -> None:
        """Tells the collector what the two sides spell differently. This one is legacy's."""
        collector.log += [Use(*source, count) for source, count in self._renamed_ids.items()]
        for (policy, pattern), ours in self._values.items():
            theirs = rewrite._values.get((policy, pattern), [])
            for option, count in Counter(_freed(ours, theirs)).items():
                rule = policy.origin("read_as" if option == "timestamp" else option)
                collector.log.append(Use(rule or "", option, pattern, count))
        for policy, pattern, old in dict.fromkeys(key[:3] for key in self._names):
            old_gained, new_gained = (
                rewrite._names[key] - self._names[key]
                for key in ((policy, pattern, old, False), (policy, pattern, old, True))
            )
            if old_gained < 0 < new_gained:
                collector.used(policy, "renamed", pattern, min(-old_gained, new_gained))
            elif new_gained < 0 < old_gained:
                names = (policy.renamed or {})[old], old
                told = "renamed the wrong way", policy
                collector.add(pattern, pattern, Kind.CHANGED, *names, *told, option="renamed")


def _freed(ours: list[str], theirs: list[str]) -> Iterator[str]:
    """The options behind each value that both sides have, but do not write alike."""
    a, b = Counter(map(_spelling, ours)), Counter(map(_spelling, theirs))
    others: dict[str, list[tuple[str, ...]]] = {}
    for text, _, options in (b - a).elements():
        others.setdefault(text, []).append(options)
    for text, _, options in (a - b).elements():
        if others.get(text):
            yield from dict.fromkeys(options + others[text].pop())


def _spelling(value: str) -> Spelling:
    return (
        (value, value.written, value.options) if isinstance(value, Respelt) else (value, value, ())
    )
