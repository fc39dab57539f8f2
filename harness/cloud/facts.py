"""A request as a flat table of places and values: all that matching and explaining look at."""

import contextlib
import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from harness.cloud.credentials import Secrets, is_url
from harness.cloud.format import WrittenPart, WrittenRequest
from harness.cloud.messages import (
    DEFAULT_PORTS,
    Request,
    decode_json,
    lone_values_unwrapped,
    parse_form,
    parse_multipart,
)
from harness.rules import Item, JsonPath, Key, key_step, parse_path

DIGEST_KEY = "$sha256"
HEADER_MARK = "header:"
Slot = tuple[str | int, ...]


@dataclass(frozen=True, slots=True)
class Content:
    """Text or bytes, equal by digest, so that a fixture need not hold a large value."""

    sha256: str
    value: str | bytes | None = field(default=None, compare=False)

    @classmethod
    def of(cls, value: str | bytes) -> "Content":
        raw = value.encode(errors="surrogatepass") if isinstance(value, str) else value
        return cls(hashlib.sha256(raw).hexdigest(), value)


@dataclass(frozen=True, slots=True)
class ExactValue:
    """JSON that is neither text nor a number. As a plain value, `true` would equal 1."""

    json: str


Leaf = Content | ExactValue | Decimal | int
Facts = dict[Slot, Leaf]


@dataclass(frozen=True)
class Address:
    """A request's method and URL, in one spelling."""

    method: str
    scheme: str
    host: str
    port: int
    path: str
    query: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, method: str, url: str) -> "Address":
        parts = urlsplit(url)
        segments = (unquote(part, errors="surrogateescape") for part in parts.path.split("/"))
        path = "/".join(quote(part, ":@,=+", errors="surrogateescape") for part in segments)
        return cls(
            method.upper(),
            parts.scheme,
            (parts.hostname or "").rstrip("."),
            parts.port or DEFAULT_PORTS[parts.scheme],
            path or "/",
            tuple(sorted(parse_qsl(parts.query, True, errors="backslashreplace"))),
        )


@dataclass(frozen=True)
class Ignored:
    """An exchange's `ignore` list: paths into the body, `?name` and `header:name`."""

    paths: tuple[JsonPath, ...] = ()
    parameters: tuple[str, ...] = ()
    headers: tuple[str, ...] = ()

    @classmethod
    def parse(cls, entries: Sequence[str]) -> "Ignored":
        return cls(
            tuple(_ignored_path(e) for e in entries if not e.startswith(("?", HEADER_MARK))),
            tuple(e.removeprefix("?") for e in entries if e.startswith("?")),
            tuple(e.removeprefix(HEADER_MARK) for e in entries if e.startswith(HEADER_MARK)),
        )

    def covers_header(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern.strip().lower()) for pattern in self.headers)

    def covers_parameter(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self.parameters)

    def covers(self, place: Slot) -> bool:
        return any(
            all(map(_step_fits, path.steps, place[-len(path.steps) :]))
            for path in self.paths
            if len(place) == len(path.steps) or (len(place) > len(path.steps) and not path.anchored)
        )


def _ignored_path(text: str) -> JsonPath:
    with contextlib.suppress(ValueError):
        path = parse_path(text)
        if path.steps and not any(isinstance(step, Item) and step.fields for step in path.steps):
            return path
    raise ValueError(f"`ignore`: {text!r} is not a path such as `user` or `$.messages[*].id`")


def _step_fits(step: Key | Item, actual: str | int) -> bool:
    if isinstance(step, Key):
        return isinstance(actual, str) and step.matches(actual)
    return isinstance(actual, int) and step.index in (None, actual)


def spelt(place: Slot) -> str:
    return "$" + "".join(key_step(key) if isinstance(key, str) else f"[{key}]" for key in place)


def reading_of(written: WrittenRequest) -> str | None:
    """How a body must be read to be compared with this one. `None` where any body will do."""
    key = written.body_key()
    return "bytes" if key in ("text", "base64", "sha256") else key


def written_facts(written: WrittenRequest, ignored: Ignored) -> Facts:
    match reading_of(written):
        case None:
            return {}
        case "json":
            tree = _with_digests(decode_json(bytes(written.json)))
        case "form":
            tree = _form_tree(_with_digests(decode_json(bytes(written.form))))
        case "multipart":
            parts = written.multipart or ()
            tree = _parts_tree((part.name, part.filename, _content(part)) for part in parts)
        case _:
            tree = _content(written)
    return dict(_flatten(tree, (), ignored))


def sent_facts(request: Request, reading: str | None, ignored: Ignored) -> Facts | None:
    """`None` where the body cannot be read in that way."""
    if reading is None:
        return {}
    try:
        return dict(_flatten(_sent_tree(request, reading), (), ignored))
    except (ValueError, RecursionError):
        return None


def _sent_tree(request: Request, reading: str) -> Any:
    content = request.content()
    match reading:
        case "json":
            return decode_json(content)
        case "form":
            return parse_form(content)
        case "multipart":
            parts = parse_multipart(content, request.header("content-type"))
            return _parts_tree((p.name, p.filename, Content.of(p.content)) for p in parts)
    return Content.of(content)


def _content(written: WrittenRequest | WrittenPart) -> Content:
    return Content(written.sha256) if written.sha256 else Content.of(written.content())


def _with_digests(tree: Any) -> Any:
    if isinstance(tree, list):
        return [_with_digests(item) for item in tree]
    if not isinstance(tree, dict):
        return tree
    if list(tree) != [DIGEST_KEY]:
        return {key: _with_digests(value) for key, value in tree.items()}
    if not re.fullmatch("[0-9a-f]{64}", str(tree[DIGEST_KEY])):
        raise ValueError(f"`{DIGEST_KEY}` is not 64 hexadecimal digits in lower case")
    return Content(tree[DIGEST_KEY])


def _form_tree(form: Any) -> dict[str, Any]:
    if not isinstance(form, dict):
        raise ValueError("`form` is not an object of names and values")
    named = {name: value if isinstance(value, list) else [value] for name, value in form.items()}
    if not all(isinstance(item, str | Content) for items in named.values() for item in items):
        raise ValueError("a value in `form` is not in quotes")
    return lone_values_unwrapped(named)


def _parts_tree(parts: Iterable[tuple[str, str | None, Content]]) -> dict[str, Any]:
    named: dict[str, list[Any]] = {}
    for name, filename, content in parts:
        value = content if filename is None else {"filename": filename, "content": content}
        named.setdefault(name, []).append(value)
    return lone_values_unwrapped(named)


def _flatten(tree: Any, place: Slot, ignored: Ignored) -> Iterator[tuple[Slot, Leaf]]:
    if not isinstance(tree, dict | list):
        yield place, _leaf(tree)
        return
    members = tree.items() if isinstance(tree, dict) else enumerate(tree)
    kept = [(key, value) for key, value in members if not ignored.covers((*place, key))]
    if not kept:
        yield place, ExactValue("{}" if isinstance(tree, dict) else "[]")
    for key, value in kept:
        yield from _flatten(value, (*place, key), ignored)


def _leaf(value: Any) -> Leaf:
    if isinstance(value, str):
        return Content.of(Secrets().strip_url(value) if is_url(value) else value)
    if value is None or isinstance(value, bool):
        return ExactValue(json.dumps(value))
    if isinstance(value, Decimal) and not value.is_finite():
        return ExactValue(str(value))
    leaf: Leaf = value
    return leaf
