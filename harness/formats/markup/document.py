"""One side's markup, reduced under the rules to what is compared."""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from harness.diff import Hidden, Prepared, Spellings, masked, speller_for
from harness.formats.markup.attributes import attribute_step, is_geometry, is_listed
from harness.formats.markup.embedded import is_json, split_json
from harness.formats.markup.scripts import CodeReader, LazyCode, code_reader, read_code
from harness.formats.markup.spacing import (
    SPACE,
    WordGaps,
    collapsed,
    shielded,
    sorted_words,
    spaced,
    unshielded,
    with_space,
)
from harness.formats.markup.tree import XHTML, Cdata, Data, Element, Node, TypeName, form_of
from harness.model import BY_FORMAT, SideName
from harness.rules import OutputRules, Policy, below, without_options
from harness.values import ABSENT, Value, canonical

if TYPE_CHECKING:
    from harness.formats.markup.selecting import CssMatcher

_CODE = ("script", "style")
_IMPLIED = ("html", "head", "body")


class Document:
    """A tree in which each element has its `policy`, `kept`, `content` and `form`."""

    def __init__(
        self, root: Element, doctype: str, rules: OutputRules, side: SideName, *, html: bool
    ) -> None:
        self.root = root
        self.rules = rules
        self.html = html
        self.doctype = "" if rules.policy.ignored else doctype
        self.hidden: Hidden = {}
        self.spellings = Spellings(side, rules.writer(side))
        self.data: list[tuple[Element, Prepared]] = []
        self.dropped = False
        self._selected: dict[Element, tuple[int, ...]] = {}
        for number, rule in enumerate(rules.rules):
            for element in {e for css in rule.select for e in self.selector.select(css)}:
                self._selected[element] = (*self._selected.get(element, ()), number)
        self._gaps = WordGaps(self._is_ignored)
        self._reduce(root, rules.policy)

    @cached_property
    def selector(self) -> "CssMatcher":
        from harness.formats.markup.selecting import CssMatcher

        return CssMatcher(self.root, html=self.html)

    def has_content(self) -> bool:
        """False if the rules left only the elements that every document has."""
        return not self.dropped or any(map(_shows, self.root.content))

    def _is_ignored(self, element: Element) -> bool:
        own = self._selected.get(element, ())
        return any(self.rules.rules[number].compare == "ignore" for number in own)

    def _is_for_browsers(self, element: Element) -> bool:
        return self.html or element.svg or element.tag.startswith(XHTML)

    def _code_reader(self, element: Element) -> CodeReader | None:
        if element.name not in _CODE:
            return None
        return code_reader(element, in_browser=self._is_for_browsers(element))

    def _reduce(self, element: Element, policy: Policy) -> None:
        element.policy = policy
        if policy.others and policy.option("whitespace"):
            element.keeps_space = True
        kept = element.kept = element.attributes and self._attributes(element)
        respells = self.rules.respells and policy.respells and not policy.ignored
        if respells and kept:
            kept = self._respell_attributes(element)
        attributes = tuple(sorted(kept.items())) if kept else ()
        children = element.children
        plain = not (policy.masks or policy.compare or element.name in _CODE or self._gaps.edges)
        if plain and not respells and len(children) == 1 and type(written := children[0]) is str:
            text = written if element.keeps_space else collapsed(written)
            # Most of a large document is such elements, so one tuple serves three times.
            if text != written:
                children = (text,) if text else ()
                self._note_layout(element, written)
            element.content = children
            element.form = element.tag, attributes, children
            return
        if (reader := self._code_reader(element)) and not _may_split_text(element):
            element.content = LazyCode(reader, text := element.text())
            element.form = element.tag, attributes, (text,)
            return
        nodes = self._with_texts(element, self._children(element))
        content = element.content = tuple(self._respelt(element, nodes) if respells else nodes)
        element.form = element.tag, attributes, tuple(map(form_of, content))

    def _children(self, element: Element) -> list[Node]:
        """Those that are not ignored, with the texts that then touch joined into one."""
        inherited = _below(element.policy) if element.policy.owners else element.policy
        content: list[Node] = []
        texts: list[str] = []
        scanned = element.layout == "inline" and not self._is_ignored(element)
        for child in element.children:
            if isinstance(child, str):
                texts.append(shielded(child) if element.has_cdata else child)
                continue
            if not scanned and child.layout == "inline":
                self._gaps.scan(element)
                scanned = True
            if self._keeps(child, inherited):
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

    def _note_layout(self, element: Element, written: str) -> None:
        """In XML the white space that was taken out of a value may be data, so a report says so."""
        if not self.html:
            source = BY_FORMAT, "whitespace", element.pattern()
            self.hidden.setdefault(source, []).append(hash(written))

    def _attributes(self, element: Element) -> dict[str, str]:
        policy = element.policy
        if policy.compare == "ignore":
            return {}
        kept = element.attributes if self.html else _with_types_resolved(element.attributes)
        if not policy.masks and policy.option("attributes") is None:
            return self._with_classes_sorted(element, kept)
        kept = element.kept = dict(kept)
        if policy.masks:
            # The id comes first, as it is part of the pattern under which the others are counted.
            if "id" in kept:
                kept["id"] = masked(kept["id"], policy, "[id]", self.hidden)
            for name in kept.keys() - {"id"}:
                kept[name] = masked(kept[name], policy, element.pattern(), self.hidden)
        kept = element.kept = self._with_classes_sorted(element, kept)
        if policy.option("attributes") is not None:
            measured = bool(policy.tolerance or policy.noise)
            for name in sorted(kept, key=lambda name: name != "id"):
                if not is_listed(name, policy.option("attributes")) and not (
                    measured and is_geometry(element, name)
                ):
                    value = kept.pop(name)
                    self._hide(element, "attributes", attribute_step(name), value)
        return kept

    def _respell_attributes(self, element: Element) -> dict[str, str]:
        policy = _outside_prose(element.policy)
        kept = element.kept = dict(element.kept)
        # The id comes first, as it is part of the pattern under which the others are counted.
        for name in sorted(kept, key=lambda name: name != "id"):
            pattern = "[id]" if name == "id" else element.pattern() + attribute_step(name)
            kept[name] = self.spellings.respell(kept[name], policy, pattern)
        return kept

    def _respelt(self, element: Element, content: list[Node]) -> list[Node]:
        """Without the texts that the rules take for an empty one."""
        policy = _outside_prose(element.policy) if element.name in _CODE else element.policy
        if policy.trim and len(content) > 1:  # The space beside a child parts two words.
            policy = _untrimmed(policy)
        kept: list[Node] = []
        for node in content or [""]:
            if isinstance(node, str):
                node = self.spellings.respell(node, policy, element.pattern())
                if speller_for(policy).stands_for(node, ""):
                    continue
            kept.append(node)
        return kept

    def _with_classes_sorted(self, element: Element, kept: dict[str, str]) -> dict[str, str]:
        if kept.get("class", "a").isidentifier() or not self._is_for_browsers(element):
            return kept
        return kept | {"class": sorted_words(kept["class"])}

    def _with_texts(self, element: Element, content: list[Node]) -> list[Node]:
        policy = element.policy
        if policy.compare == "ignore":
            return [node for node in content if not isinstance(node, str)]
        if policy.compare == "json" or element.name == "script":
            content = [part for node in content for part in self._with_data(element, node)]
        if not element.keeps_space:
            content = self._without_layout(element, content)
        kept = []
        for node in content:
            if isinstance(node, str):
                if element.has_cdata:
                    node = unshielded(node)
                if node and policy.masks:
                    node = masked(node, policy, element.pattern(), self.hidden)
                if not node:
                    continue
            kept.append(node)
        return self._with_edges(element, kept) if self._gaps.edges else kept

    def _without_layout(self, element: Element, content: list[Node]) -> list[Node]:
        if reader := self._code_reader(element):
            if element.has_cdata:
                content = [unshielded(node) if isinstance(node, str) else node for node in content]
            return read_code(reader, content)
        short = [
            spaced(node, content, position) if isinstance(node, str) else node
            for position, node in enumerate(content)
        ]
        if len(content) == 1 and short != content and isinstance(content[0], str):
            self._note_layout(element, content[0])
        return short

    def _with_edges(self, element: Element, content: list[Node]) -> list[Node]:
        for at_start in (True, False):
            if (element, at_start) in self._gaps.edges:
                self._gaps.edges.remove((element, at_start))
                if not element.keeps_space:
                    content = with_space(content, at_start=at_start)
        return content

    def _with_data(self, element: Element, node: Node) -> list[Node]:
        if not isinstance(node, str):
            return [node]
        texts, values = split_json(element, unshielded(node) if element.has_cdata else node)
        if not values:
            return [node]
        if element.has_cdata:
            texts = [shielded(Cdata(text)) for text in texts]
        parts: list[Node] = [texts[0]]
        for value, text in zip(values, texts[1:], strict=True):
            parts += self._data(element, value), text
        return parts

    def _data(self, element: Element, value: Value) -> Data:
        place = self.rules.root_under(_below(element.policy))
        prepared = Prepared(value, place, side=self.spellings.side)
        self.spellings.absorb(prepared.spellings)
        self.data.append((element, prepared))
        for source, values in prepared.hidden.items():
            self.hidden.setdefault(source, []).extend(values)
        return Data(prepared, (None if prepared.value is ABSENT else canonical(prepared.value),))

    def data_prefix(self, element: Element) -> str:
        """Where several scripts hold JSON, a selector says which one a path is in."""
        named = not is_json(element)
        return "" if named or len(self.data) == 1 else f"{element.path()} "


