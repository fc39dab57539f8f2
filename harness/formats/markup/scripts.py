"""Scripts and style sheets, without the white space that cannot change what they do."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from textwrap import dedent
from typing import Any

from harness.formats.markup.spacing import RUN, SPACE, collapsed
from harness.formats.markup.tree import Data, Element, Node

_VALUE = "\0"
"""Stands in a script for JSON that is compared apart. No parsed text holds it."""
_JAVASCRIPT = re.compile(r"module|(?:\w+/(?:x-)?(?:java|ecma|j)script[0-9.]*\s*(?:;.*)?)?")
_MARKUP = re.compile("html|template|tmpl|handlebars|mustache")
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_IN_CSS = re.compile(rf"(/\*.*?\*/)|{_STRING}|\\.|([{SPACE}]+)", re.DOTALL)
_REST_OF_LINE = "[^\n\r\u2028\u2029]*+"
_BLOCK_COMMENT = r"/\*.*?\*/"
_LINE_COMMENT = rf"(?://|<!--){_REST_OF_LINE}"
_IN_GAP = re.compile(rf"[{SPACE}]+|{_BLOCK_COMMENT}|({_LINE_COMMENT})", re.DOTALL)
_GAP = re.compile(rf"(?:[{SPACE}]++|{_BLOCK_COMMENT}|{_LINE_COMMENT})*+", re.DOTALL)
# A quote or comment that is never closed takes all the rest, which is then exact.
_TOKEN = re.compile(rf"[\w$]++|{_STRING}|(?:['\"]|/\*).*|\+\+|-->?|\.(?:\.\.|\d)?|.", re.DOTALL)
_TEMPLATE = re.compile(r"[`}](?:[^`\\$]|\\.|\$(?!\{))*+(?:`|\$\{|.*)", re.DOTALL)
_REGEX = re.compile(r"/(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*+\])++/\w*")
_HEADS = frozenset(("if", "for", "while", "with", "switch", "catch"))
_BEFORE_BLOCK = frozenset(("else", "try", "finally", "do"))
_BEFORE_VALUE = frozenset(
    "return throw yield await typeof void delete new in of instanceof case default".split()  # noqa: SIM905
)
_OPERATORS = frozenset("([{,;:?=<>!~+-*/%&|^")
_NEVER_FIRST = frozenset(")]},;.?:=&|^%<>")
_END_OF_HEAD, _END_OF_BLOCK, _WORD = "head)", "block}", "a word"


CodeReader = Callable[[str], str]


class LazyCode(Sequence[Node]):
    """A script's content, read only once it is needed: most are the same text on both sides."""

    def __init__(self, reader: CodeReader, written: str) -> None:
        self._reader, self._written = reader, written

    @cached_property
    def _nodes(self) -> tuple[Node, ...]:
        code = self._reader(self._written)
        return (code,) if code else ()

    def __getitem__(self, index: Any) -> Any:
        return self._nodes[index]

    def __len__(self) -> int:
        return len(self._nodes)


def read_code(reader: CodeReader, content: list[Node]) -> list[Node]:
    """Texts and the JSON between them, read as one piece of code."""
    code = "".join([node if isinstance(node, str) else _VALUE for node in content])
    first, *others = reader(code).split(_VALUE)
    parts: list[Node] = [first.strip(" ")]
    for data, text in zip([n for n in content if isinstance(n, Data)], others, strict=True):
        parts += data, text.strip(" ")
    return parts


def code_reader(element: Element, *, in_browser: bool) -> CodeReader | None:
    """What takes the layout out of the text of a `script` or `style`, if that is code."""
    if element.keeps_space or not all(isinstance(child, str) for child in element.children):
        return None
    if element.name == "style":
        return _css if in_browser else None
    if not in_browser:
        return None if element.has_cdata else _unknown
    declared = element.attributes.get("type", "").strip().lower()
    if _JAVASCRIPT.fullmatch(declared):
        return _javascript
    return collapsed if _MARKUP.search(declared) else _unknown


def _unknown(code: str) -> str:
    """In a language such as Python, only the indentation of the whole is sure to be free."""
    return dedent(code).strip(SPACE)


def _css(code: str) -> str:
    def short(found: re.Match[str]) -> str:
        return RUN.sub(" ", found[0]) if found.lastindex else found[0]

    return _IN_CSS.sub(short, code.strip(SPACE))


def _javascript(code: str) -> str:
    return "".join(_JavaScript().pieces(code)).strip(SPACE)


class _JavaScript:
    """Knows just enough of the grammar to find literals, and line breaks that may end a statement.

    Where it is unsure it keeps white space, so that a mistake reports too much.
    """

    def __init__(self) -> None:
        self._last = ";"
        """The last token, or what it turned out to be."""
        self._closers: list[str] = []
        """For each open bracket, what its closing one will be."""
        self._declaring = False

    def pieces(self, code: str) -> Iterator[str]:
        position = 0
        while position < len(code):
            gap = _matched(_GAP, code, position)
            token = self._token(code, position + len(gap))
            if gap:
                yield gap if gap == " " else self._short(gap, token)
            yield token
            position += len(gap) + len(token)
            self._note(token)

    def _token(self, code: str, position: int) -> str:
        first = code[position : position + 1]
        if first == "`" or (first == "}" and self._closers[-1:] == ["`"]):
            return _matched(_TEMPLATE, code, position)
        if first == "/" and self._last == "}":
            return code[position:]  # It may divide or open a pattern, so the rest is kept.
        if first == "/" and (self._is_open() or self._last in _BEFORE_VALUE):
            return _matched(_REGEX, code, position) or _matched(_TOKEN, code, position)
        return _matched(_TOKEN, code, position)

    def _is_open(self) -> bool:
        """Whether no statement can end by a line break here."""
        last = self._last
        return last in _OPERATORS or last in _BEFORE_BLOCK or last in (_END_OF_HEAD, _END_OF_BLOCK)

    def _is_in_expression(self) -> bool:
        return bool(self._closers) and self._closers[-1] in (")", "]", "`")

    def _short(self, gap: str, token: str) -> str:
        short = _IN_GAP.sub(_short_part, gap).replace("\n ", "\n")
        if "\n" in short or not ("\n" in gap or "\r" in gap):
            return short
        if self._is_open() or token in _NEVER_FIRST or self._is_in_expression():
            return short
        return short.removesuffix(" ") + "\n"

    def _note(self, token: str) -> None:
        last, self._last = self._last, token
        if last == "." and token[:1].isalpha():
            self._last = _WORD  # A property may have a keyword's name.
        elif token == "function":
            self._declaring = last in (";", "{", _END_OF_BLOCK)
        elif token == "(":
            self._closers.append(_END_OF_HEAD if last in _HEADS or self._declaring else ")")
            self._declaring = False
        elif token in (":", ",", "="):
            self._declaring = False
        elif token == "[":
            self._closers.append("]")
        elif token == "{":
            is_block = last == _END_OF_HEAD or last in _BEFORE_BLOCK
            self._closers.append(_END_OF_BLOCK if is_block else "}")
        elif token.startswith((")", "]", "}")) and self._closers:
            self._last = self._closers.pop()
        if token.startswith(("`", "}")) and token.endswith("${"):
            self._closers.append("`")
            self._last = "("


def _short_part(found: re.Match[str]) -> str:
    return collapsed(found[0]) + "\n" if found[1] else RUN.sub(" ", found[0])


def _matched(pattern: re.Pattern[str], code: str, position: int) -> str:
    found = pattern.match(code, position)
    return found[0] if found else ""
