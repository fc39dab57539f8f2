"""The syntax of places in JSON, as rules write them and reports print them."""

import json
import re
from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct

_STRING = r'"(?:[^"\\]|\\.)*"'
_SCALAR = rf"{_STRING}|-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?|true|false|null|NaN|-?Infinity"
_FIELD = re.compile(rf"\s*([\w@-]+|{_STRING})\s*=\s*({_SCALAR})\s*")
_BRACKET = re.compile(
    rf"\[(?:(?P<any>\*?)|(?P<index>[0-9]{{1,18}})|(?P<literal>{_STRING})"
    rf"|(?P<fields>{_FIELD.pattern}(?:,{_FIELD.pattern})*))]"
)
_NAME = re.compile(r'\.([^.\[\]"\s](?:[^.\[\]"]*[^.\[\]"\s])?)')
_PLAIN = re.compile(r"[\w@-]+")


class Key(Struct, frozen=True):
    """A step into an object."""

    name: str
    wild: bool = False

    def matches(self, key: str) -> bool:
        return bool(_wildcard(self.name).fullmatch(key)) if self.wild else key == self.name


class Item(Struct, frozen=True):
    """A step into an array: any item, the one at an index, or those with these field values."""

    index: int | None = None
    fields: tuple[tuple[str, str], ...] = ()
    """Each field's name, and its value as JSON text."""


class JsonPath(Struct, frozen=True):
    anchored: bool
    steps: tuple[Key | Item, ...]


@lru_cache(maxsize=4096)
def parse_path(text: str) -> JsonPath:
    """Raises `ValueError`, which says where the text stops being a path."""
    anchored = text == "$" or text.startswith(("$.", "$["))
    rest = text[1:] if anchored else text if text.startswith("[") else f".{text}"
    steps: list[Key | Item] = []
    position = 0
    while position < len(rest):
        found = _NAME.match(rest, position) or _BRACKET.match(rest, position)
        if not found:
            raise ValueError(f"it cannot be read from `{rest[position:]}` on")
        steps.append(_step(found))
        position = found.end()
    return JsonPath(anchored, tuple(steps))


def key_step(key: str) -> str:
    """`.name`, or `["a name"]` where it needs quotes."""
    return f".{key}" if _PLAIN.fullmatch(key) else f"[{_quoted(key)}]"


def record_step(fields: Iterable[tuple[str, str]]) -> str:
    """`[id="d7"]`, from each field's name and its value as JSON text."""
    named = (f"{n if _PLAIN.fullmatch(n) else _quoted(n)}={value}" for n, value in fields)
    return f"[{','.join(named)}]"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _step(found: re.Match[str]) -> Key | Item:
    if found.re is _NAME:
        return Key(found[1], wild="*" in found[1] or "?" in found[1])
    if found["literal"]:
        return Key(json.loads(found["literal"]))
    if found["fields"]:
        fields = _FIELD.findall(found["fields"])
        for _, value in fields:
            json.loads(value, parse_int=str)
        return Item(fields=tuple((json.loads(n) if n[0] == '"' else n, v) for n, v in fields))
    return Item(int(found["index"]) if found["index"] else None)


@lru_cache(maxsize=4096)
def _wildcard(name: str) -> re.Pattern[str]:
    import fnmatch

    return re.compile(fnmatch.translate(name))
