"""Finding the parts of two sides that a renaming of their ids makes equal.

Colours settle nearly everything. Where a part is still symmetric, each choice is tried in turn.
"""

from itertools import groupby

from harness.diff.alignment import Pair
from harness.diff.ids.graph import Colours, Graph
from harness.diff.ids.outline import Record
from harness.diff.set_matching.pairing import Shape, pair_up
from harness.values import Unreadable, exact

_SPARE_STEPS = 2_000_000
_STEPS_PER_VERTEX = 20


class RenamingSearch:
    """Pairs the vertices of the two sides of a graph, within a budget of steps."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._steps = _SPARE_STEPS + _STEPS_PER_VERTEX * len(graph.vertices)
        self.gave_up = False
        """If so, a renaming may exist that was not found."""

    def counterparts(self) -> list[Pair]:
        """The paired vertices of each part that has a counterpart."""
        graph = self._graph
        try:
            return self._pair_parts(
                list(graph.parts(graph.left)), list(graph.parts(graph.right)), graph.colours
            )
        except (Unreadable, RecursionError):
            self.gave_up = True
            return []

    def _pair_parts(
        self, left: list[list[int]], right: list[list[int]], colours: Colours
    ) -> list[Pair]:
        found: dict[Pair, list[Pair] | None] = {}

        def same(i: int, j: int) -> bool:
            if (i, j) not in found:
                found[i, j] = self._match(left[i], right[j], colours)
            return found[i, j] is not None

        for part in (*left, *right):
            part.sort(key=colours.__getitem__)
        ours, theirs = (
            {n: self._shape(part, colours) for n, part in enumerate(side)} for side in (left, right)
        )
        return [
            pair
            for i, j in pair_up(ours, theirs, same)
            for pair in found.get((i, j)) or zip(left[i], right[j], strict=True)
        ]

    def _shape(self, part: list[int], colours: Colours) -> Shape:
        """Of a part in the order of its colours. If each occurs once, that order pairs it."""
        shape = Shape()
        shape.exact = shades = tuple([colours[vertex] for vertex in part])
        if len(set(shades)) < len(part):
            shape.unsure(None)
        vertices = self._graph.vertices
        loose = [
            (colours[vertex], record.shape)
            for vertex in part
            if isinstance(record := vertices[vertex], Record)
            and (record.shape.numbers or record.shape.vague)
        ]
        for _, alike in groupby(loose, lambda each: each[0]):
            shapes = [each for _, each in alike]
            shape.vague += [vague for each in shapes for vague in each.vague]
            # Numbers that can be paired in any way can also be paired in their order.
            for n, tolerance in enumerate(shapes[0].tolerances):
                for number in sorted((each.numbers[n] for each in shapes), key=exact):
                    shape.number(number, tolerance)
        return shape

    def _match(self, left: list[int], right: list[int], colours: Colours) -> list[Pair] | None:
        """Pairs every vertex of two parts, if that can be done."""
        self._steps -= len(left)
        if self._steps < 0:
            self.gave_up = True
            return None
        groups: dict[int, tuple[list[int], list[int]]] = {}
        for side, vertices in enumerate((left, right)):
            for vertex in vertices:
                groups.setdefault(colours[vertex], ([], []))[side].append(vertex)
        if any(len(ours) != len(theirs) for ours, theirs in groups.values()):
            return None
        pairs = [(ours[0], theirs[0]) for ours, theirs in groups.values() if len(ours) == 1]
        if not all(self._are_close(*pair) for pair in pairs):
            return None
        twins = [group for group in groups.values() if len(group[0]) > 1]
        if twins and not pairs:
            return self._choose(*min(twins, key=lambda group: len(group[0])), left, right, colours)
        rest = (self._graph.parts(v for group in twins for v in group[side]) for side in (0, 1))
        pairs += self._pair_parts(list(next(rest)), list(next(rest)), colours)
        return pairs if len(pairs) == len(left) else None

    def _choose(
        self,
        ours: list[int],
        theirs: list[int],
        left: list[int],
        right: list[int],
        colours: Colours,
    ) -> list[Pair] | None:
        """Tries each counterpart for one of several vertices that nothing tells apart."""
        for candidate in theirs:
            if self.gave_up:
                break
            if self._are_close(ours[0], candidate):
                trial = {vertex: colours[vertex] for vertex in (*left, *right)}
                trial[ours[0]] = trial[candidate] = chosen = self._graph.new_colour()
                self._graph.refine(trial, {chosen})
                if pairs := self._match(left, right, trial):
                    return pairs
        return None

    def _are_close(self, ours: int, theirs: int) -> bool:
        a, b = self._graph.vertices[ours], self._graph.vertices[theirs]
        return not (isinstance(a, Record) and isinstance(b, Record)) or a.shape.is_close(b.shape)
