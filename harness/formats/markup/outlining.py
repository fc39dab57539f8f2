"""Where the ids of an HTML or XML document stand."""

from harness.diff import Collector, IdOutline, Record, WithIds
from harness.formats.markup.document import Document
from harness.formats.markup.elements import TreeWalker
from harness.formats.markup.tree import Data, Element, Node, form_of


def outline_document(outline: IdOutline, root: Record, document: Document) -> None:
    _Outliner(outline, document).add_element(root, document.root)


class _Outliner:
    def __init__(self, outline: IdOutline, document: Document) -> None:
        self._outline = outline
        self._walker = TreeWalker(document, Collector(document.rules.name))

    def add_element(self, record: Record, element: Element) -> None:
        record.fields.append(element.tag)
        self._add_attributes(record, element)
        unordered, content = element.policy.compare == "set", element.content
        if unordered and element.policy.duplicates == "ignore":
            content = list({form_of(node): node for node in content}.values())
        for position, node in enumerate(content):
            if isinstance(node, Element) or unordered:
                slot = node.name if isinstance(node, Element) else ""
                inner = self._outline.open(record, slot, None if unordered else position)
                self._add_node(inner, "", node, element)
                self._outline.close(inner)
            else:
                self._add_node(record, str(position), node, element)

    def _add_attributes(self, record: Record, element: Element) -> None:
        for name, value in sorted(element.kept.items()):
            if not self._outline.is_compared(name, element.pattern(), element.policy):
                continue
            if isinstance(value, WithIds):
                self._outline.add_text(record, f"@{name}", value, value.policy, None)
            else:
                self._outline.note_plain(value, element.policy)
                record.fields.append(self._walker.exact_value(element, name, record.shape))

    def _add_node(self, record: Record, slot: str, node: Node, parent: Element) -> None:
        if isinstance(node, Element):
            self.add_element(record, node)
        elif isinstance(node, Data):
            self._outline.add_data(record, slot, node.prepared.value, node.prepared.place)
        else:
            tolerance = self._walker.tolerance_at(parent)
            self._outline.add_text(record, slot, node, parent.policy, tolerance)