def _with_types_resolved(written: dict[str, str]) -> dict[str, str]:
    if TypeName not in map(type, written.values()):
        return written
    return {name: v.resolved if isinstance(v, TypeName) else v for name, v in written.items()}


def _may_split_text(element: Element) -> bool:
    """Whether a rule or its type may take a part out of an element's text."""
    policy = element.policy
    changed = policy.masks or policy.ids or policy.ignored
    return bool(changed or policy.option("embedded_json") or is_json(element))


def _shows(node: Node) -> bool:
    if isinstance(node, Element) and node.name in _IMPLIED and not node.kept:
        return any(map(_shows, node.content))
    return not isinstance(node, str) or bool(node.strip(SPACE))


@lru_cache(maxsize=4096)
def _outside_prose(policy: Policy) -> Policy:
    """An attribute or a script is no id as a whole, and its letter case and spaces count."""
    as_id = ("read_as",) if policy.read_as == "id" else ()
    return without_options(policy, ("ignore_case", "trim", *as_id))


@lru_cache(maxsize=4096)
def _untrimmed(policy: Policy) -> Policy:
    return without_options(policy, ("trim",))


_below = lru_cache(maxsize=4096)(below)


@lru_cache(maxsize=4096)
def _refined(rules: OutputRules, policy: Policy, own: tuple[int, ...], name: str) -> Policy:
    return rules.refine(policy, [rules.rules[number] for number in own], f"a <{name}> element")
