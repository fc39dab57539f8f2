"""YAML 1.2, as data. It is built from the parser's events, so no tag is ever run.

What JSON lacks is spelt with keys that start with `!`: `{"!Ref": "x"}` is a tagged value, `"!"`
holds a mapping's own tag, and `"!key 1"` is a key that is not text.
"""

import json
import re
from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple
from urllib.parse import quote

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from harness.diff import WHOLE, Prepared
from harness.formats.changes import Edits
from harness.formats.context import Context
from harness.formats.data_changes import in_value
from harness.formats.json_data import PathFormat
from harness.model import Kind
from harness.values import AS_TEXT, NUMBER, Unreadable, Value, canonical, require_depth

MAX_ALIASED_VALUES = 1_000_000
_CHARACTERS_A_VALUE = 100
_KEY, _TAG = "!key ", "!"
_WORDS: dict[str, Value] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), b"NaN"),
    **{s + word: b"Infinity" for word in (".inf", ".Inf", ".INF") for s in ("", "+")},
    **dict.fromkeys(("-.inf", "-.Inf", "-.INF"), b"-Infinity"),
}
_DECIMAL = re.compile(rf"{NUMBER}|[-+]?[0-9]+\.(?:[eE][-+]?[0-9]{{1,15}})?").fullmatch
_OTHER_BASE = re.compile(r"0o[0-7]{1,999}|0x[0-9a-fA-F]{1,999}").fullmatch
_ZERO_FIRST = re.compile(r"[-+]?0[0-9]+").fullmatch


class Documents(list[Value]):
    """A stream that has no document, or several."""


class Yaml(PathFormat):
    max_bytes = 8 << 20

    def parse(self, text: str, context: Context) -> Value:
        try:
            documents = Documents(_Builder(YAML(typ="safe", pure=True).parse(text)).documents())
        except MarkedYAMLError as error:
            raise _malformed(error.problem_mark.line, error.problem) from None
        except YAMLError as error:
            line = text.count("\n", 0, getattr(error, "position", 0))
            raise _malformed(line, str(error).partition("\n")[0]) from None
        return documents[0] if len(documents) == 1 else documents

    def write(self, value: Value) -> str:
        return f"--- {_flow(value)}\n"

    def compare(self, legacy: Prepared, rewrite: Prepared, context: Context) -> None:
        super().compare(legacy, rewrite, context)
        if {type(legacy.raw), type(rewrite.raw)} == {Documents, list}:
            a, b = ("a list" if type(d.raw) is list else "documents" for d in (legacy, rewrite))
            context.collector.add(
                WHOLE, WHOLE, Kind.TYPE, a, b, f"{a} became {b}", context.rules.policy
            )

    def canonical_form(self, document: Prepared) -> str:
        return ("---" if isinstance(document.raw, Documents) else "") + document.canonical_form()

    def changes(self, document: Prepared, random: Random) -> Edits[str] | None:
        if not isinstance(document.raw, Documents):
            return super().changes(document, random)

        def write(documents: Value) -> str:
            return "".join(map(self.write, documents))

        changes = in_value(document.raw, document.place, random)
        return write(document.raw), (change.then(write) for change in changes)


class _Node(NamedTuple):
    value: Value
    size: int
    """How many values it holds once its aliases are written out."""


