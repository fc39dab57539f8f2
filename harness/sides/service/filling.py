"""Turning a request as it was written into the bytes that one side is sent."""

import base64
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, urljoin

from harness.conversations import (
    ORIGIN,
    Attachment,
    FromEnvironment,
    FromResponse,
    OwnOrigin,
    Part,
    PercentEncoded,
    Request,
    Template,
)
from harness.sides.service.client import CONNECTION_HEADERS, Outgoing, Response
from harness.sides.service.cookies import CookieJar
from harness.sides.service.errors import UnfilledError
from harness.sides.service.spellings import in_url
from harness.sides.service.stand_ins import StandIns
from harness.values import Repeated, Unreadable, dump, parse_json

USUAL_HEADERS = {b"Accept": b"*/*", b"User-Agent": b"harness", b"Accept-Encoding": b"gzip, deflate"}
_PLAIN_BASIC = re.compile(rb"(?is)basic\s+([^\s:]*)(?::|\s+)(.*)")
_CONTROL = re.compile(rb"[\0\n-\r]")


class Filler:
    """What one side has answered so far in one conversation, and the requests that follow."""

    def __init__(self, origin: str, files: Mapping[str, Path], hidden: list[StandIns]) -> None:
        """`hidden` is told of each secret that is sent in another spelling."""
        self._origin = origin
        self._files = files
        self._hidden = hidden
        self._responses: dict[str, Response] = {}
        self._cookies = CookieJar()

    def remember(self, request: Request, response: Response) -> None:
        self._responses[request.name] = response
        if request.uses_cookies:
            self._cookies.take_from(response)

    def outgoing(self, request: Request) -> Outgoing:
        """Raises `UnfilledError`."""
        target, body = self._target(request.target), self._filled(request.body)
        headers = [
            (name.encode(), self._header(name, value))
            for name, value in request.headers
            if name.lower() not in CONNECTION_HEADERS
        ]
        given = {name.lower(): value for name, value in headers}
        headers += [each for each in USUAL_HEADERS.items() if each[0].lower() not in given]
        if request.uses_cookies:
            written = b"; ".join(value for name, value in headers if name.lower() == b"cookie")
            headers = [(name, value) for name, value in headers if name.lower() != b"cookie"]
            if cookies := self._cookies.header(target, written):
                headers.append((b"Cookie", cookies))
        is_form = b"x-www-form-urlencoded" in given.get(b"content-type", b"").lower()
        if is_form and not any(isinstance(part, Attachment) for part in request.body):
            body = in_url(body)
        return Outgoing(request.method, target, tuple(headers), body)

    def _target(self, template: Template) -> bytes:
        pieces: list[bytes] = []
        for part in template:
            # In a secret or an id, `#` is a sign like another. Elsewhere it starts a fragment.
            is_url = isinstance(part, str) or (not pieces and isinstance(part, FromResponse))
            value = self._value(part)
            pieces.append(in_url(value.partition(b"#")[0] if is_url else value))
            if is_url and b"#" in value:
                break
        url = b"".join(pieces).decode()
        if template and isinstance(template[0], FromResponse):  # A link may be relative.
            base = self._origin + self._responses[template[0].request].target.decode()
            try:
                url = urljoin(base, url)
            except ValueError:
                raise UnfilledError(f"{template[0].written} is not a URL") from None
        path = ORIGIN.sub("", url, count=1)
        return (path if path.startswith("/") else f"/{path}").encode()

    def _header(self, name: str, template: Template) -> bytes:
        value = self._filled(template).strip()
        if _CONTROL.search(value):
            raise UnfilledError(f"the header {name} would hold a line break")
        if name.lower() == "authorization" and (plain := _PLAIN_BASIC.fullmatch(value)):
            credentials = b"%s:%s" % plain.groups()
            for stand_ins in self._hidden:
                stand_ins.add_basic(credentials)
            return b"Basic " + base64.b64encode(credentials)
        return value

    def _filled(self, template: Template) -> bytes:
        return b"".join(map(self._value, template))

    def _value(self, part: Part) -> bytes:
        match part:
            case str():
                return part.encode(errors="surrogatepass")
            case FromEnvironment():
                return os.fsencode(os.environ[part.name])
            case FromResponse():
                return _value_in(self._responses[part.request], part)
            case Attachment():
                return self._files[part.name].read_bytes()
            case OwnOrigin():
                return self._origin.encode()
            case PercentEncoded():
                return quote(self._filled(part.parts), safe="").encode()


def _value_in(response: Response, wanted: FromResponse) -> bytes:
    def unfilled(lack: str) -> UnfilledError:
        return UnfilledError(f"{wanted.written} has no value, as that response {lack}")

    if wanted.header is not None:
        if not (values := response.values(wanted.header)):
            raise unfilled("has no such header")
        return b", ".join(values)
    if wanted.steps is None:
        return response.body
    try:
        value = parse_json(response.body.decode("utf-8-sig"))
    except (Unreadable, UnicodeDecodeError):
        raise unfilled("is not JSON") from None
    for step in wanted.steps:
        value = _member(value, step)
    if value is None:
        raise unfilled("has nothing there")
    return (value if isinstance(value, str) else dump(value)).encode(errors="surrogatepass")


def _member(value: Any, step: str | int) -> Any:
    if isinstance(value, list) and isinstance(step, int):
        return value[step] if step < len(value) else None
    found = value.get(step) if isinstance(value, dict) else None
    return found.values[-1] if isinstance(found, Repeated) else found
