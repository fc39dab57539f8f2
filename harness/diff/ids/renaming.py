"""The one renaming of a case's ids."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from msgspec.structs import replace

from harness.diff.id_marks import Id
from harness.diff.ids.clues import pair_by_clues
from harness.diff.ids.given import given_ids
from harness.diff.ids.graph import Graph
from harness.diff.ids.outline import IdOutline, Record
from harness.diff.ids.search import RenamingSearch
from harness.model import Difference, SideName
from harness.values import canonical
from harness.wording import shortened

T = TypeVar("T")

_LABEL = re.compile(r"‹((?:id|new)[0-9]+)\\?›")
_GIVEN = "‹given "
_MOST_EXPLAINED = 4
_LONGEST_SHOWN = 60
_NOT_FRESH = (
    "an id must stay itself if the case was given it, if it is in the name of a file or column, "
    "or if it stands at an exact place"
)
_GAVE_UP = "the ids are too symmetric to try every renaming: give their order a meaning"

# Formats nest, and plugins make their own contexts. None of them may miss the renaming.
_in_force: "ContextVar[Renaming | None]" = ContextVar("renaming", default=None)


def learning() -> "Renaming | None":
    """The renaming in force, if documents are only to be shown to it and not yet compared."""
    renaming = _in_force.get()
    return renaming if renaming and not renaming.is_settled else None


def settled() -> "Renaming | None":
    """The renaming in force, if it is ready to label ids."""
    renaming = _in_force.get()
    return renaming if renaming and renaming.is_settled else None


class Renaming:
    """Learns the ids of every output, is then settled, and then labels them.

    A label, such as `‹id3›`, is the same in each run, so that an exception can pin it.
    """

    def __init__(self) -> None:
        legacy = IdOutline()
        self._outlines = legacy, IdOutline(legacy)
        self._documents = 0
        self.is_settled = False
        self._labels: tuple[dict[Id, str], dict[Id, str]] = {}, {}
        """One-to-one on each side, on which every verdict rests."""
        self._texts: tuple[dict[str, str], dict[str, str]] = {}, {}
        self._gave_up = False

    @contextmanager
    def in_force(self) -> Iterator[None]:
        """For all that is read and compared in the block."""
        token = _in_force.set(self)
        try:
            yield
        finally:
            _in_force.reset(token)

    def learn(self, legacy: T, rewrite: T, add: Callable[[IdOutline, Record, T], None]) -> None:
        """Takes two documents that are counterparts. `add` outlines one."""
        self._documents += 1
        for outline, document in zip(self._outlines, (legacy, rewrite), strict=True):
            add(outline, root := outline.open(None, f"{self._documents:09}", 0), document)
            outline.close(root)

    def settle(self, names: Iterable[str] = ()) -> None:
        """Pairs the ids that it has learnt of, and labels them. `names` are the outputs'."""
        self.is_settled = True
        if not self._documents:
            return
        legacy, rewrite = self._outlines
        ours, theirs = legacy.ids(), rewrite.ids()
        fixed = {*names, *(legacy.fixed & rewrite.fixed)}
        given = given_ids(ours | theirs, legacy.patterns | rewrite.patterns, fixed)
        for each in given:
            self._labels[0][each] = self._labels[1][each] = f"{_GIVEN}{json.dumps(each[1])[1:-1]}›"
        partners = self._partners(given)
        for each in legacy.ids_in_order():
            label = self._label(each, 0)
            if each in partners and each not in given:
                self._name(partners[each], 1, label)
        if not theirs <= self._labels[1].keys():
            for each in rewrite.ids_in_order():
                self._label(each, 1)

    def _partners(self, given: set[Id]) -> dict[Id, Id]:
        legacy, rewrite = self._outlines
        if _are_identical(legacy.records, rewrite.records):
            return {each: each for each in legacy.ids()}
        graph = Graph(legacy, rewrite, given)
        search = RenamingSearch(graph)
        pairs = [(graph.vertices[i], graph.vertices[j]) for i, j in search.counterparts()]
        self._gave_up = search.gave_up
        matched = {vertex for pair in pairs for vertex in pair if isinstance(vertex, Record)}
        ours, theirs = ([r for r in side.records if r not in matched] for side in self._outlines)
        found = pair_by_clues(ours, theirs, given, legacy.hard_slots)
        return found | {a: b for a, b in pairs if isinstance(a, tuple) and isinstance(b, tuple)}

    def _label(self, each: Id, side: int) -> str:
        """An id of the rewrite that has no label yet has no counterpart."""
        if each not in self._labels[side]:
            number = len(self._texts[side]) + 1
            self._name(each, side, f"‹new{number}›" if side else f"‹id{number}›")
        return self._labels[side][each]

    def _name(self, each: Id, side: int, label: str) -> None:
        assert label not in self._texts[side]
        self._labels[side][each], self._texts[side][label] = label, each[1]

    def label(self, each: Id, side: SideName) -> str:
        return self._label(each, 0 if side == "legacy" else 1)

    def renames(self, each: Id) -> bool:
        """Whether the rewrite has another text for this id of legacy's."""
        return self._texts[1].get(self._label(each, 0), each[1]) != each[1]

    def explained(self, found: Difference) -> Difference:
        """A difference whose detail says what its labels stand for."""
        told = f"{found.legacy_json} {found.rewrite_json} {found.path}"
        labels = [f"‹{name}›" for name in dict.fromkeys(_LABEL.findall(told))]
        notes = [self._meaning(label) for label in labels[:_MOST_EXPLAINED]]
        if (found.legacy_json or "").count(_GIVEN) != (found.rewrite_json or "").count(_GIVEN):
            notes.append(_NOT_FRESH)
        if labels and self._gave_up:
            notes.append(_GAVE_UP)
        return replace(found, detail="; ".join(filter(None, [found.detail, *notes])))

    def _meaning(self, label: str) -> str:
        sides = [
            f"{canonical(shortened(texts[label], _LONGEST_SHOWN))} in {side}"
            for side, texts in zip(("legacy", "the rewrite"), self._texts, strict=True)
            if label in texts
        ]
        return (
            f"{label} is {' and '.join(sides)}{' alone' if len(sides) == 1 else ''}"
            if sides
            else ""
        )


def _are_identical(ours: list[Record], theirs: list[Record]) -> bool:
    def content(record: Record) -> object:
        return record.kind, record.links, record.fields, record.shape.numbers, record.shape.vague

    return len(ours) == len(theirs) and all(
        content(a) == content(b) for a, b in zip(ours, theirs, strict=True)
    )
