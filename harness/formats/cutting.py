"""Making an input smaller for as long as something holds of it (delta debugging)."""

import re
from collections.abc import Callable
from pathlib import PurePath
from typing import TypeVar

from harness.formats.rulebook import format_of
from harness.values import Unreadable, Value, dump, parse_json

T = TypeVar("T")
Holds = Callable[[T], bool]

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_ROW = re.compile(r'(?:"[^"]*"|[^\n])*+\n|.+', re.DOTALL)
_FEW = 40


def cut_folder(files: dict[str, bytes], holds: Holds[dict[str, bytes]]) -> dict[str, bytes]:
    files = dict(cut_list(list(files.items()), lambda kept: holds(dict(kept))))
    for name in files:
        files[name] = cut_file(name, files[name], _with(files, name, holds))
    return files


def cut_file(name: str, content: bytes, holds: Holds[bytes]) -> bytes:
    def holds_of_text(text: str) -> bool:
        return holds(text.encode(errors="surrogateescape"))

    cut = {"json": _cut_json_text, "csv": _cut_rows}.get(format_of(PurePath(name).name), _cut_text)
    return cut(content.decode(errors="surrogateescape"), holds_of_text).encode(
        errors="surrogateescape"
    )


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


def _cut_text(text: str, holds: Holds[str]) -> str:
    return _cut_parts(list(_cut_parts(_LINE.findall(text), holds)), holds)


def _cut_parts(parts: list[str], holds: Holds[str]) -> str:
    return "".join(cut_list(parts, lambda kept: holds("".join(kept))))


def _cut_rows(text: str, holds: Holds[str]) -> str:
    rows = _ROW.findall(text)
    header = "".join(rows[:1])
    return header + _cut_parts(rows[1:], lambda kept: holds(header + kept))


def _cut_json_text(text: str, holds: Holds[str]) -> str:
    """As text where it is malformed, or where its layout is part of the fault."""
    try:
        value = parse_json(text.removeprefix("\ufeff"))
    except Unreadable:
        return _cut_text(text, holds)
    if not holds(dump(value)):
        return _cut_text(text, holds)
    value = _cut_json(value, lambda smaller: holds(dump(smaller)), strings=False)
    return dump(_cut_json(value, lambda smaller: holds(dump(smaller)), strings=True))


def _cut_json(value: Value, holds: Holds[Value], *, strings: bool) -> Value:
    """Strings come in a second round, since they cost the most tries for the least gain."""
    if isinstance(value, str) and strings:
        return _cut_text(value, holds)
    if not isinstance(value, dict | list):
        return value
    is_object = isinstance(value, dict)

    def whole(members: dict[object, Value]) -> Value:
        return members if is_object else list(members.values())

    pairs = list(value.items() if isinstance(value, dict) else enumerate(value))
    members = dict(cut_list(pairs, lambda kept: holds(whole(dict(kept)))))
    for key in members:
        inside = _with(members, key, lambda changed: holds(whole(changed)))
        members[key] = _cut_json(members[key], inside, strings=strings)
    return whole(members)


def _with(members: dict[T, Value], key: T, holds: Holds[dict[T, Value]]) -> Holds[Value]:
    return lambda value: holds(members | {key: value})
