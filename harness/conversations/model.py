"""A conversation as it was written, with gaps for what is known only while it is held."""

import re
from collections.abc import Iterator

from msgspec import Struct

ORIGIN = re.compile(r"(?:[A-Za-z][\w+.-]*://)?[^/?#]*")
"""What comes before the path in a request's target."""
HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


class FromEnvironment(Struct, frozen=True):
    """`{{$processEnv NAME}}`."""

    name: str


class FromResponse(Struct, frozen=True):
    """A header of an earlier response, or its body, or a value in that."""

    written: str
    request: str
    header: str | None = None
    steps: tuple[str | int, ...] | None = None
    """The keys and indices that lead to a value in a JSON body."""


class Attachment(Struct, frozen=True):
    """`< name`: a file's bytes, as they are."""

    name: str
    line: int


class OwnOrigin(Struct, frozen=True):
    """The origin of the side under test, where a recording has that of the recorded server."""


class PercentEncoded(Struct, frozen=True):
    """`{{%name}}`."""

    parts: "Template"


Part = str | FromEnvironment | FromResponse | Attachment | OwnOrigin | PercentEncoded
Template = tuple[Part, ...]


class Request(Struct, frozen=True, kw_only=True):
    name: str
    """Its `@name`, or else its number from 1."""
    method: str
    route: str
    """Its method and path as they were written, by which reports know it."""
    target: Template
    headers: tuple[tuple[str, Template], ...] = ()
    body: Template = ()
    uses_cookies: bool = True


class Conversation(Struct, frozen=True):
    requests: tuple[Request, ...]
    left_out: int = 0
    """How many entries of a HAR file were for other hosts."""

    def parts(self) -> Iterator[Part]:
        """Every part of every request."""
        for request in self.requests:
            for template in (request.target, request.body, *(v for _, v in request.headers)):
                yield from _flattened(template)


def _flattened(template: Template) -> Iterator[Part]:
    for part in template:
        yield from _flattened(part.parts) if isinstance(part, PercentEncoded) else (part,)


def route_of(method: str, target: str) -> str:
    """Without the host and the query."""
    path = re.sub(r"^\w+://[^/]*|[?#].*", "", target)
    return f"{method} {path or '/'}"
