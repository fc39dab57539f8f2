"""JSON values as the comparators hold them.

Objects, arrays, strings, booleans and null are Python's own. A number is its text, as `bytes`,
so `==` on two values never mistakes `true` for 1, or one long decimal for another.
"""

import json
import re
from array import array
from contextlib import suppress
from itertools import accumulate
from json.encoder import encode_basestring, encode_basestring_ascii
from typing import Any

import msgspec
from msgspec import Struct

from harness.model import Output
from harness.values.limits import MAX_DEPTH, Unreadable, require_depth, too_deep
from harness.values.numbers import canonical_number
from harness.values.to_json import to_json

Value = Any


class Absent:
    """No value at all, which is not the same as null."""


ABSENT = Absent()


class Repeated(Struct):
    """Every value of a key that one object has more than once."""

    values: list[Value]


class Encoded(Struct):
    """A value that was read out of a string."""

    value: Value


class SparseList(list[Value]):
    """An array that some items were taken out of, with the index that each other item had."""

    indices: list[int]

    @classmethod
    def of(cls, items: list[Value], indices: list[int]) -> "SparseList":
        sparse = cls(items)
        sparse.indices = indices
        return sparse


def indices_of(items: list[Value]) -> list[int] | range:
    """The index that each item had before any were taken out."""
    return items.indices if isinstance(items, SparseList) else range(len(items))


def object_of(pairs: list[tuple[str, Value]]) -> dict[str, Value]:
    """An object with these members, in which a key that repeats keeps every value."""
    found = dict(pairs)
    if len(found) == len(pairs):
        return found
    grouped: dict[str, list[Value]] = {}
    for key, value in pairs:
        grouped.setdefault(key, []).append(value)
    return {key: Repeated(all) if len(all) > 1 else all[0] for key, all in grouped.items()}


_AS_WRITTEN: Any = dict.fromkeys(("parse_float", "parse_int", "parse_constant"), str.encode)
_DECODER = json.JSONDecoder(object_pairs_hook=object_of, **_AS_WRITTEN)
_LAST_KEY_WINS = json.JSONDecoder(**_AS_WRITTEN)
LONG_TEXT = 10_000
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_SURROGATE = re.compile("[\ud800-\udfff]")


def parse_json(text: str, first_line: int = 1) -> Value:
    """Raises `Unreadable`. Numbers stay as they were written, and a repeated key is kept."""
    if len(text) > 60:
        require_depth(_depth(text))
    try:
        if len(text) >= LONG_TEXT and _lost_no_key(value := _LAST_KEY_WINS.decode(text), text):
            return value
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise _malformed(error, first_line) from None


def _lost_no_key(value: Value, text: str) -> bool:
    """Each key has a colon, so a value that is written back with all of them has every key.

    This costs a small part of what it takes to look at each object as it is read.
    """
    if "\\" in text and "\\u003a" in text.lower():
        return False
    try:
        return msgspec.json.encode(value).count(b":") == text.count(":")
    except UnicodeEncodeError:
        return False


def parse_json_at(text: str, start: int) -> tuple[Value, int]:
    """The value that starts at an offset of a longer text, and the offset at which it ends."""
    try:
        end = _DECODER.raw_decode(text, start)[1]
    except json.JSONDecodeError as error:
        raise _malformed(error, 1) from None
    except RecursionError:
        require_depth(_depth(text[start:]))
        end = _DECODER.raw_decode(text, start)[1]
    return parse_json(text[start:end]), end


def _malformed(error: json.JSONDecodeError, first_line: int) -> Unreadable:
    problem = error.msg.removesuffix(" at").removesuffix(" starting").lower()
    where = f"line {error.lineno + first_line - 1}, column {error.colno}"
    if not error.doc.strip():
        problem = "it is empty"
    other = "jsonl" if error.msg == "Extra data" else "text"
    return Unreadable(
        f"not JSON at {where}: {problem}. "
        f'Correct what wrote it, or set `format = "{other}"` for this output.'
    )


def _depth(text: str) -> int:
    """How deep the brackets outside strings go, or a small bound on that."""
    if len(text) < 2000 and text.count("[") + text.count("{") <= 30:
        return 30
    if "\\" in text:
        text = text.replace("\\\\", "").replace('\\"', "")
    marks = text.encode("utf-8", "replace").translate(_STEPS, _NOT_STRUCTURE).replace(b'""', b"")
    return max(accumulate(array("b", b"".join(marks.split(b'"')[::2]))), default=0)


def python_as_json(value: object) -> str:
    """Python data as JSON. Raises `TypeError` for what JSON has no form for."""
    with suppress(RecursionError):
        return to_json(value, stored=False)
    require_depth(MAX_DEPTH)  # Which makes room on the stack.
    try:
        return to_json(value, stored=False)
    except RecursionError:
        raise too_deep() from None


def from_python(value: object) -> Value:
    return parse_json(python_as_json(value))


def canonical(value: Value) -> str:
    """JSON text that two values share exactly when they are equal with no rule in force."""
    if isinstance(value, str):
        lone = not value.isascii() and _SURROGATE.search(value)
        return encode_basestring_ascii(value) if lone else encode_basestring(value)
    if isinstance(value, bytes):
        return canonical_number(value)
    if isinstance(value, dict):
        return "{" + ",".join([_member(key, value[key]) for key in sorted(value)]) + "}"
    if isinstance(value, list):
        return "[" + ",".join([canonical(item) for item in value]) + "]"
    if isinstance(value, Repeated):
        return "{" + _member("(repeated key)", value) + "}"
    if isinstance(value, Encoded):
        return canonical(canonical(value.value))
    return json.dumps(value)


def _member(key: str, value: Value) -> str:
    if isinstance(value, Repeated):
        return ",".join([_member(key, each) for each in value.values])
    return f"{canonical(key)}:{canonical(value)}"


def fingerprint(content: Output) -> dict[str, Value]:
    """What stands for content that is too long, or too raw, to show."""
    return {"bytes": b"%d" % content.size, "sha256": content.digest}


def type_name(value: Value) -> str:
    if isinstance(value, list):
        return "array"
    names = {dict: "object", str: "string", bytes: "number", bool: "boolean"}
    return (names | {Repeated: "repeated key", Encoded: "string"}).get(type(value), "null")
