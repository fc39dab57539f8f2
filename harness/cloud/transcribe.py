"""Writing down a live request and its response, with nothing secret and nothing bulky."""

import base64
import contextlib
import re
from collections.abc import Container, Iterable
from typing import Any
from urllib.parse import parse_qsl

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from harness.cloud.bodies import as_text, redact_body
from harness.cloud.credentials import Secrets, is_url, may_be_credential
from harness.cloud.facts import DIGEST_KEY, HEADER_MARK, Content, Ignored, Slot, spelt
from harness.cloud.fields import REDACTED
from harness.cloud.format import WrittenPart, WrittenRequest, WrittenResponse, laid_out
from harness.cloud.messages import (
    FormPart,
    Request,
    Response,
    decode_json,
    is_compressed,
    parse_form,
    parse_multipart,
)
from harness.cloud.request_headers import selecting_headers
from harness.cloud.response_headers import kept_headers, without_checksums

LARGE = 4096
# curl and urllib call every body a form unless they are told otherwise.
_FORM = re.compile(rb"[\w.%\[\]-]{1,200}=[!-~]*")
_ENCODER = msgspec.json.Encoder(decimal_format="number")


def body_as_json(request: Request, secrets: Secrets) -> str:
    """The body as a fixture would hold it, and so without its secrets."""
    return _ENCODER.encode(_RequestWriter(secrets).body(request)).decode()


class _RequestWriter:
    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self.redacted: list[str] = []

    def body(self, request: Request) -> dict[str, Any]:
        content, kind = request.content(), request.header("content-type")
        if request.is_grpc:
            return self._opaque(content, binary=True)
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
        return self._opaque(content)

    def _opaque(self, content: bytes, *, binary: bool = False) -> dict[str, Any]:
        """It must match byte for byte, so if it holds a secret only its digest can be kept."""
        if len(content) > LARGE or redact_body(content, self._secrets) != content:
            return {"sha256": Content.of(content).sha256}
        text = None if binary else as_text(content)
        return {"base64": base64.b64encode(content).decode()} if text is None else {"text": text}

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

    def _part(self, part: FormPart) -> WrittenPart:
        text = as_text(part.content) if len(part.content) <= LARGE else None
        if part.filename is None and self._secrets.claims_field(part.name, text):
            self.redacted.append(spelt((part.name,)))
            return WrittenPart(name=part.name, text=REDACTED)
        return WrittenPart(name=part.name, filename=part.filename, **self._opaque(part.content))


def written_request(
    request: Request,
    secrets: Secrets,
    named: frozenset[str] = frozenset(),
    ignore: Iterable[str] = (),
) -> WrittenRequest:
    """`named` and `ignore` are headers that count and places that do not, beyond the usual."""
    writer = _RequestWriter(secrets)
    body = writer.body(request)
    url = secrets.strip_url(request.url)
    stripped = _parameters(request.url) - _parameters(url)
    by_request = [f"?{name}" for name in sorted(stripped) if not may_be_credential(name)]
    ignore = (*by_request, *writer.redacted, *ignore)
    written = WrittenRequest(method=request.method, url=url, ignore=ignore, **body)
    return with_headers(written, request, secrets, named)


def with_headers(
    written: WrittenRequest, request: Request, secrets: Secrets, named: frozenset[str]
) -> WrittenRequest:
    """Narrowed to the selecting headers of this request, and to those that are `named`."""
    ignored = Ignored.parse(written.ignored)
    headers: dict[str, str | int | None] = {}
    for name, value in (dict.fromkeys(sorted(named)) | selecting_headers(request, named)).items():
        if ignored.covers_header(name):
            continue
        if not secrets.claims_header(name, value or ""):
            headers[name] = value
        elif name in selecting_headers(request):
            written = replace(written, ignore=(*written.ignored, HEADER_MARK + name))
    return replace(written, headers=headers)


def written_response(
    request: Request, response: Response, secrets: Secrets, named: Container[str] = ()
) -> WrittenResponse:
    """`named` are the headers to keep beyond the usual."""
    headers = kept_headers(request, response, secrets, named)
    content = redact_body(response.body, secrets)
    if request.is_grpc:
        # It may look like text, but holds lengths. A secret that stays stops the recording.
        content = response.body
    if content != response.body:
        headers = without_checksums(headers)
    text = None if request.is_grpc or is_compressed(content) else as_text(content)
    body: dict[str, Any] = {"base64": base64.b64encode(content).decode() or None}
    if text is not None:
        body = _json_or_text(text)
    return WrittenResponse(status=response.status, headers={**headers}, **body)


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


def _json_or_text(text: str) -> dict[str, Any]:
    """JSON, which reads well in a review, wherever that gives back the very same bytes."""
    body, newline = text.encode(), text.endswith("\n")
    with contextlib.suppress(msgspec.DecodeError, RecursionError):
        for indent in (None, 0, 2, 4):
            if laid_out(body, indent, newline) == body:
                json = Raw(laid_out(body, None, newline=False))
                return {"json": json, "indent": indent, "newline": newline}
    return {"text": text or None}
