"""HTML, SVG and XML."""

from collections.abc import Iterator
from itertools import islice
from random import Random

from harness.diff import (
    UNKNOWN,
    WHOLE,
    Found,
    Unknown,
    Walker,
    find_values,
    kind_between,
    learning,
    value_at_path,
)
from harness.formats.base import Format, UntypedText
from harness.formats.changes import Edits
from harness.formats.context import Context
from harness.formats.json_data import MOST_NAMES, keys_in
from harness.formats.markup.attributes import attribute_step
from harness.formats.markup.document import Document
from harness.formats.markup.elements import TreeWalker, holds_hard
from harness.formats.markup.outlining import outline_document
from harness.formats.markup.tree import Element, markup
from harness.model import Difference, Output
from harness.rules import PlaceKind, shown
from harness.values import ABSENT, Value, too_large

DOCTYPE = "(doctype)"
_MOST_NODES = 4_000_000


class _Markup(Format[Document]):
    places = ("select", "path")
    max_bytes = 256 << 20

    def require_size(self, output: Output) -> None:
        """It is the nodes that take memory, far more than the bytes."""
        super().require_size(output)
        if output.size > _MOST_NODES and (nodes := _nodes(output)) > _MOST_NODES:
            raise too_large(f"about {nodes:,} elements and attributes", f"{_MOST_NODES:,}")

    def compare(self, legacy: Document, rewrite: Document, context: Context) -> None:
        if renaming := learning():
            renaming.learn(legacy, rewrite, outline_document)
            return
        collector = context.collector
        if legacy.doctype != rewrite.doctype:
            a, b = legacy.doctype or ABSENT, rewrite.doctype or ABSENT
            kind = kind_between(a, b)
            collector.add(DOCTYPE, DOCTYPE, kind, a, b, f"doctype {kind}", context.rules.policy)
        if legacy is not rewrite:
            collector.hid(legacy.hidden, rewrite.hidden)
            legacy.spellings.compare(rewrite.spellings, collector)
            TreeWalker(legacy, collector).elements(legacy.root, rewrite.root)
        for element, data in rewrite.data:
            Walker(collector, rewrite.data_prefix(element)).require_priority(data)

    def find(self, document: Document, kind: PlaceKind, place: str) -> Iterator[Found]:
        if kind == "path":
            for element, data in document.data:
                yield from find_values(data, place, document.data_prefix(element))
        elif kind == "select":
            for element in document.selector.select(place):
                lineage, hard = _ancestors(element), bool(element.policy.hard)
                yield Found(element.path(), element.pattern(), _shown(element), lineage, hard)
        else:
            yield Found(WHOLE, WHOLE, _shown(document.root))

    def names(self, document: Document) -> Iterator[tuple[PlaceKind, str]]:
        for element in islice(document.root.descendants(), 1, MOST_NAMES):
            yield "select", element.name
            for sign, attribute in ((".", "class"), ("#", "id")):
                yield from (
                    ("select", sign + w) for w in element.attributes.get(attribute, "").split()
                )
        for _, data in document.data:
            yield from keys_in(data)

    def place_of(self, found: Difference, asked: str) -> tuple[PlaceKind, str]:
        return super().place_of(found, asked) or ("select", asked)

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
                found.append(shown(steps.get(path, ABSENT)))
        present = [value for value in found if value is not ABSENT] or found[:1]
        return present[0] if len(present) == 1 else UNKNOWN

    def canonical_form(self, document: Document) -> str:
        return document.doctype + markup(document.root)

    def holds_hard(self, document: Document) -> bool:
        return holds_hard(document.root)

    def has_content(self, document: Document) -> bool:
        return document.has_content()

    def changes(self, document: Document, random: Random) -> Edits[str]:
        from harness.formats.markup.changes import in_markup

        return in_markup(document, random)


class Html(_Markup):
    suffixes = (".html", ".htm")

    def read(self, output: Output, context: Context) -> Document:
        from harness.formats.markup.html_source import (
            AS_IN_A_BROWSER,
            declared_encoding,
            parse_html,
        )

        content = output.read()
        text = context.decode(content, declared_encoding(content), AS_IN_A_BROWSER)
        return Document(*parse_html(text), context.rules, context.side, html=True)


class Xml(_Markup):
    suffixes = (".xml",)

    def read(self, output: Output, context: Context) -> Document:
        from harness.formats.markup.xml_source import parse_xml

        content = output.read()
        named = context.rules.encoding(context.side) is not None
        tree = parse_xml(context.as_utf8(content), "utf-8") if named else parse_xml(content, None)
        return Document(*tree, context.rules, context.side, html=False)


class Svg(Xml):
    suffixes = (".svg",)


def _nodes(output: Output) -> int:
    """A count of start tags and quoted attributes that needs no parser."""
    count = 0
    for block in output.blocks():
        narrow = block.replace(b"\0", b"")  # As if UTF-16 were ASCII.
        count += sum(map(narrow.count, (b"<", b'="', b"='"))) - narrow.count(b"</")
    return count


def _shown(element: Element) -> str:
    """Its text. One that holds only other elements is not empty, and gives their names."""
    inside = [f"<{child.name}>" for child in element.children if isinstance(child, Element)]
    return UntypedText(" ".join(element.text().split()) or "".join(inside))


def _ancestors(element: Element) -> tuple[object, ...]:
    return (*_ancestors(element.parent), id(element)) if element.parent else ()
