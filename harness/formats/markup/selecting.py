"""Matching CSS selectors by local names, in the same way for HTML and XML."""

import re
from functools import lru_cache
from typing import Any

import cssselect
from lxml import etree

from harness.formats.markup.tree import Element, local_name

_NOT_IN_A_NAME = re.compile(r"^[^A-Za-z_]|[^\w.-]", re.ASCII)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class CssMatcher:
    """A copy of a tree in lxml, whose XPath engine does the matching."""

    def __init__(self, root: Element, *, html: bool) -> None:
        self.html = html
        self.originals: dict[Any, Element] = {}
        tops = [child for child in root.children if isinstance(child, Element)]
        tops = [top for top in tops if not top.name.startswith("?")]
        if len(tops) == 1 and (not html or tops[0].name == "html"):
            self.copy = etree.Element(_safe(tops[0].name))
            self._copy(self.copy, tops[0])
        else:
            self.copy = etree.Element("_")
            self._fill(self.copy, root)

    def select(self, selector: str) -> list[Element]:
        found = _compiled(selector, self.html)(self.copy)
        return [self.originals[node] for node in found if node in self.originals]

    def _copy(self, copy: Any, element: Element) -> None:
        self.originals[copy] = element
        for name, value in element.attributes.items():
            copy.set(_safe(self._cased(local_name(name))), _NOT_IN_XML.sub(" ", value))
        self._fill(copy, element)

    def _fill(self, copy: Any, element: Element) -> None:
        for child in element.children:
            if isinstance(child, Element) and not child.name.startswith("?"):
                self._copy(etree.SubElement(copy, _safe(self._cased(child.name))), child)
        if text := "".join([child for child in element.children if isinstance(child, str)]):
            copy.text = _NOT_IN_XML.sub(" ", text)

    def _cased(self, name: str) -> str:
        return name.lower() if self.html else name


@lru_cache(maxsize=4096)
def _safe(name: str) -> str:
    """HTML allows names that XML does not, such as `@click`."""
    return _NOT_IN_A_NAME.sub(lambda found: f"_{ord(found[0]):x}_", name)


@lru_cache(maxsize=1024)
def _compiled(selector: str, html: bool) -> Any:
    translator = cssselect.HTMLTranslator(xhtml=not html)
    parsed = cssselect.parse(selector)
    for each in parsed:
        _rename(each.parsed_tree, html)
    return etree.XPath(" | ".join(map(translator.selector_to_xpath, parsed)))


def _rename(node: Any, html: bool) -> None:
    """Gives the names in a parsed selector the spelling that they have in the copy."""
    if isinstance(node, list | tuple):
        for part in node:
            _rename(part, html)
    elif hasattr(node, "specificity"):
        for field, value in vars(node).items():
            if field in ("element", "attrib") and value:
                setattr(node, field, _safe(value.lower() if html else value))
            else:
                _rename(value, html)
