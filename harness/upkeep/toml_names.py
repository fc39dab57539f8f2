"""Changing a suite's name in a TOML text, and no other byte of it."""

import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any

from harness.errors import ConfigError

Holders = Callable[[dict[str, Any]], Iterator[Any]]
"""For a parsed file: each table whose keys name suites, and each list whose items do."""

_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


def in_settings(data: dict[str, Any]) -> Iterator[Any]:
    yield data.get("suite", {})


def in_tolerances(data: dict[str, Any]) -> Iterator[Any]:
    for entry in (*data.get("rule", ()), *data.get("check", ())):
        yield _as_list(entry, "suite")


def in_exception(data: dict[str, Any]) -> Iterator[Any]:
    yield _as_list(data, "suites")


def _as_list(table: dict[str, Any], key: str) -> list[str]:
    """One name stands for a list of one."""
    if isinstance(table.get(key), str):
        table[key] = [table[key]]
    names: list[str] = table.get(key, [])
    return names


def with_new_name(text: str, label: str, holders: Holders, old: str, new: str) -> str:
    """The same word in a comment, a command or a path stays as it is."""
    words = list(re.finditer(rf"(?<![\w-]){re.escape(old)}(?![\w-])", text))
    wanted = _parsed(text, holders)
    for holder in holders(wanted):
        _rename_in(holder, old, new)
    # Tried together, a word that is also a key or a number, such as `rule`, hides the others.
    for groups in [words], [[word] for word in words]:
        names = [word for group in groups for word in _naming_a_suite(text, group, holders)]
        edited = _replaced(text, names, lambda word: _spelt(new, word))
        if _parsed(edited, holders) == wanted:
            return edited
    raise ConfigError(
        f"{label}: the name {old} is written in a way that cannot be edited safely. "
        "Write it without escapes, then rename again."
    )


def _naming_a_suite(text: str, words: list[re.Match[str]], holders: Holders) -> list[re.Match[str]]:
    """The parser decides: each word is replaced by a tag, to see where that tag turns up."""
    data = _parsed(_replaced(text, words, _tag), holders)
    tags = {name for holder in holders(data) for name in holder}
    return [word for word in words if _tag(word) in tags]


def _tag(word: re.Match[str]) -> str:
    return f"renamed-at-{word.start()}"


def _parsed(text: str, holders: Holders) -> dict[str, Any]:
    """Nothing, if it is not TOML. Floats stay text, as `nan` would not equal itself."""
    try:
        data = tomllib.loads(text.removeprefix("\ufeff"), parse_float=str)
    except tomllib.TOMLDecodeError:
        return {}
    list(holders(data))  # This makes a list of each lone name.
    return data


def _replaced(text: str, words: list[re.Match[str]], by: Callable[[re.Match[str]], str]) -> str:
    for word in reversed(words):
        text = text[: word.start()] + by(word) + text[word.end() :]
    return text


def _spelt(name: str, word: re.Match[str]) -> str:
    is_quoted = word.string[word.end() : word.end() + 1] in ("'", '"')
    return name if is_quoted or _BARE_KEY.fullmatch(name) else f'"{name}"'


def _rename_in(holder: Any, old: str, new: str) -> None:
    if isinstance(holder, list):
        holder[:] = [new if name == old else name for name in holder]
    elif old in holder:
        holder[new] = holder.pop(old)
