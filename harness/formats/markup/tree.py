"""The tree of an HTML or XML document, and the CSS selectors that name its places."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from html import escape
from typing import Literal, NamedTuple

from harness.diff import Prepared
from harness.rules import Policy, Respelt, is_data
from harness.values import ABSENT, canonical

ROOT = ":root"
XHTML = "{http://www.w3.org/1999/xhtml}"
NO_ATTRIBUTES: dict[str, str] = {}
"""Shared by the elements that have none, to save memory. Never change it."""
_SHORT_TEXT = 40
_NOT_IN_A_NAME = re.compile(r"^-?[0-9]|[^\w-]")


Layout = Literal["block", "inline", "box", "unseen"]
"""How an element stands among text. A space beside a block is never shown, the text of an inline
element runs on with that around it, and a box stands in the line like one word, as an image does.
"""


class Cdata(str):
    """The text of a CDATA section."""

    __slots__ = ()


class TypeName(str):
    """The value of an `xsi:type` as it is written. `resolved` has the URI for the prefix."""

    resolved: str


class Data(NamedTuple):
    """JSON that stands in an element's text."""

    prepared: Prepared
    form: Hashable


class Element:
    """`attributes` and `children` are as parsed; `kept` and `content` are what is compared."""

    __slots__ = (
        *("_pattern", "_position", "attributes", "children", "content", "form", "has_cdata"),
        *("keeps_space", "kept", "layout", "name", "parent", "policy", "svg", "tag"),
    )
    policy: Policy
    kept: dict[str, str]
    content: "Sequence[Node]"
    form: Hashable
    """The same for two elements whose compared parts are exactly the same."""

    def __init__(self, tag: str, attributes: dict[str, str], parent: "Element | None") -> None:
        self.tag = self.name = tag
        """`tag` has the namespace, as `{uri}name`; `name` is the local name."""
        self.attributes = attributes or NO_ATTRIBUTES
        self.parent = parent
        self.children: tuple[Element | str, ...] = ()
        self.svg = self.keeps_space = self.has_cdata = False
        self.layout: Layout = "box"
        self._position: int | None = None
        self._pattern = ""

    def descendants(self) -> Iterator["Element"]:
        """This element and all below it, in document order."""
        pending = [self]
        while pending:
            element = pending.pop()
            yield element
            pending += [child for child in reversed(element.children) if type(child) is Element]

    def text(self) -> str:
        return "".join(
            [child if isinstance(child, str) else child.text() for child in self.children]
        )

    def path(self) -> str:
        if self.parent is None:
            return ROOT
        if identifier := self.kept.get("id"):
            return f"{css_name(self.name)}#{css_name(identifier)}"
        if self._position is None:
            self.parent._number_children()
        step = css_name(self.name) + (f":nth-of-type({self._position})" if self._position else "")
        return f"{self.parent.path()} > {step}" if self.parent.parent else step

    def _number_children(self) -> None:
        elements = [child for child in self.children if isinstance(child, Element)]
        total = Counter(element.name for element in elements)
        seen: Counter[str] = Counter()
        for element in elements:
            seen[element.name] += 1
            element._position = seen[element.name] if total[element.name] > 1 else 0

    def pattern(self) -> str:
        if not self._pattern:
            self._pattern = self._wildcarded() if self.parent else ROOT
        return self._pattern

    def _wildcarded(self) -> str:
        assert self.parent
        step, identifier = css_name(self.name), self.kept.get("id")
        fixed = identifier and not isinstance(identifier, Respelt)
        if identifier and fixed and not (identifier[-1].isdigit() or is_data(identifier)):
            return f"{step}#{css_name(identifier)}"
        return f"{self.parent.pattern()} > {step}" if self.parent.parent else step


Node = Element | Data | str


def only_text(text: str) -> tuple[str]:
    """The children of an element with one text. A table's equal cells share them."""
    return _shared(text) if len(text) < _SHORT_TEXT else (text,)


@lru_cache(maxsize=4096)
def _shared(text: str) -> tuple[str]:
    return (text,)


def form_of(node: Node) -> Hashable:
    return node if isinstance(node, str) else node.form


def local_name(name: str) -> str:
    return name.rpartition("}")[2]


def css_name(name: str) -> str:
    if name.isidentifier():
        return name
    return _NOT_IN_A_NAME.sub(lambda found: "".join(map(_escaped, found[0])), name)


def _escaped(character: str) -> str:
    plain = character.isprintable() and not character.isalnum() and character != " "
    return f"\\{character}" if plain else f"\\{ord(character):06x}"


def _compared_parts(element: Element) -> tuple[dict[str, str], Sequence[Node]]:
    return element.kept, element.content


def markup(
    node: Node,
    namespace: str = "",
    parts: Callable[[Element], tuple[dict[str, str], Sequence[Node]]] = _compared_parts,
) -> str:
    """The compared parts of a node, written out in one way."""
    if isinstance(node, str):
        return escape(node, quote=False)
    if isinstance(node, Data):
        value = node.prepared.value
        return "" if value is ABSENT else escape(canonical(value), quote=False)
    kept, content = parts(node)
    own = node.tag.removesuffix(node.name).strip("{}")
    attributes = ([] if own == namespace else [("xmlns", own)]) + sorted(kept.items())
    written = "".join([f' {name}="{escape(value)}"' for name, value in attributes])
    inside = "".join([markup(child, own, parts) for child in content])
    return f"<{node.name}{written}>{inside}</{node.name}>"
