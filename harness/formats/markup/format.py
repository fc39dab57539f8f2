"""HTML, SVG and XML."""

import codecs
from collections.abc import Iterable, Iterator

from harness.diff import (
    UNKNOWN,
    WHOLE,
    Found,
    Prepared,
    Unknown,
    Walker,
    find_values,
    value_at_path,
)
from harness.formats.base import Context, Format, UntypedText
from harness.formats.markup.document import Document, attribute_step
from harness.formats.markup.elements import TreeWalker, holds_hard
from harness.formats.markup.tree import Element, markup
from harness.model import Kind
from harness.rules import Check
from harness.values import ABSENT, Value

DOCTYPE = "(doctype)"


class _Markup(Format):
    def compare(self, legacy: Document, rewrite: Document, context: Context) -> None:
        collector = context.collector
        if legacy.doctype != rewrite.doctype:
            a, b = legacy.doctype or ABSENT, rewrite.doctype or ABSENT
            kind = Kind.ADDED if a is ABSENT else Kind.REMOVED if b is ABSENT else Kind.CHANGED
            collector.add(DOCTYPE, DOCTYPE, kind, a, b, f"doctype {kind}", context.rules.policy)
        if legacy is not rewrite:
            collector.hid(legacy.hidden, rewrite.hidden)
            TreeWalker(legacy, collector).elements(legacy.root, rewrite.root)
        for element, data in rewrite.data:
            Walker(collector, rewrite.data_prefix(element)).require_priority(data)

    def find(self, document: Document, check: Check, places: Iterable[str]) -> Iterator[Found]:
        if check.path:
            for path in places:
                for element, data in document.data:
                    yield from find_values(data, path, document.data_prefix(element))
        elif check.select:
            for selector in places:
                for element in document.selector.select(selector):
                    path, pattern = element.path(), element.pattern()
                    yield Found(path, pattern, _shown(element), _ancestors(element))
        else:
            yield Found(WHOLE, WHOLE, _shown(document.root))

    def value_at(self, document: Document, path: str) -> Value | Unknown:
        """An element's path names its text as well as itself, so it has no one value."""
        if path == DOCTYPE:
            return document.doctype or ABSENT
        found = [
            value_at_path(data.value, data.place, path.removeprefix(prefix))
            for element, data in document.data
            if path.startswith((prefix := document.data_prefix(element)) + "$")
        ]
        if not found and path.endswith("]"):
            owner = path.rpartition("[")[0]
            for element in (e for e in document.root.descendants() if e.path() == owner):
                steps = {owner + attribute_step(name): v for name, v in element.kept.items()}
                found.append(steps.get(path, ABSENT))
        present = [value for value in found if value is not ABSENT] or found[:1]
        return present[0] if len(present) == 1 else UNKNOWN

    def canonical_form(self, document: Document) -> str:
        return document.doctype + markup(document.root)

    def holds_hard(self, document: Document) -> bool:
        return holds_hard(document.root)

    def has_content(self, document: Document) -> bool:
        return document.has_content()

    def data(self, document: Document) -> list[Prepared]:
        return [data for _, data in document.data]


class Html(_Markup):
    def read(self, content: bytes, context: Context) -> Document:
        from harness.formats.markup.html_source import declared_encoding, parse_html

        text = context.decode(content, _marked(content) or declared_encoding(content))
        return Document(*parse_html(text), context.rules, html=True)


class Xml(_Markup):
    def read(self, content: bytes, context: Context) -> Document:
        from harness.formats.markup.xml_source import declared_encoding, parse_xml

        data = context.as_utf8(content, _marked(content) or declared_encoding(content))
        return Document(*parse_xml(data), context.rules, html=False)


def _marked(content: bytes) -> str | None:
    """In HTML and XML, a byte-order mark is a declaration, and outranks any other."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return "utf-8" if content.startswith(codecs.BOM_UTF8) else None


def _shown(element: Element) -> str:
    """Its text. One that holds only other elements is not empty, and gives their names."""
    inside = [f"<{child.name}>" for child in element.children if isinstance(child, Element)]
    return UntypedText(" ".join(element.text().split()) or "".join(inside))


def _ancestors(element: Element) -> tuple[object, ...]:
    return (*_ancestors(element.parent), id(element)) if element.parent else ()
