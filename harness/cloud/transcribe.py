"""Writing down a live request and its response, with nothing secret and nothing bulky."""

import base64
import contextlib
import re
from typing import Any
from urllib.parse import parse_qsl

import msgspec
from msgspec import Raw

from harness.cloud.credentials import REDACTED, Secrets, is_url, may_be_credential
from harness.cloud.facts import DIGEST_KEY, Content, Slot, spelt
from harness.cloud.format import WrittenPart, WrittenRequest, WrittenResponse, laid_out
from harness.cloud.messages import Part, Request, Response, decode_json, parse_form, parse_multipart

LARGE = 4096
_NEEDED_HEADER = re.compile(
    r"content-(type|disposition|range)|(operation-)?location|azure-asyncoperation|link|etag"
    r"|last-modified|x-should-retry|grpc-(status|message|status-details-bin)"
    r"|x-goog-upload-(url|status)|x-(total|next|prev|page|per-page|pagination)(-[a-z-]+)?"
)
# curl and urllib call every body a form unless they are told otherwise.
_FORM = re.compile(rb"[\w.%\[\]-]{1,200}=[!-~]*")
_ENCODER = msgspec.json.Encoder(decimal_format="number")


class _RequestWriter:
    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self.redacted: list[str] = []

    def body(self, request: Request) -> dict[str, Any]:
        content, kind = request.content(), request.header("content-type")
        if request.is_grpc:
            return _opaque(content, as_text=False)
        if not content and request.method in ("GET", "HEAD"):
            return {}
        with contextlib.suppress(ValueError):
            return {"multipart": tuple(map(self._part, parse_multipart(content, kind)))}
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(tree := decode_json(content), dict | list):
                return {"json": Raw(_strict_json(self._value(tree, ())))}
        with contextlib.suppress(ValueError):
            if kind.startswith("application/x-www-form-urlencoded") and _FORM.fullmatch(content):
                return {"form": Raw(_strict_json(self._value(parse_form(content), ())))}
        return _opaque(content)

    def _value(self, value: Any, place: Slot) -> Any:
        if isinstance(value, dict):
            return {key: self._value(item, (*place, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [self._value(item, (*place, index)) for index, item in enumerate(value)]
        if not isinstance(value, str):
            return value
        if self._secrets.claims_field(str(place[-1]), value):
            self.redacted.append(spelt(place))
            return REDACTED
        value = Secrets().strip_url(value) if self._is_signed(value) else value
        return {DIGEST_KEY: Content.of(value).sha256} if len(value) > LARGE else value

    def _is_signed(self, value: str) -> bool:
        return is_url(value) and self._secrets.strip_url(value) != value

    def _part(self, part: Part) -> WrittenPart:
        text = _as_text(part.content) if len(part.content) <= LARGE else None
        if part.filename is None and self._secrets.claims_field(part.name, text):
            self.redacted.append(spelt((part.name,)))
            return WrittenPart(name=part.name, text=REDACTED)
        return WrittenPart(name=part.name, filename=part.filename, **_opaque(part.content))


def written_request(request: Request, secrets: Secrets) -> WrittenRequest:
    writer = _RequestWriter(secrets)
    body = writer.body(request)
    url = secrets.strip_url(request.url)
    stripped = _parameters(request.url) - _parameters(url)
    by_request = [f"?{name}" for name in sorted(stripped) if not may_be_credential(name)]
    ignore = (*by_request, *writer.redacted)
    return WrittenRequest(method=request.method, url=url, ignore=ignore, **body)


def written_response(request: Request, response: Response, secrets: Secrets) -> WrittenResponse:
    text = None if request.is_grpc else _as_text(response.body)
    if text is None:
        body: dict[str, Any] = {"base64": base64.b64encode(response.body).decode() or None}
    else:
        body = _json_or_text(secrets.redact_text(text))
    headers = _needed_headers(request, response, secrets)
    return WrittenResponse(status=response.status, headers=headers, **body)


def client_of(request: Request) -> str | None:
    """Such as `OpenAI 3.7.1`: a name and a version, and no more of the header."""
    found = re.match(r"([\w.-]+)/(?:[A-Za-z]+ )?v?(\d[\w.]*)", request.header("user-agent"))
    return found and f"{found[1]} {found[2]}"


def _parameters(url: str) -> set[str]:
    return {name for name, _ in parse_qsl(url.partition("?")[2], keep_blank_values=True)}


def _strict_json(tree: Any) -> bytes:
    """Raises `ValueError` for what Python reads but a fixture file cannot hold, such as NaN."""
    encoded = _ENCODER.encode(tree)
    return msgspec.json.format(encoded, indent=-1)


def _as_text(content: bytes) -> str | None:
    try:
        return None if re.search(rb"[\0-\x08]", content) else content.decode()
    except UnicodeDecodeError:
        return None


def _opaque(content: bytes, *, as_text: bool = True) -> dict[str, Any]:
    if len(content) > LARGE:
        return {"sha256": Content.of(content).sha256}
    text = _as_text(content) if as_text else None
    return {"base64": base64.b64encode(content).decode()} if text is None else {"text": text}


def _json_or_text(text: str) -> dict[str, Any]:
    """JSON, which reads well in a review, wherever that gives back the very same bytes."""
    body, newline = text.encode(), text.endswith("\n")
    with contextlib.suppress(msgspec.DecodeError, RecursionError):
        for indent in (None, 0, 2, 4):
            if laid_out(body, indent, newline) == body:
                json = Raw(laid_out(body, None, newline=False))
                return {"json": json, "indent": indent, "newline": newline}
    return {"text": text or None}


def _needed_headers(request: Request, response: Response, secrets: Secrets) -> dict[str, str | int]:
    needed: dict[str, str | int] = {}
    for name, value in response.headers:
        if _NEEDED_HEADER.fullmatch(name) or (name, request.method) == ("content-length", "HEAD"):
            kept = secrets.redact_text(value)
            needed[name] = f"{needed[name]}, {kept}" if name in needed else kept
        elif name in ("retry-after", "retry-after-ms", "x-ms-retry-after-ms"):
            # Azure's poller takes `Retry-After: 0` to mean its default wait.
            needed["retry-after-ms"] = "1"
            if name == "retry-after" and response.status >= 400:
                needed[name] = "0"
    return needed
