"""Reading XML. Nothing outside the document is ever fetched."""

import re
from typing import Any

from lxml import etree

from harness.formats.markup.tree import ROOT, Element, local_name
from harness.values import Unreadable, require_depth, too_deep

_DEFAULTS = re.compile(rb"<!ATTLIST[^<>]*>")
_SVG = "{http://www.w3.org/2000/svg}"
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def parse_xml(data: bytes, encoding: str | None) -> tuple[Element, str]:
    """The tree, under a root that stands for the document, and the doctype."""
    # `collect_ids=False` must stay out of this: with it, libxml2 loads an outside DTD.
    parser = etree.XMLParser(
        encoding=encoding,
        huge_tree=True,
        resolve_entities="internal",
        no_network=True,
        load_dtd=False,
        remove_comments=True,
    )
    try:
        top = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in error.msg:
            raise too_deep() from None
        raise _malformed(error.msg) from None
    for entry in parser.error_log:
        if "ENTITY" in entry.type_name:
            raise _malformed(f"{entry.message}, line {entry.line}")
    root = Element(ROOT, {}, None)
    for node in (*reversed(list(top.itersiblings(preceding=True))), top, *top.itersiblings()):
        root.children.append(_element(node, root, 1))
    doctype = top.getroottree().docinfo.doctype
    return root, " ".join(" ".join([doctype, *(_defaults(data, top) if doctype else ())]).split())


def _defaults(data: bytes, top: Any) -> list[str]:
    """The attributes that the doctype declares. In UTF-16 they show only once it is rewritten."""
    found = _DEFAULTS.findall(data) or _DEFAULTS.findall(etree.tostring(top.getroottree()))
    return [each.decode(errors="backslashreplace") for each in found]


def _malformed(problem: str) -> Unreadable:
    if "entity" in problem.lower():
        problem += " (entities are never fetched, and their expansion is limited)"
    if "encoding" in problem.lower():
        problem += " (a rule can name its `encoding`)"
    return Unreadable(
        f'not XML: {problem}. Correct what wrote it, or set `format = "text"` for this output.'
    )


def _element(node: Any, parent: Element, depth: int) -> Element:
    if depth > 30:
        require_depth(depth)
    if node.tag is etree.ProcessingInstruction:
        element = Element(f"?{node.target}", {}, parent)
        element.add_text(node.text)
        return element
    if node.tag is etree.Entity:
        raise _malformed(f"the entity {node.text} is not defined, line {node.sourceline}")
    element = Element(node.tag, dict(node.items()), parent)
    element.name = local_name(node.tag)
    bare_svg = node.tag == "svg" or (parent.svg and parent.tag[0] != "{" != node.tag[0])
    element.svg = node.tag.startswith(_SVG) or bare_svg
    space = element.attributes.get(_SPACE)
    element.keeps_space = parent.keeps_space if space is None else space == "preserve"
    element.add_text(node.text)
    for child in node:
        element.children.append(_element(child, element, depth + 1))
        element.add_text(child.tail)
    return element
