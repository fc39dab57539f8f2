"""Changes to HTML, SVG and XML."""

import re
from collections.abc import Callable, Iterator
from html import escape
from random import Random
from typing import Any

from lxml import etree

from harness.formats.changes import Change, Edits, in_match, in_string, some, swapped, to, with_item
from harness.formats.data_changes import in_value
from harness.formats.markup.attributes import attribute_step, numbers_in
from harness.formats.markup.document import Document
from harness.formats.markup.markers import marker_pattern
from harness.formats.markup.tree import Data, Element
from harness.values import Tolerance, dump, parse_json, parse_json_at

_VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())  # noqa: SIM905
_RAW = ("script", "style", "xmp", "iframe", "noembed", "noframes")
_IMPLIED = ("html", "head", "body", "tbody", "colgroup")
"""A browser puts these back, so to drop or move one may change nothing."""
_FIRST_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?(?![0-9.eE])")
_MOST_ELEMENTS = 5000


def in_markup(document: Document, random: Random) -> Edits[str]:
    editor = _Editor(document, random)
    elements = list(document.root.descendants())
    chosen = random.sample(elements, min(len(elements), _MOST_ELEMENTS))
    return editor.write(), (change for element in chosen for change in editor.changes(element))


class _Editor:
    def __init__(self, document: Document, random: Random) -> None:
        self._document, self._random = document, random

    def write(self) -> str:
        root = self._document.root
        if self._document.html:
            return "".join(_html(child, root) for child in root.children)
        tops = [top for top in root.children if isinstance(top, Element) and top.name[0] != "?"]
        return etree.tostring(_xml(tops[0]), encoding="unicode")

    def changes(self, element: Element) -> Iterator[Change[str]]:
        if element.name.startswith("?"):
            return
        for change in self._in_attributes(element):
            yield change.then(self._written_with(element, "attributes"))
        if element.parent or self._document.html:
            for edit in (*self._in_elements(element), *self._in_texts(element)):
                yield edit.then(self._written_with(element, "children"))

    def _written_with(self, element: Element, part: str) -> Callable[[Any], str]:
        def write(changed: Any) -> str:
            before = getattr(element, part)
            setattr(element, part, changed)
            written = self.write()
            setattr(element, part, before)
            return written

        return write

    def _tolerance(self, element: Element, step: str = "") -> Tolerance | None:
        return self._document.rules.tolerance(element.policy, element.pattern() + step)

    def _in_attributes(self, element: Element) -> Iterator[Change[dict[str, str]]]:
        def with_value(name: str) -> Callable[[str], dict[str, str]]:
            return lambda value: element.attributes | {name: value}

        for name, value in element.attributes.items():
            step = attribute_step(name)
            pattern = element.pattern() + step
            if numbers_in(element, name, value) and (number := _FIRST_NUMBER.search(value)):
                changes = in_match(number, pattern, self._tolerance(element, step))
            else:
                changes = in_string(value, pattern, self._random)
            yield from (change.then(with_value(name)) for change in changes)

    def _in_elements(self, parent: Element) -> Iterator[Change[list[Element | str]]]:
        children = list(parent.children)
        own = [(n, c) for n, c in enumerate(children) if isinstance(c, Element) and self._moves(c)]
        for pick in some(len(own), self._random):
            yield from _in_child(children, *own[pick])
            (n, first), (m, second) = own[pick], own[pick - 1]
            if _outline(first) != _outline(second):
                yield _swap(children, n, m, first.pattern())

    def _moves(self, element: Element) -> bool:
        return not (self._document.html and element.name in _IMPLIED)

    def _in_texts(self, element: Element) -> Iterator[Change[list[Element | str]]]:
        for n, text in enumerate(element.children):
            if isinstance(text, str) and text.strip():
                for change in self._in_text(element, text):
                    yield change.then(with_item(element.children, n))

    def _in_text(self, element: Element, text: str) -> Iterator[Change[str]]:
        embedded = [node.prepared for node in element.content if isinstance(node, Data)]
        if not embedded:
            if element.policy.option("whitespace"):
                yield to("white space added", element.pattern(), f"{text} ")
            tolerance = self._tolerance(element) if element.policy.numbers else None
            yield from in_string(text, element.pattern(), self._random, tolerance)
            return
        root, marked = embedded[0].place, False
        for name, marker in (element.policy.option("embedded_json") or {}).items():
            if found := marker_pattern(marker).search(text):
                (value, end), marked = parse_json_at(text, found.end()), True
                for change in in_value(value, root.field(name), self._random):
                    yield change.then(_between(text[: found.end()], text[end:]))
        for change in () if marked else in_value(parse_json(text), root, self._random):
            yield change.then(_between("", ""))


def _between(before: str, after: str) -> Callable[[Any], str]:
    return lambda value: before + dump(value).replace("</", "<\\/") + after


def _in_child(children: list[Any], n: int, child: Element) -> Iterator[Change[list[Any]]]:
    yield Change("element dropped", child.pattern(), lambda: children[:n] + children[n + 1 :])
    yield Change("element doubled", child.pattern(), lambda: children[: n + 1] + children[n:])


def _swap(children: list[Any], n: int, m: int, pattern: str) -> Change[list[Any]]:
    return Change("two sections swapped", pattern, lambda: swapped(children, n, m))


def _outline(element: Element) -> object:
    """Two elements that differ in this differ under no rule at all."""
    return element.tag, element.attributes.get("id"), "".join(element.text().split())


def _html(node: Element | str, parent: Element) -> str:
    if isinstance(node, str):
        return node if parent.name in _RAW and not parent.svg else escape(node, quote=False)
    attributes = "".join([f' {name}="{escape(value)}"' for name, value in node.attributes.items()])
    if node.name in _VOID and not node.svg:
        return f"<{node.name}{attributes}>"
    inside = "".join([_html(child, node) for child in node.children])
    return f"<{node.name}{attributes}>{inside}</{node.name}>"


def _xml(element: Element) -> Any:
    if element.name.startswith("?"):
        return etree.ProcessingInstruction(element.name[1:], element.text())
    made, last = etree.Element(element.tag, element.attributes), None
    for child in element.children:
        if isinstance(child, Element):
            made.append(last := _xml(child))
        elif last is None:
            made.text = (made.text or "") + child
        else:
            last.tail = (last.tail or "") + child
    return made
