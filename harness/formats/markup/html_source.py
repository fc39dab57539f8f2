"""Reading HTML into the tree that a browser would build."""

import codecs
import re
from collections import Counter
from sys import intern
from typing import Any

import webencodings
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode, SelectolaxError

from harness.formats.markup.layout import html_layout, is_svg_span
from harness.formats.markup.tree import ROOT, Element, only_text
from harness.values import MAX_DEPTH, require_depth

_DOCUMENT_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea|title)[\s>].*?(?:</\1|\Z)"
    r"|<(!doctype|(?:html|head|body)[\s/>])",
    re.IGNORECASE | re.DOTALL,
)
_CELL_TAG = re.compile(r"<t[dh][\s/>]", re.IGNORECASE)
_FRAME_TAG = re.compile(r"<frame(?:set)?[\s/>]", re.IGNORECASE)
_BESIDE_FRAMES = ("base", "link", "meta", "noframes", "script", "style", "title")
_NESTING_TAG = re.compile(
    r"<(/?)(?!(?:t[dhr]|p|li|d[dt]|option|tbody|br|hr|img|input|link|meta|col|wbr)[\s/>])"
    r"([a-zA-Z][^\s/><]*+)"
)
_KEEP_SPACE = frozenset(("pre", "textarea", "listing", "plaintext", "xmp"))


def _as_control(error: UnicodeError) -> tuple[str, int]:
    """A browser reads the gaps that a Windows code page has from 0x80 to 0x9F as controls."""
    assert isinstance(error, UnicodeDecodeError)
    byte = error.object[error.start]
    if error.encoding != "charmap" or not 0x80 <= byte <= 0x9F:
        raise error
    return chr(byte), error.start + 1


AS_IN_A_BROWSER = "harness.controls"
"""The `errors` with which to decode a page."""
codecs.register_error(AS_IN_A_BROWSER, _as_control)


def declared_encoding(content: bytes) -> str | None:
    """The codec that a browser would choose for a page's byte-order mark or `<meta>`."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if content.startswith(codecs.BOM_UTF8) or b"charset" not in content[:1024].lower():
        return None
    for meta in LexborHTMLParser(content[:1024].decode("latin-1")).css("meta"):
        in_type = (meta.attributes.get("content") or "").lower().partition("charset")[2]
        if found := webencodings.lookup(meta.attributes.get("charset") or in_type.strip("=;'\" ")):
            # A declaration that could be read as ASCII is not in UTF-16.
            return None if found.name.startswith("utf-16") else str(found.codec_info.name)
    return None


def parse_html(text: str) -> tuple[Element, str]:
    """The tree, under a root that stands for the document, and the doctype."""
    try:
        if text.count("<") > 4 * MAX_DEPTH:
            _refuse_deep_early(text)
        return _tree(text)
    except SelectolaxError:
        raise MemoryError from None  # Any text is HTML, so nothing else stops the parser.


def _tree(text: str) -> tuple[Element, str]:
    root = Element(ROOT, {}, None)
    if any(found[2] for found in _DOCUMENT_TAG.finditer(text)) or _is_frameset(text):
        parser = LexborHTMLParser(text, options=LexborDocumentOptions.WO_EVENTS)
        assert parser.root
        assert parser.root.parent
        root.children = _children(root, parser.root, 1)
        nodes = parser.root.parent.iter(include_text=True)
        doctypes = [node.html_pretty(full_doctype=True) for node in nodes if node.tag == "-doctype"]
        return root, "".join(filter(None, doctypes)).strip()
    for reading in _fragment_readings(text):
        root.children += _children(root, reading.root, 1)
    return root, ""


def _inside(tag: str, text: str) -> LexborHTMLParser:
    options = LexborDocumentOptions.WO_EVENTS
    return LexborHTMLParser(text, is_fragment=True, fragment_tag=tag, options=options)


def _is_frameset(text: str) -> bool:
    """Whether a source is a page of frames, with nothing else that such a page would drop."""
    if not (_FRAME_TAG.search(text) and LexborHTMLParser(text).css_first("frameset")):
        return False
    rest = _children(Element(ROOT, {}, None), _inside("template", text).root, 1)
    return all(n.isspace() if isinstance(n, str) else n.tag in _BESIDE_FRAMES for n in rest)


def _fragment_readings(text: str) -> list[LexborHTMLParser]:
    frames = [_inside("frameset", text)] if _FRAME_TAG.search(text) else []
    return _table_readings(text) + [each for each in frames if each.css_first("frame, frameset")]


def _table_readings(text: str) -> list[LexborHTMLParser]:
    parser = _inside("template", text)
    if (first := parser.css_first("*")) and first.tag == "col":
        # A template that starts with a column drops everything else.
        return [_inside("table", text)]
    written = len(_CELL_TAG.findall(text))
    # One that starts with any other element drops the tags of rows that follow it.
    kept = _cells(parser) if written else 0
    if kept < written and _cells(rows := _inside("tbody", text)) > kept:
        # Among bare rows it is a table's own tag that is dropped, so both readings count.
        return [parser, rows] if parser.css_first("table") else [rows]
    return [parser]


def _cells(parser: LexborHTMLParser) -> int:
    return len(parser.css("td, th"))


def _children(parent: Element, node: LexborNode | None, depth: int) -> tuple[Element | str, ...]:
    children: list[Element | str] = []
    while node is not None:
        if node.is_text_node:
            text = node.text_content or ""
            children.append(intern(text) if text.isspace() else text)
        elif node.is_element_node:
            children.append(_element(node, parent, depth))
        node = node.next
    return tuple(children)


def _element(node: LexborNode, parent: Element, depth: int) -> Element:
    if depth > 30:
        require_depth(depth)
    tag = intern(node.tag or "")
    attributes: dict[str, Any] = node.attributes
    if attributes:
        attributes = {intern(name): value or "" for name, value in attributes.items()}
    element = Element(tag, attributes, parent)
    element.svg = tag == "svg" or (parent.svg and parent.tag != "foreignObject")
    element.keeps_space = parent.keeps_space or tag in _KEEP_SPACE
    element.layout = html_layout(tag)
    if element.svg and element.layout == "inline" and not is_svg_span(tag, parent.tag):
        element.layout = "box"
    first = node.first_child
    if tag == "template" and first is None and (fragments := node.template_fragments()):
        first = fragments[0].first_child
    if first is not None and first.is_text_node and first.next is None:
        element.children = only_text(first.text_content or "")
    else:
        element.children = _children(element, first, depth + 1)
    return element


def _refuse_deep_early(text: str) -> None:
    """Parsing takes time in the square of the depth, so a start that looks deep is tried alone."""
    unclosed: Counter[str] = Counter()
    depth, suspicious = 0, 4 * MAX_DEPTH
    for tag in _NESTING_TAG.finditer(text):
        name = tag[2].lower()
        if unclosed[name] or not tag[1]:
            step = -1 if tag[1] else 1
            unclosed[name] += step
            depth += step
            if depth > suspicious:
                _tree(text[: tag.start()])
                suspicious *= 4
