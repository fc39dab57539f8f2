"""What a fixture file can say."""

import base64
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Raw, Struct

from harness.cloud.messages import Response, is_compressed
from harness.config import read_text, require_version
from harness.errors import ConfigError, did_you_mean

VERSION = 1
REMEDY = "Correct it there, or delete the file and run `harness record`."
HTTP_TOKEN = r"^[-!#$%&'*+.^_`|~0-9A-Za-z]+\Z"
_ABSENT = Raw()
Sha256 = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]


class _Written(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    def body_key(self) -> str | None:
        keys = [
            key
            for key in ("json", "text", "base64", "sha256", "form", "multipart")
            if getattr(self, key, None) not in (None, _ABSENT)
        ]
        if len(keys) > 1:
            raise ValueError(f"`{keys[0]}` and `{keys[1]}` are both given, but there is one body")
        return keys[0] if keys else None

    def content(self) -> bytes:
        text: str | None = getattr(self, "text", None)
        try:
            encoded = "".join((getattr(self, "base64", None) or "").split())
            return base64.b64decode(encoded, validate=True) if text is None else text.encode()
        except ValueError:
            raise ValueError("`base64` is not valid base64") from None

    def check_body(self) -> None:
        self.body_key()
        self.content()


class WrittenPart(_Written, frozen=True, kw_only=True):
    """One part of a multipart request, as a fixture file has it."""

    name: str
    filename: str | None = None
    text: str | None = None
    base64: str | None = None
    sha256: Sha256 | None = None

    def __post_init__(self) -> None:
        self.check_body()
        if self.body_key() is None:
            raise ValueError("a part needs `text`, `base64` or `sha256`")


class WrittenRequest(_Written, frozen=True, kw_only=True):
    """A request as a fixture file has it. At most one key gives its body."""

    method: Annotated[str, Meta(pattern=HTTP_TOKEN)]
    url: str
    headers: dict[str, str | int | None] | None = None
    """Left out, any headers match. A value of `None` is for a header that must not be sent."""
    json: Raw = _ABSENT
    text: str | None = None
    base64: str | None = None
    sha256: Sha256 | None = None
    form: Raw = _ABSENT
    multipart: tuple[WrittenPart, ...] | None = None
    ignore: tuple[str, ...] | str = ()

    @property
    def ignored(self) -> tuple[str, ...]:
        return (self.ignore,) if isinstance(self.ignore, str) else self.ignore

    def __post_init__(self) -> None:
        self.check_body()
        _check_headers(self.headers or {})
        if not re.fullmatch(r"(?i)https?://[^\s/?#]+.*", self.url) or not _has_port(self.url):
            raise ValueError("`url` is not a whole URL such as https://host/path")


class WrittenResponse(_Written, frozen=True, kw_only=True):
    """A response as a fixture file has it. At most one key gives its body."""

    status: Annotated[int, Meta(ge=200, le=599)]
    headers: dict[str, str | int] = {}
    indent: Annotated[int, Meta(ge=0, le=8)] | None = None
    newline: bool = False
    json: Raw = _ABSENT
    text: str | None = None
    base64: str | None = None

    def __post_init__(self) -> None:
        self.check_body()
        _check_headers(self.headers)

    def served(self) -> Response:
        headers = {name.lower(): str(value).strip() for name, value in self.headers.items()}
        body = self.content()
        if self.json:
            headers.setdefault("content-type", "application/json")
            body = laid_out(bytes(self.json), self.indent, self.newline)
        elif self.text is not None:
            headers.setdefault("content-type", "text/plain; charset=utf-8")
        # A fixture may have a server's headers beside the body as a client unpacked it.
        if body and self.status != 206 and not (self.base64 and is_compressed(body)):
            headers.pop("content-encoding", None)
        return Response(self.status, list(headers.items()), body)


class WrittenExchange(_Written, frozen=True, kw_only=True):
    """A request, and the responses that it gets in turn. The last one repeats."""

    request: WrittenRequest
    responses: Annotated[tuple[WrittenResponse, ...], Meta(min_length=1)]


class Fixture(_Written, frozen=True, kw_only=True):
    """A whole fixture file."""

    version: int
    recorded: dict[str, Any] = {}
    exchanges: tuple[WrittenExchange, ...]


def laid_out(json: bytes, indent: int | None, newline: bool) -> bytes:
    """Only white space changes: numbers and escapes stay as they were written."""
    text = msgspec.json.format(json, indent=-1 if indent is None else indent)
    return text + b"\n" if newline else text


def read_fixture(path: Path, label: str) -> Fixture:
    text = read_text(path, label)
    try:
        top = msgspec.json.decode(text, type=dict[str, Raw])
        require_version({"version": msgspec.json.decode(top.get("version", b"null"))}, label)
        return msgspec.json.decode(text, type=Fixture)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ConfigError(f"{_explain(str(error), label, text)} {REMEDY}") from None


def render_fixture(fixture: Fixture) -> bytes:
    return laid_out(msgspec.json.encode(fixture), indent=2, newline=True)


def _check_headers(headers: Mapping[str, object]) -> None:
    for name, value in headers.items():
        if not re.match(HTTP_TOKEN, name) or not re.fullmatch(r"[\t -~\x80-\xff]*", str(value)):
            raise ValueError(f"`headers` holds {name!r}, which cannot be sent as a header")


def _has_port(url: str) -> bool:
    try:
        return urlsplit(url).port != 0
    except ValueError:
        return False


def _explain(problem: str, label: str, text: str) -> str:
    if byte := re.search(r" \(byte (\d+)\)", problem):
        line = text.encode().count(b"\n", 0, int(byte[1])) + 1
        return f"{label}:{line}: {problem.replace(byte[0], '')}."
    problem, _, place = problem.partition(" - at ")
    unknown = re.search("unknown field `(.*)`", problem)
    shapes: dict[str, type[Struct]] = {
        "exchanges": WrittenExchange,
        "request": WrittenRequest,
        "responses": WrittenResponse,
        "multipart": WrittenPart,
    }
    shape = shapes.get((re.findall("[a-z]+", place) or [""])[-1], Fixture)
    ending = did_you_mean(unknown[1], shape.__struct_fields__) if unknown else "."
    return f"{label}: {place + ': ' if place else ''}{problem}{ending}"