class _Builder:
    def __init__(self, stream: Iterator[Any]) -> None:
        self._events = stream
        self._anchors: dict[str, _Node] = {}
        self._aliased = 0

    def documents(self) -> Iterator[Value]:
        for event in self._events:
            if isinstance(event, events.DocumentStartEvent):
                self._anchors.clear()
                value = self._node(next(self._events), 0).value
                yield _unshared(value, 0) if self._aliased else value

    def _node(self, event: events.NodeEvent, depth: int) -> _Node:
        require_depth(depth)
        if isinstance(event, events.AliasEvent):
            return self._alias(event)
        self._anchors.pop(event.anchor, None)
        if isinstance(event, events.ScalarEvent):
            node = _Node(_scalar(event), 1 + len(event.value) // _CHARACTERS_A_VALUE)
        else:
            assert isinstance(event, events.CollectionStartEvent)
            node = self._collection(event, depth)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _alias(self, event: events.AliasEvent) -> _Node:
        if event.anchor not in self._anchors:
            problem = f"the alias *{event.anchor} has no finished anchor before it"
            raise _malformed(event.start_mark.line, problem)
        self._aliased += self._anchors[event.anchor].size
        if self._aliased > MAX_ALIASED_VALUES:
            raise Unreadable(
                f"its aliases expand past the limit of {MAX_ALIASED_VALUES:,} values. "
                'Set `format = "text"` for this output.'
            )
        return self._anchors[event.anchor]

    def _collection(self, start: events.CollectionStartEvent, depth: int) -> _Node:
        starts, values, size = [], [], 1
        while not isinstance(event := next(self._events), events.CollectionEndEvent):
            assert isinstance(event, events.NodeEvent)
            node = self._node(event, depth + 1)
            starts.append(event)
            values.append(node.value)
            size += node.size
        tag = _tag(start)
        if isinstance(start, events.SequenceStartEvent):
            return _Node(values if tag in ("", "!", "!!seq") else {tag: values}, size)
        mapping = _mapping(starts[::2], values[::2], values[1::2])
        return _Node(mapping if tag in ("", "!", "!!map") else {**mapping, _TAG: tag}, size)


def _mapping(starts: list[events.NodeEvent], keys: list[Value], items: list[Value]) -> Value:
    own: dict[str, Value] = {}
    merged: dict[str, Value] | None = None
    for start, key, item in zip(starts, keys, items, strict=True):
        name = key if isinstance(key, str) and key[:1] != "!" else _KEY + _flow(key)
        merges = key == "<<" and _is_plain(start)
        if (merged is not None) if merges else (name in own):
            raise _malformed(start.start_mark.line, f"the key {_flow(key)} is repeated")
        if merges:
            merged = _merged(item if isinstance(item, list) else [item], start)
        else:
            own[name] = item
    return merged | own if merged else own


def _merged(sources: list[Value], start: events.NodeEvent) -> dict[str, Value]:
    if not all(isinstance(source, dict) for source in sources):
        raise _malformed(start.start_mark.line, "`<<` can merge only mappings")
    return {key: item for source in reversed(sources) for key, item in source.items()}


def _is_plain(event: events.NodeEvent) -> bool:
    return isinstance(event, events.ScalarEvent) and not event.style and not event.tag


def _tag(event: events.ScalarEvent | events.CollectionStartEvent) -> str:
    """In one spelling, whatever handles the document declares."""
    tag = quote(str(event.tag or "").replace("tag:yaml.org,2002:", "!!", 1), "!:/,")
    return tag if tag[:1] in ("", "!") else f"!<{tag}>"


def _scalar(event: events.ScalarEvent) -> Value:
    text, tag = event.value, _tag(event)
    if event.style == '"':  # JSON writes some characters as two escapes.
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")
    if tag in ("!", "!!str") or (not tag and event.style):
        return text
    value = _plain(text)
    return value if tag in ("", _core_tag(value)) else {tag: text}


def _plain(text: str) -> Value:
    if text in _WORDS:
        return _WORDS[text]
    if _ZERO_FIRST(text):  # It is a code, or an octal number to readers of YAML 1.1.
        return {"!!int": text}
    if _DECIMAL(text):
        return text.removeprefix("+").encode()
    return b"%d" % int(text, 0) if _OTHER_BASE(text) else text


def _core_tag(value: Value) -> str:
    if isinstance(value, bytes):
        return "!!int" if value.lstrip(b"-").isdigit() else "!!float"
    return "!!null" if value is None else "!!bool" if isinstance(value, bool) else ""


def _unshared(value: Value, depth: int) -> Value:
    """The walker tells containers apart by their identity, so each alias needs its own copy."""
    require_depth(depth)
    if isinstance(value, dict):
        return {key: _unshared(item, depth + 1) for key, item in value.items()}
    return [_unshared(item, depth + 1) for item in value] if isinstance(value, list) else value


def _flow(value: Value) -> str:
    """YAML on one line, which is read back as this value."""
    if isinstance(value, list):
        return "[" + ", ".join([_flow(item) for item in value]) + "]"
    if isinstance(value, bytes):
        return canonical(value).replace("Infinity", ".inf").replace("NaN", ".nan")
    if not isinstance(value, dict):
        return json.dumps(value)
    members = []
    for key in sorted(value.keys() - {_TAG}):
        if key.startswith("!") and not key.startswith(_KEY):
            return f"{key} {_flow(value[key])}"
        spelt = key.removeprefix(_KEY) if key.startswith(_KEY) else _flow(key)
        members.append(f"? {spelt} : {_flow(value[key])}")
    return f"{value.get(_TAG, '')} {{{', '.join(members)}}}".lstrip()


def _malformed(line: int, problem: str) -> Unreadable:
    return Unreadable(
        f"not YAML at line {line + 1}: {problem}. Correct what wrote it, or {AS_TEXT}"
    )
