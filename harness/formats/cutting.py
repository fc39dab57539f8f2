"""Making an input smaller for as long as something holds of it (delta debugging)."""

import re
from collections.abc import Callable
from typing import TypeVar

from harness.values import Unreadable, Value, dump, parse_json

T = TypeVar("T")
Holds = Callable[[T], bool]

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_FEW = 40


def cut_list(items: list[T], holds: Holds[list[T]]) -> list[T]:
    """Takes out halves, then quarters and so on. In the end no short run of items can go."""
    size = len(items)
    while size > 1:
        items = _without_runs(items, size, size, holds)
        size = min((size + 1) // 2, len(items))
    while True:
        before = len(items)
        for size in (1, 2, 3, 4) if before <= _FEW else (1,):
            items = _without_runs(items, size, 1, holds)
        if len(items) == before:
            return items


def _without_runs(items: list[T], size: int, stride: int, holds: Holds[list[T]]) -> list[T]:
    start = 0
    while start < len(items):
        if holds(rest := items[:start] + items[start + size :]):
            items = rest
        else:
            start += stride
    return items


def cut_text(text: str, holds: Holds[str]) -> str:
    return cut_parts(list(cut_parts(_LINE.findall(text), holds)), holds)


def cut_binary(text: str, holds: Holds[str], cut: Callable[[bytes, Holds[bytes]], bytes]) -> str:
    """For an input that is not text, whose bytes come as escapes. An unreadable one stays whole."""

    def as_text(content: bytes) -> str:
        return content.decode(errors="surrogateescape")

    try:
        return as_text(
            cut(text.encode(errors="surrogateescape"), lambda less: holds(as_text(less)))
        )
    except Unreadable:
        return text


def cut_rows(
    content: bytes, rows: list[T], keeping: Callable[[list[T]], bytes], holds: Holds[bytes]
) -> bytes:
    """`keeping` writes the file with only some of its `rows`. If none can go, it stays as it is."""
    kept = cut_list(rows, lambda fewer: holds(keeping(fewer)))
    return keeping(kept) if len(kept) < len(rows) else content


def cut_parts(parts: list[str], holds: Holds[str]) -> str:
    return "".join(cut_list(parts, lambda kept: holds("".join(kept))))


def cut_json_text(text: str, holds: Holds[str]) -> str:
    """As text where it is malformed, or where its layout is part of the fault."""
    try:
        value = parse_json(text.removeprefix("\ufeff"))
    except Unreadable:
        return cut_text(text, holds)
    if not holds(dump(value)):
        return cut_text(text, holds)
    value = _cut_json(value, lambda smaller: holds(dump(smaller)), strings=False)
    return dump(_cut_json(value, lambda smaller: holds(dump(smaller)), strings=True))


def _cut_json(value: Value, holds: Holds[Value], *, strings: bool) -> Value:
    """Strings come in a second round, since they cost the most tries for the least gain."""
    if isinstance(value, str) and strings:
        return cut_text(value, holds)
    if not isinstance(value, dict | list):
        return value
    is_object = isinstance(value, dict)

    def whole(members: dict[object, Value]) -> Value:
        return members if is_object else list(members.values())

    pairs = list(value.items() if isinstance(value, dict) else enumerate(value))
    members = dict(cut_list(pairs, lambda kept: holds(whole(dict(kept)))))
    for key in members:
        inside = holds_with(members, key, lambda changed: holds(whole(changed)))
        members[key] = _cut_json(members[key], inside, strings=strings)
    return whole(members)


def holds_with(members: dict[T, Value], key: T, holds: Holds[dict[T, Value]]) -> Holds[Value]:
    """The test of a whole, as a test of one of its members."""
    return lambda value: holds(members | {key: value})
