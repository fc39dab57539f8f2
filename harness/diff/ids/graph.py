"""Two outlines as one graph, in which only vertices of one colour can be counterparts."""

from collections.abc import Collection, Hashable, Iterable, Iterator
from itertools import count

from harness.diff.id_marks import Id
from harness.diff.ids.outline import IdOutline, Record

Colours = dict[int, int]
"""The colour of each vertex that is being looked at."""


class Graph:
    """Each record and each id is a vertex. Edges join a record to its ids and to what it holds."""

    def __init__(self, legacy: IdOutline, rewrite: IdOutline, given: Collection[Id]) -> None:
        self.vertices: list[Record | Id] = []
        self.edges: list[list[tuple[int, int]]] = []
        """For each vertex, the kind of each edge and the vertex at its other end."""
        self.colours: Colours = {}
        self._numbers: dict[Hashable, int] = {}
        self.left = self._add_side(legacy, given)
        self.right = self._add_side(rewrite, given)
        self._unused = count(len(self._numbers))
        self.refine(self.colours, set(self.colours.values()))

    def _add_side(self, outline: IdOutline, given: Collection[Id]) -> range:
        start = len(self.vertices)
        known: dict[Record | Id, int] = {}
        for record in outline.records:
            parent = record.parent
            # Records that have an address are told apart by it, and would only join the parts.
            place = record.kind, record.position, parent and parent.address
            vertex = known[record] = self._add(record, (*place, *record.fields))
            if parent and not parent.address:
                self._join(known[parent], "", vertex)
            for slot, each in record.links:
                if each not in known:
                    known[each] = self._add(each, each if each in given else each[0])
                self._join(vertex, slot, known[each])
        return range(start, len(self.vertices))

    def _add(self, vertex: Record | Id, traits: Hashable) -> int:
        self.colours[len(self.vertices)] = self._numbers.setdefault(traits, len(self._numbers))
        self.vertices.append(vertex)
        self.edges.append([])
        return len(self.vertices) - 1

    def _join(self, holder: int, slot: str, held: int) -> None:
        kind = 1 + self._numbers.setdefault(slot, len(self._numbers))
        self.edges[holder].append((kind, held))
        self.edges[held].append((-kind, holder))

    def new_colour(self) -> int:
        return next(self._unused)

    def refine(self, colours: Colours, pending: set[int]) -> None:
        """Splits colours until vertices of one colour have neighbours of the same colours.

        This is Hopcroft's method: the largest part of a split need not be looked at again.
        """
        members: dict[int, set[int]] = {}
        for vertex, colour in colours.items():
            members.setdefault(colour, set()).add(vertex)
        queue = sorted(pending)
        while queue:
            pending.remove(splitter := queue.pop())
            for colour, parts in self._neighbours(members[splitter], colours).items():
                if len(parts) == 1 and len(parts[0]) == len(members[colour]):
                    continue
                split = self._split(colour, parts, members, colours)
                if colour not in pending:
                    split.remove(max(split, key=lambda each: len(members[each])))
                queue += [each for each in split if each not in pending]
                pending.update(split)

    def _neighbours(self, vertices: set[int], colours: Colours) -> dict[int, list[list[int]]]:
        """By colour, these vertices' neighbours, in parts that have the same edges to them."""
        kinds: dict[int, list[int]] = {}
        for vertex in vertices:
            for kind, other in self.edges[vertex]:
                if other in colours:
                    kinds.setdefault(other, []).append(kind)
        alike: dict[tuple[int, ...], list[int]] = {}
        for other, found in kinds.items():
            alike.setdefault((colours[other], *sorted(found)), []).append(other)
        parts: dict[int, list[list[int]]] = {}
        for key, part in alike.items():
            parts.setdefault(key[0], []).append(part)
        return parts

    def _split(
        self, colour: int, parts: list[list[int]], members: dict[int, set[int]], colours: Colours
    ) -> list[int]:
        """Gives the colours that take the place of one, which is among them."""
        if sum(map(len, parts)) == len(members[colour]):
            parts.pop()
        split = [colour]
        for part in parts:
            split.append(new := self.new_colour())
            members[colour].difference_update(part)
            members[new] = set(part)
            colours.update(dict.fromkeys(part, new))
        return split

    def parts(self, vertices: Iterable[int]) -> Iterator[list[int]]:
        """These vertices, in groups that no edge joins."""
        unseen = set(ordered := list(vertices))
        for first in filter(unseen.__contains__, ordered):
            unseen.remove(first)
            part = [first]
            for vertex in part:
                for _, other in self.edges[vertex]:
                    if other in unseen:
                        unseen.remove(other)
                        part.append(other)
            yield part
