"""Requests and responses as the proxy sees them, whichever HTTP version carried them."""

import email.parser
import email.policy
import json
import re
import zlib
from dataclasses import dataclass, field
from decimal import Decimal
from email.message import Message
from typing import Any
from urllib.parse import SplitResult, parse_qsl, urlsplit

BODY_LIMIT = 256 * 2**20
DEFAULT_PORTS = {"http": 80, "https": 443}
FRAMING_HEADERS = ("connection", "content-length", "transfer-encoding")
GZIP_MAGIC = b"\x1f\x8b"
Pairs = list[tuple[str, str]]


class UnservableError(Exception):
    """A request that cannot be answered. The text says why, and becomes a miss."""


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    headers: Pairs = field(default_factory=list)
    """Names are in lower case."""
    body: bytes = b""
    """As it was sent, so perhaps compressed or framed for gRPC."""

    @property
    def parts(self) -> SplitResult:
        return urlsplit(self.url)

    @property
    def is_grpc(self) -> bool:
        return re.match(r"application/grpc(\+|$)", self.header("content-type")) is not None

    def header(self, name: str) -> str:
        return dict(self.headers).get(name, "")

    def content(self) -> bytes:
        if self.is_grpc:
            return grpc_message(self.body)
        return decompressed(self.body, self.header("content-encoding"))


@dataclass(frozen=True)
class Response:
    status: int
    headers: Pairs
    body: bytes
    """As the server sent it. For gRPC, the message without its frame."""


@dataclass(frozen=True)
class FormPart:
    name: str
    filename: str | None
    content: bytes


def encoded(headers: Pairs) -> list[tuple[bytes, bytes]]:
    return [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers]


def require_small(size: int) -> None:
    if size > BODY_LIMIT:
        raise UnservableError(f"a body is larger than the limit of {BODY_LIMIT >> 20} MiB")


def is_compressed(body: bytes) -> bool:
    """Whether it starts as gzip or zlib data does."""
    return body.startswith((GZIP_MAGIC, b"x\x01", b"x^", b"x\x9c", b"x\xda"))


def decompressed(body: bytes, encoding: str) -> bytes:
    if not body or encoding.lower() not in ("gzip", "deflate"):
        return body
    content, rest = bytearray(), body
    while True:
        member = zlib.decompressobj(zlib.MAX_WBITS | 32)
        try:
            content += member.decompress(rest, BODY_LIMIT + 1 - len(content))
        except zlib.error as error:
            raise UnservableError(f"a body is not valid {encoding} ({error})") from None
        require_small(len(content))
        # Logs are often several gzip members, one after another.
        if not (rest := member.unused_data).startswith(GZIP_MAGIC):
            return bytes(content)


def grpc_message(body: bytes) -> bytes:
    if len(body) != 5 + int.from_bytes(body[1:5]):
        raise UnservableError("only unary gRPC calls can be frozen, and this one is a stream")
    return decompressed(body[5:], "gzip" if body[0] else "")


def grpc_frame(message: bytes) -> bytes:
    return b"\0" + len(message).to_bytes(4) + message


def decode_json(content: bytes) -> Any:
    """Numbers keep every digit. Raises `ValueError` for anything that is not JSON."""
    try:
        return json.loads(content, parse_float=Decimal, parse_constant=Decimal)
    except (RecursionError, ArithmeticError) as error:
        raise ValueError(str(error)) from None


def parse_form(content: bytes) -> dict[str, str | list[str]]:
    fields: dict[str, list[str]] = {}
    for name, value in parse_qsl(content.decode(), True, strict_parsing=True, errors="strict"):
        fields.setdefault(name, []).append(value)
    return lone_values_unwrapped(fields)


def lone_values_unwrapped(named: dict[str, list[Any]]) -> dict[str, Any]:
    """A name that occurs once gets its value, and one that repeats keeps its list."""
    return {name: values[0] if len(values) == 1 else values for name, values in named.items()}


def parse_multipart(content: bytes, content_type: str) -> list[FormPart]:
    # The email package would take seconds over a large upload, so it reads only the headers.
    kind = _mime_headers(f"content-type: {content_type}".encode("latin-1"))
    boundary = kind.get_boundary()
    if kind.get_content_maintype() != "multipart" or not boundary:
        raise ValueError("not multipart")
    _, *pieces, end = (b"\r\n" + content).split(b"\r\n--" + boundary.encode())
    if not end.startswith(b"--"):
        raise ValueError("no closing boundary")
    return [_part(piece) for piece in pieces]


def _part(piece: bytes) -> FormPart:
    head, content = piece.split(b"\r\n\r\n", 1)
    headers = _mime_headers(head.strip())
    name = headers.get_param("name", "", header="content-disposition")
    return FormPart(str(name), headers.get_filename(), content)


def _mime_headers(head: bytes) -> Message:
    return email.parser.BytesHeaderParser(policy=email.policy.HTTP).parsebytes(head)
