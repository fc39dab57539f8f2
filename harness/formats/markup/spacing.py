"""Which white space in a tree's texts counts, and which is only layout."""

import re
from collections.abc import Callable, Iterable, Sequence

from harness.formats.markup.tree import Cdata, Element, Node

SPACE = " \t\n\f\r"
RUN = re.compile(f"[{SPACE}]+")
# XML cannot hold these control characters, so they can stand for white space that is to be kept.
_SHIELD = str.maketrans(" \t\n\r", "\1\2\3\4")
_UNSHIELD = str.maketrans("\1\2\3\4", " \t\n\r")

Edge = tuple[Element, bool]
"""An inline element, and whether its start is meant and not its end."""


def collapsed(text: str) -> str:
    """Each run of white space as one space, and none at the edges."""
    text = text.strip(SPACE)
    return text if text.isprintable() and "  " not in text else RUN.sub(" ", text)


def spaced(text: str, content: Sequence[Node], position: int) -> str:
    """As `collapsed`, but a space stays beside an element that is not a block."""
    core = collapsed(text)
    if not core:
        return ""
    lead = text[0] in SPACE and position > 0 and _is_in_line(content[position - 1])
    trail = text[-1] in SPACE and position + 1 < len(content) and _is_in_line(content[position + 1])
    return (" " if lead else "") + core + (" " if trail else "")


def sorted_words(text: str) -> str:
    """One spelling for a list of names in any order."""
    return " ".join(sorted(RUN.split(text.strip(SPACE))))


def _is_in_line(node: Node) -> bool:
    return isinstance(node, Element) and node.layout != "block"


def shielded(text: str) -> str:
    """A CDATA section with its white space out of the reach of `collapsed`."""
    return text.translate(_SHIELD) if type(text) is Cdata else text


def unshielded(text: str) -> str:
    return text.translate(_UNSHIELD)


def with_space(content: list[Node], *, at_start: bool) -> list[Node]:
    """The content with a space before or after it."""
    end = 0 if at_start else -1
    if content and isinstance(text := content[end], str):
        content[end] = f" {text}" if at_start else f"{text} "
        return content
    return [" ", *content] if at_start else [*content, " "]


class WordGaps:
    """Finds the spaces just inside inline elements that alone keep two words apart."""

    def __init__(self, is_ignored: Callable[[Element], bool]) -> None:
        self.edges: set[Edge] = set()
        self._is_ignored = is_ignored
        self._needs_space = False
        self._edge: Edge | None = None
        """The first space since the last word that is just inside an element."""

    def scan(self, block: Element) -> None:
        """Adds those in the lines of one element, but not in the blocks or boxes inside it."""
        inner = block.children
        while len(inner) == 1 and isinstance(inner[0], Element):
            inner = inner[0].children
        if len(inner) <= 1:
            return  # Such as a link in a cell: one text has no other beside it.
        self._end_gap(needs_space=False)
        self._scan(block, inline=False)

    def _scan(self, element: Element, *, inline: bool) -> None:
        children = self._joined(element.children)
        for position, child in enumerate(children):
            if isinstance(child, str):
                start = (element, True) if inline and position == 0 else None
                end = (element, False) if inline and position + 1 == len(children) else None
                self._text(child, start, end)
            elif child.layout == "inline":
                self._scan(child, inline=True)
            elif child.layout == "block":
                self._end_gap(needs_space=False)
            elif child.layout == "box":
                self._word()

    def _joined(self, children: Iterable[Element | str]) -> list[Element | str]:
        joined: list[Element | str] = []
        for child in children:
            if isinstance(child, Element):
                if not self._is_ignored(child):
                    joined.append(child)
            elif joined and isinstance(joined[-1], str):
                joined[-1] += shielded(child)
            elif child:
                joined.append(shielded(child))
        return joined

    def _text(self, text: str, start: Edge | None, end: Edge | None) -> None:
        if not text.strip(SPACE):
            self._space(start or end)
            return
        if text[0] in SPACE:
            self._space(start)
        self._word()
        if text[-1] in SPACE:
            self._space(end)

    def _space(self, edge: Edge | None) -> None:
        if edge is None:
            self._end_gap(needs_space=False)
        elif self._needs_space and self._edge is None:
            self._edge = edge

    def _word(self) -> None:
        if self._edge:
            self.edges.add(self._edge)
        self._end_gap(needs_space=True)

    def _end_gap(self, *, needs_space: bool) -> None:
        self._needs_space, self._edge = needs_space, None
