"""One side's markup, reduced under the rules to what is compared."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from harness.diff import Hidden, Prepared, masked
from harness.formats.markup.geometry import GEOMETRY
from harness.formats.markup.tree import Data, Element, Node, css_name, form_of, local_name
from harness.rules import OutputRules, Policy, below
from harness.values import ABSENT, Unreadable, Value, canonical, parse_json, parse_json_at

if TYPE_CHECKING:
    from harness.formats.markup.selecting import CssMatcher

SPACE = " \t\n\f\r"
_RUN = re.compile(f"[{SPACE}]+")
_JSON_TYPE = re.compile(
    r"\s*(?:[\w.-]+/(?:[\w.+-]+\+)?json|importmap|speculationrules)\s*(?:;|$)", re.IGNORECASE
)
_IMPLIED = ("html", "head", "body")


class Document:
    def __init__(self, root: Element, doctype: str, rules: OutputRules, *, html: bool) -> None:
        self.root = root
        self.rules = rules
        self.html = html
        self.doctype = "" if rules.policy.ignored else doctype
        self.hidden: Hidden = {}
        self.data: list[tuple[Element, Prepared]] = []
        self.dropped = False
        self._selected: dict[Element, tuple[int, ...]] = {}
        for number, rule in enumerate(rules.rules):
            for element in {e for css in rule.select for e in self.selector.select(css)}:
                self._selected[element] = (*self._selected.get(element, ()), number)
        self._reduce(root, rules.policy)

    @cached_property
    def selector(self) -> "CssMatcher":
        from harness.formats.markup.selecting import CssMatcher

        return CssMatcher(self.root, html=self.html)

    def has_content(self) -> bool:
        """False if the rules left only the elements that every document has."""
        return not self.dropped or any(map(_shows, self.root.content))

    def _reduce(self, element: Element, policy: Policy) -> None:
        element.policy = policy
        kept = element.kept = element.attributes and self._attributes(element)
        attributes = tuple(sorted(kept.items())) if kept else ()
        children = element.children
        plain = not (policy.masks or policy.compare or element.name == "script")
        if plain and len(children) == 1 and type(text := children[0]) is str:
            text = text if element.keeps_space else _collapsed(text)
            element.content = [text] if text else []
            element.form = element.tag, attributes, (text,) if text else ()
            return
        content = element.content = self._with_texts(element, self._children(element))
        element.form = element.tag, attributes, tuple(map(form_of, content))

    def _children(self, element: Element) -> list[Node]:
        """Those that are not ignored, with the texts that then touch joined into one."""
        inherited = _below(element.policy) if element.policy.owners else element.policy
        content: list[Node] = []
        texts: list[str] = []
        for child in element.children:
            if isinstance(child, str):
                texts.append(child)
            elif self._keeps(child, inherited):
                if texts and ((text := "".join(texts)).strip(SPACE) or element.keeps_space):
                    content.append(text)
                texts.clear()
                content.append(child)
        return [*content, "".join(texts)] if texts else content

    def _keeps(self, element: Element, inherited: Policy) -> bool:
        own = self._selected.get(element)
        policy = _refined(self.rules, inherited, own, element.name) if own else inherited
        self._reduce(element, policy)
        if policy.compare != "ignore":
            return True
        self.dropped = True
        if not inherited.ignored or (element.parent and not element.parent.parent):
            parts = [(e.tag, *sorted(e.attributes.items())) for e in element.descendants()]
            self._hide(element, "compare", "", (*parts, "".join(element.text().split())))
        return bool(element.content)

    def _hide(self, element: Element, option: str, step: str, value: object) -> None:
        name = "ignore" if option == "compare" else option
        source = element.policy.origin(option) or "", name, element.pattern() + step
        self.hidden.setdefault(source, []).append(hash(value))

    def _attributes(self, element: Element) -> dict[str, str]:
        policy = element.policy
        if policy.compare == "ignore":
            return {}
        kept = element.kept = dict(element.attributes)
        if policy.masks:
            # The id comes first, as it is part of the pattern under which the others are counted.
            if "id" in kept:
                kept["id"] = masked(kept["id"], policy, "[id]", self.hidden)
            for name in kept.keys() - {"id"}:
                kept[name] = masked(kept[name], policy, element.pattern(), self.hidden)
        if not kept.get("class", "a").isidentifier():
            kept["class"] = " ".join(sorted(_RUN.split(kept["class"].strip(SPACE))))
        if policy.option("attributes") is not None:
            measured = element.svg and bool(policy.tolerance or policy.noise)
            for name in sorted(kept, key=lambda name: name != "id"):
                if not _is_listed(name, policy.option("attributes")) and not (
                    measured and name in GEOMETRY
                ):
                    value = kept.pop(name)
                    self._hide(element, "attributes", attribute_step(name), value)
        return kept

    def _with_texts(self, element: Element, content: list[Node]) -> list[Node]:
        policy = element.policy
        if policy.compare == "ignore":
            return [node for node in content if not isinstance(node, str)]
        if policy.compare == "json" or element.name == "script":
            content = [part for node in content for part in self._with_data(element, node)]
        kept = []
        for position, node in enumerate(content):
            if isinstance(node, str):
                if not element.keeps_space:
                    node = _spaced(node, content, position)
                if node and policy.masks:
                    node = masked(node, policy, element.pattern(), self.hidden)
                if not node:
                    continue
            kept.append(node)
        return kept

    def _with_data(self, element: Element, node: Node) -> list[Node]:
        if not isinstance(node, str) or not node.strip(SPACE):
            return [node]
        if _is_json(element):
            return [self._data(element, _parsed(element, parse_json, node))]
        markers = element.policy.option("embedded_json") or {}
        hits = sorted(
            (found.end(), name)
            for name, marker in markers.items()
            for found in re.finditer(r"\s+".join(map(re.escape, marker.split())) + r"\s*", node)
        )
        parts: list[Node] = []
        position = 0
        for start, name in hits:
            if start >= position:
                value, end = _parsed(element, parse_json_at, node, start)
                parts += [node[position:start], self._data(element, {name: value})]
                position = end
        return [*parts, node[position:]]

    def _data(self, element: Element, value: Value) -> Data:
        prepared = Prepared(value, self.rules.root_under(_below(element.policy)))
        self.data.append((element, prepared))
        for source, values in prepared.hidden.items():
            self.hidden.setdefault(source, []).extend(values)
        return Data(prepared, (None if prepared.value is ABSENT else canonical(prepared.value),))

    def data_prefix(self, element: Element) -> str:
        """Where several scripts hold JSON, a selector says which one a path is in."""
        named = not _is_json(element)
        return "" if named or len(self.data) == 1 else f"{element.path()} "


def _is_json(element: Element) -> bool:
    declared = _JSON_TYPE.match(element.attributes.get("type", ""))
    return element.policy.compare == "json" or declared is not None


def attribute_step(name: str) -> str:
    return f"[{css_name(local_name(name))}]"


def _parsed(element: Element, parse: Callable[..., Value], *arguments: object) -> Value:
    try:
        return parse(*arguments)
    except Unreadable as error:
        problem = str(error).partition(" Correct")[0]
        raise Unreadable(
            f"the JSON in {element.path()} cannot be read: {problem} "
            "Correct what wrote it, or ignore that element in a rule."
        ) from None


def _spaced(text: str, content: list[Node], position: int) -> str:
    """Runs of whitespace as one space. At an edge it stays only beside an inline element."""
    core = _collapsed(text)
    if not core:
        return ""
    lead = text[0] in SPACE and position > 0 and _is_inline(content[position - 1])
    trail = text[-1] in SPACE and position + 1 < len(content) and _is_inline(content[position + 1])
    return (" " if lead else "") + core + (" " if trail else "")


def _collapsed(text: str) -> str:
    text = text.strip(SPACE)
    return text if text.isprintable() and "  " not in text else _RUN.sub(" ", text)


def _is_inline(node: Node) -> bool:
    return isinstance(node, Element) and node.inline


def _shows(node: Node) -> bool:
    if isinstance(node, Element) and node.name in _IMPLIED and not node.kept:
        return any(map(_shows, node.content))
    return True


@lru_cache(maxsize=4096)
def _is_listed(attribute: str, globs: tuple[str, ...]) -> bool:
    names = (local_name(attribute), attribute.rpartition(":")[2])
    return any(fnmatchcase(name, glob) for name in (attribute, *names) for glob in globs)


_below = lru_cache(maxsize=4096)(below)


@lru_cache(maxsize=4096)
def _refined(rules: OutputRules, policy: Policy, own: tuple[int, ...], name: str) -> Policy:
    return rules.refine(policy, [rules.rules[number] for number in own], f"a <{name}> element")
