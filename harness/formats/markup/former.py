"""Values as release 0.1 wrote them, so that the exceptions that it stored still hold."""

from collections.abc import Sequence

from harness.formats.markup.spacing import sorted_words, spaced
from harness.formats.markup.tree import Element, Node, TypeName, markup


def former_attribute(element: Element, name: str) -> str:
    """It took any `class` for a set, and resolved no prefix."""
    value, written = element.kept[name], element.attributes[name]
    if isinstance(written, TypeName) and value == written.resolved:
        return str(written)
    return sorted_words(value) if name == "class" else value


def former_text(parent: Element, position: int) -> str:
    """It kept no white space in scripts or CDATA, or just inside an element."""
    text = parent.content[position]
    assert isinstance(text, str)
    return text if parent.keeps_space else spaced(text, parent.content, position)


def former_markup(parent: Element, position: int) -> str:
    node = parent.content[position]
    return markup(former_text(parent, position) if isinstance(node, str) else node, "", _parts)


def _parts(element: Element) -> tuple[dict[str, str], Sequence[Node]]:
    content = [
        former_text(element, position) if isinstance(node, str) else node
        for position, node in enumerate(element.content)
    ]
    return {name: former_attribute(element, name) for name in element.kept}, content
