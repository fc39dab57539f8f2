"""Reading XML. Nothing outside the document is ever fetched."""

import re
from sys import intern
from typing import Any

from lxml import etree

from harness.formats.markup.layout import html_layout, is_svg_span
from harness.formats.markup.spacing import SPACE
from harness.formats.markup.tree import ROOT, XHTML, Cdata, Element, TypeName, local_name, only_text
from harness.values import AS_TEXT, Unreadable, require_depth, too_deep

_DEFAULTS = re.compile(rb"<!ATTLIST[^<>]*>")
_SVG = "{http://www.w3.org/2000/svg}"
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_TYPE = "{http://www.w3.org/2001/XMLSchema-instance}type"
_CDATA = re.compile(rb"<\?.*?\?>|(<!\[CDATA\[.*?]]>)", re.DOTALL)
_CDATA_TAG = "{urn:harness}cdata"
_LIKE_ASCII = ("utf-8", "us-ascii", "iso-8859", "windows-")


def parse_xml(data: bytes, encoding: str | None) -> tuple[Element, str]:
    """The tree, under a root that stands for the document, and the doctype."""
    top = _parsed(data, encoding)
    marked = _with_cdata_marked(top) if _may_hold_cdata(data, top) else top
    root = Element(ROOT, {}, None)
    nodes = (*reversed(list(top.itersiblings(preceding=True))), marked, *top.itersiblings())
    root.children = tuple([_element(node, root, 1) for node in nodes])
    doctype = top.getroottree().docinfo.doctype
    return root, " ".join(" ".join([doctype, *(_defaults(data, top) if doctype else ())]).split())


def _parsed(data: bytes, encoding: str | None) -> Any:
    # `collect_ids=False` must stay out of this: with it, libxml2 loads an outside DTD.
    parser = etree.XMLParser(
        encoding=encoding,
        huge_tree=True,
        resolve_entities="internal",
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        strip_cdata=False,
    )
    try:
        top = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from None
        if "Excessive depth" in error.msg:
            raise too_deep() from None
        raise _malformed(error.msg) from None
    for entry in parser.error_log:
        if "ENTITY" in entry.type_name:
            raise _malformed(f"{entry.message}, line {entry.line}")
    return top


def _may_hold_cdata(data: bytes, top: Any) -> bool:
    encoding = (top.getroottree().docinfo.encoding or "utf-8").lower()
    return b"<![CDATA[" in data or b"\0" in data or not encoding.startswith(_LIKE_ASCII)


def _with_cdata_marked(top: Any) -> Any:
    """Each section in an element of its own, since lxml shows them only in what it writes."""

    def marked(found: re.Match[bytes]) -> bytes:
        return b'<cdata xmlns="urn:harness">%b</cdata>' % found[1] if found[1] else found[0]

    written = etree.tostring(top, encoding="utf-8")
    return _parsed(_CDATA.sub(marked, written), "utf-8") if b"<![CDATA[" in written else top


def _defaults(data: bytes, top: Any) -> list[str]:
    """The attributes that the doctype declares. In UTF-16 they show only once it is rewritten."""
    found = _DEFAULTS.findall(data) or _DEFAULTS.findall(etree.tostring(top.getroottree()))
    return [each.decode(errors="backslashreplace") for each in found]


def _malformed(problem: str) -> Unreadable:
    if "entity" in problem.lower():
        problem += " (entities are never fetched, and their expansion is limited)"
    if "encoding" in problem.lower():
        problem += " (a rule can name its `encoding`)"
    return Unreadable(f"not XML: {problem}. Correct what wrote it, or {AS_TEXT}")


def _element(node: Any, parent: Element, depth: int) -> Element:
    if depth > 30:
        require_depth(depth)
    if node.tag is etree.ProcessingInstruction:
        element = Element(f"?{node.target}", {}, parent)
        element.children = (node.text,) if node.text else ()
        return element
    if node.tag is etree.Entity:
        raise _malformed(f"the entity {node.text} is not defined, line {node.sourceline}")
    element = Element(intern(node.tag), {intern(name): v for name, v in node.items()}, parent)
    element.name = intern(local_name(node.tag))
    if _TYPE in element.attributes:
        element.attributes[_TYPE] = _type_name(element.attributes[_TYPE], node.nsmap)
    bare_svg = node.tag == "svg" or (parent.svg and parent.tag[0] != "{" != node.tag[0])
    element.svg = node.tag.startswith(_SVG) or bare_svg
    space = element.attributes.get(_XML_SPACE)
    element.keeps_space = parent.keeps_space if space is None else space == "preserve"
    if not len(node):
        element.children = only_text(text) if (text := node.text) else ()
        return element
    element.children = _children(node, element, depth)
    _lay_out(element)
    return element


def _children(node: Any, element: Element, depth: int) -> tuple[Element | str, ...]:
    children: list[Element | str] = [node.text] if node.text else []
    for child in node:
        if child.tag == _CDATA_TAG and not (len(child) or child.attrib):
            element.has_cdata = True
            children.append(Cdata(child.text or ""))
        else:
            children.append(_element(child, element, depth + 1))
        if tail := child.tail:
            children.append(intern(tail) if tail.isspace() else tail)
    return tuple(children)


def _lay_out(parent: Element, *, in_text: bool = False) -> None:
    """In a vocabulary that is not known, the elements that stand in a text are part of it."""
    in_text = in_text or any(isinstance(c, str) and c.strip(SPACE) for c in parent.children)
    for child in parent.children:
        if isinstance(child, str) or child.layout != "box":
            continue
        if child.tag.startswith(XHTML):
            if html_layout(child.name) == "inline":
                child.layout = "inline"
        elif is_svg_span(child.name, parent.name) if child.svg else in_text:
            child.layout = "inline"
            _lay_out(child, in_text=True)


def _type_name(written: str, namespaces: dict[str | None, str]) -> str:
    prefix, _, name = written.strip(SPACE).rpartition(":")
    value = TypeName(written)
    if uri := namespaces.get(prefix or None):
        value.resolved = f"{{{uri}}}{name}"
    else:
        # A program that writes `{uri}name` itself has not written a type's name.
        value.resolved = f"\\{written}" if written.startswith(("{", "\\")) else written
    return value
