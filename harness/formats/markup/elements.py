"""Comparing two trees of elements."""

from collections.abc import Hashable

from harness.diff import (
    Collector,
    Features,
    ItemList,
    Pair,
    Shape,
    Walker,
    align,
    distinct,
    nearest,
    one_sided,
    pair_up,
    read_timestamp,
    same_pieces,
    text_fault,
    without,
)
from harness.formats.markup.attributes import (
    attribute_hint,
    attribute_step,
    is_geometry,
    numbers_in,
)
from harness.formats.markup.document import Document
from harness.formats.markup.former import former_attribute, former_markup, former_text
from harness.formats.markup.tree import Data, Element, Node, form_of, markup
from harness.model import Former, Kind
from harness.rules import shown
from harness.values import ABSENT, BY_VALUE, Tolerance, Value, canonical


class TreeWalker:
    """The options in force are those on the legacy side's element."""

    def __init__(self, legacy: Document, collector: Collector) -> None:
        self.legacy = legacy
        self.rules = legacy.rules
        self.collector = collector

    def elements(self, a: Element, b: Element) -> None:
        if a.form == b.form:
            return
        if a.tag != b.tag:
            self.collector.differs()
            message = "element changed" if a.name != b.name else "namespace changed"
            self._report(Kind.TYPE, a, "", markup(a), markup(b), message, about=(a, b))
            return
        if a.kept != b.kept:
            for name in sorted(a.kept.keys() | b.kept.keys()):
                self._attribute(a, b, name)
        if _differ_only_in_cdata(a, b):
            return
        if a.policy.compare == "set":
            self._children_as_set(a, b)
        else:
            self._children_in_order(a, b)

    def _attribute(self, a: Element, b: Element, name: str) -> None:
        ours, theirs = a.kept.get(name), b.kept.get(name)
        if ours == theirs:
            return
        step, tolerance = attribute_step(name), None
        if ours is None and a.policy.allow:
            self.collector.used(a.policy, "allow", a.pattern() + step)
            return
        if ours and theirs and self._are_close_times(a, step, ours, theirs):
            return
        x, y = (None if value is None else numbers_in(a, name, value) for value in (ours, theirs))
        if x and y:
            tolerance, bound = self.tolerance_at(a, step), self._bound(a, name)
            if same_pieces(x, y, a.pattern() + step, a.policy, bound, self.collector):
                return
        kind = Kind.ADDED if ours is None else Kind.REMOVED if theirs is None else Kind.CHANGED
        values = [ABSENT if value is None else shown(value) for value in (ours, theirs)]
        hard = bool(b.policy.hard)
        self._report(kind, a, step, values[0], values[1], f"attribute {kind}", tolerance, hard=hard)
        if ours and theirs and (hint := attribute_hint(a, name, ours, theirs)):
            self.collector.amend(detail=hint)
        self._add_former(*(former_attribute(e, name) if name in e.kept else None for e in (a, b)))

    def _are_close_times(self, element: Element, step: str, ours: str, theirs: str) -> bool:
        policy = element.policy
        if not (policy.seconds and read_timestamp(ours) and read_timestamp(theirs)):
            return False
        return not text_fault(ours, theirs, element.pattern() + step, policy, None, self.collector)

    def tolerance_at(self, element: Element, step: str = "") -> Tolerance | None:
        if not element.policy.noise:
            return element.policy.tolerance
        return self.rules.tolerance(element.policy, element.pattern() + step)

    def _bound(self, element: Element, name: str) -> Tolerance | None:
        """For an attribute's numbers. In geometry their spelling is free even with no rule."""
        tolerance = self.tolerance_at(element, attribute_step(name))
        return tolerance or (BY_VALUE if is_geometry(element, name) else None)

    def _pair(self, a: Element, b: Element, i: int, j: int) -> None:
        x, y = a.content[i], b.content[j]
        if isinstance(x, Element) and isinstance(y, Element):
            self.collector.descend(self.elements, x, y)
        elif isinstance(x, str) and isinstance(y, str):
            if not self._same_texts(a, b, x, y):
                self._add_former(former_text(a, i), former_text(b, j))
        elif isinstance(x, Data) and isinstance(y, Data):
            walker = Walker(self.collector, self.legacy.data_prefix(a))
            walker.member(x.prepared.value, y.prepared.value, x.prepared.place, ())
        else:
            self._unpaired(a, b, [i], [j])

    def _same_texts(self, a: Element, b: Element, ours: str, theirs: str) -> bool:
        """Reports them if they are not."""
        if ours == theirs:
            return True
        if not (a.policy.numbers or a.policy.rates_text or a.policy.seconds):
            self.collector.differs()
        tolerance = self.tolerance_at(a) if a.policy.numbers else None
        if fault := text_fault(ours, theirs, a.pattern(), a.policy, tolerance, self.collector):
            self.collector.differs()
            self.collector.add(
                *(a.path(), a.pattern(), Kind.CHANGED, shown(ours), shown(theirs)),
                *("text changed", a.policy),
                tolerance=tolerance,
                hard=bool(b.policy.hard),
                option=fault[0],
                detail=fault[1],
            )
        return not fault

    def _same(self, a: Element, b: Element, i: int, j: int) -> bool:
        if form_of(a.content[i]) == form_of(b.content[j]):
            return True
        return self.collector.probe(self._pair, a, b, i, j)

    def _one_by_one(self, a: Element, b: Element) -> None:
        for n in range(len(a.content)):
            self._pair(a, b, n, n)

    def _children_in_order(self, a: Element, b: Element) -> None:
        if len(a.content) == len(b.content):
            if self.collector.on_trial or len(a.content) <= 1:
                self._one_by_one(a, b)
                return
            if self.collector.attempt(self._one_by_one, a, b):
                return
        self.collector.differs()
        aligned = align(self._side(a), self._side(b), lambda i, j: self._same(a, b, i, j))
        for i, j in sorted(aligned.pairs + aligned.moves):
            self._pair(a, b, i, j)
        for i, j in aligned.moves:
            node = a.content[i]
            at, noun = (node, "element") if isinstance(node, Element) else (a, "text")
            before, after = b"%d" % (i + 1), b"%d" % (j + 1)
            self._report(Kind.ORDER, at, "", before, after, f"{noun} moved", about=(node,))
        self._unpaired(a, b, aligned.removed, aligned.added)

    def _side(self, parent: Element) -> ItemList:
        def identity(n: int) -> Hashable:
            node = parent.content[n]
            if isinstance(node, Element) and node.kept.get("id"):
                return node.tag, node.kept["id"]
            return self._shape(node, parent).exact if self.rules.rules else form_of(node)

        return ItemList(len(parent.content), identity, lambda n: _features(parent.content[n]))

    def _children_as_set(self, a: Element, b: Element) -> None:
        ours, theirs = (
            {n: self._shape(node, parent) for n, node in enumerate(parent.content)}
            for parent in (a, b)
        )
        if a.policy.duplicates == "ignore":
            ours, theirs = distinct(ours), distinct(theirs)
            if len(a.content) - len(ours) != len(b.content) - len(theirs):
                self.collector.used(a.policy, "duplicates", a.pattern())
        pairs: list[Pair] = sorted(pair_up(ours, theirs, lambda i, j: self._same(a, b, i, j)))
        removed, added = without(list(ours), list(theirs), pairs)
        if removed or added:
            self.collector.differs()
        if pairs != sorted(pairs, key=lambda pair: pair[1]):
            self.collector.used(a.policy, "compare", a.pattern())
        changed = nearest(
            {i: _features(a.content[i]) for i in removed},
            {j: _features(b.content[j]) for j in added},
        )
        for i, j in sorted(pairs + changed):
            self._pair(a, b, i, j)
        self._unpaired(a, b, *without(removed, added, changed))

    def _shape(self, node: Node, parent: Element) -> Shape:
        shape = Shape()
        shape.exact = self._exact(node, parent, shape)
        return shape

    def _exact(self, node: Node, parent: Element, shape: Shape) -> Hashable:
        if isinstance(node, str):
            return shape.text(node, parent.policy, self.tolerance_at(parent))
        if isinstance(node, Data):
            return shape.unsure(node.form)
        if node.policy.allow:
            attributes = shape.unsure(tuple(sorted(node.kept.items())))
        else:
            attributes = tuple([self.exact_value(node, name, shape) for name in sorted(node.kept)])
        if node.policy.compare == "set":
            items = [self._shape(child, node) for child in node.content]
            inside = shape.unordered(items, counted=node.policy.duplicates != "ignore")
        else:
            inside = tuple([self._exact(child, node, shape) for child in node.content])
        return node.tag, attributes, inside

    def exact_value(self, element: Element, name: str, shape: Shape) -> Hashable:
        """What an attribute's counterpart must have too. The rest of it goes into `shape`."""
        if element.policy.seconds and read_timestamp(element.kept[name]):
            return name, shape.text(element.kept[name], element.policy, None)
        if not (pieces := numbers_in(element, name, element.kept[name])):
            return name, element.kept[name]
        (words, numbers), tolerance = pieces, self._bound(element, name)
        return name, words, tuple([shape.number(number, tolerance) for number in numbers])

    def _unpaired(self, a: Element, b: Element, removed: list[int], added: list[int]) -> None:
        for kind, parent, indices in ((Kind.REMOVED, a, removed), (Kind.ADDED, b, added)):
            for n in indices:
                node = parent.content[n]
                self.collector.differs()
                at, noun = (node, "element") if isinstance(node, Element) else (a, "text")
                x, y = one_sided(kind, markup(node))
                hard = bool(a.policy.hard or b.policy.hard)
                free = at is node and a.policy.compare == "set"
                told = f"{noun} {kind}"
                self._report(kind, at, "", x, y, told, about=(node,), hard=hard, unordered=free)
                if kind is Kind.ADDED:
                    position = "a child" if a.policy.compare == "set" else f"child {n + 1}"
                    self.collector.amend(anchor=f"{position} of {a.path()}")
                    self._add_former(None, former_markup(b, n))
                else:
                    self._add_former(former_markup(a, n), None)

    def _add_former(self, ours: str | None, theirs: str | None) -> None:
        """Tells how release 0.1 wrote the last difference, where no newer pin could match that."""
        found = self.collector.differences[-1]
        legacy, rewrite = (None if text is None else canonical(text) for text in (ours, theirs))
        if legacy != found.legacy_json or (found.anchor and rewrite != found.rewrite_json):
            self.collector.amend(former=Former(found.path, legacy, rewrite))

    def _report(
        self,
        kind: Kind,
        at: Element,
        step: str,
        ours: Value,
        theirs: Value,
        message: str,
        tolerance: Tolerance | None = None,
        *,
        about: tuple[Node, ...] = (),
        hard: bool = False,
        unordered: bool = False,
    ) -> None:
        self.collector.differs()
        hard = hard or (self.rules.any_hard and any(map(holds_hard, about)))
        path, pattern = at.path() + step, at.pattern() + step
        self.collector.add(
            *(path, pattern, kind, ours, theirs, message, at.policy),
            tolerance=tolerance,
            hard=hard,
            unordered=unordered,
        )


def _differ_only_in_cdata(a: Element, b: Element) -> bool:
    """The very same text, of which a CDATA section on one side keeps more white space."""
    if not (a.has_cdata or b.has_cdata) or a.policy.has_ids:
        return False
    return all(isinstance(c, str) for c in a.children + b.children) and a.text() == b.text()


def holds_hard(node: Node) -> bool:
    if isinstance(node, Data):
        return node.prepared.place.holds_hard(node.prepared.value)
    if isinstance(node, Element):
        return bool(node.policy.hard) or any(map(holds_hard, node.content))
    return False


def _features(node: Node) -> Features:
    if isinstance(node, str):
        return [str, *node.split()]
    if isinstance(node, Data):
        return [Data]
    return [(node.tag,), *node.kept.items(), *[(form_of(child), None) for child in node.content]]
