"""`.http` files, as VS Code's REST Client and the JetBrains HTTP Client write them."""

import re
from collections.abc import Callable, Collection, Iterator
from itertools import pairwise, takewhile

from harness.conversations.http_blocks import DEFINITION, Block, Line, blocks_of
from harness.conversations.model import (
    HEADER_NAME,
    Attachment,
    Conversation,
    Part,
    Request,
    Template,
    route_of,
)
from harness.conversations.variables import Variables
from harness.errors import ConfigError

_METHODS = (
    "GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|TRACE|QUERY"
    "|PROPFIND|PROPPATCH|MKCOL|COPY|MOVE|LOCK|UNLOCK|REPORT|SEARCH|PURGE"
)
# A path, a variable, a URL, or a host that has a dot or a port.
_TARGET = r"(?:/|\{\{|https?://|localhost\b|[\w-]+[.:][\w{])"
_REQUEST_LINE = re.compile(rf"(?i)(?:({_METHODS})\s+)?({_TARGET}.*?)(?:\s+HTTP/[\d.]+.*)?")
_ANOTHER_REQUEST = re.compile(rf"\s*(?:{_METHODS})\s+{_TARGET}")
_MORE_TARGET = re.compile(r"\s*[?&]|\s+/")
_NAME = re.compile(r"\w[\w .-]{0,99}")
_FILE = re.compile(r"<(@\w*)?\s+(.+?)\s*")
_SIGNED = re.compile(r"(?i)(?:digest|aws|cognito)\s+[^\s=]+\s+[^\s=]")


def parse_http(text: str, file: str, read: Callable[[str], str]) -> Conversation:
    blocks = list(blocks_of(text, file))
    # A variable may be used above its first definition. A later one holds from there on.
    variables = Variables(dict(reversed([each for b in blocks for each in _definitions(b)])))
    requests: dict[str, Request] = {}
    for block in blocks:
        for name, value in _definitions(block):
            variables.define(name, value)
        if block.request:
            request = _RequestReader(variables, read).request(block, len(requests) + 1)
            # Outputs become files, whose names some disks do not tell apart by letter case.
            if requests.setdefault(request.name.lower(), request) is not request:
                line = block.name or block.request[0]
                raise line.error(f"two requests have the name `{request.name}`. Rename one.")
            variables.earlier_requests.add(request.name)
    if not requests:
        raise ConfigError(f"{file}: there is no request in it. Write one, such as `GET /`.")
    return Conversation(tuple(requests.values()))


def http_with_only(text: str, file: str, kept: Collection[int]) -> str:
    written, index, count = [], -1, 0
    for block in blocks_of(text, file):
        index += bool(block.request)
        if block.request and index in kept:
            moves = block.name is None and count != index
            own = "\n".join(line.text for line in block.lines).strip()
            written.append(f"# @name {index + 1}\n{own}" if moves else own)
            count += 1
        elif block.definitions:
            written.append("\n".join(line.text for line in block.definitions))
    return "\n\n###\n".join(written) + "\n"


def _definitions(block: Block) -> Iterator[tuple[str, str]]:
    for found in filter(None, (DEFINITION.fullmatch(line.text) for line in block.definitions)):
        yield found[1], found[2]


class _RequestReader:
    def __init__(self, variables: Variables, read: Callable[[str], str]) -> None:
        self._variables = variables
        self._read = read

    def request(self, block: Block, number: int) -> Request:
        first, *rest = block.request
        more = list(takewhile(lambda line: _MORE_TARGET.match(line.text), rest))
        head = list(takewhile(lambda line: line.text.strip(), rest[len(more) :]))
        method, target = _request_line(first, more)
        headers = list(map(_header, head))
        kinds = (value.lower() for name, value in headers if name.lower() == "content-type")
        return Request(
            name=_name(block.name) if block.name else str(number),
            method=method,
            route=route_of(method, target),
            target=self._template(first, target),
            headers=tuple(
                (name, self._template(line, value))
                for line, (name, value) in zip(head, headers, strict=True)
            ),
            body=self._body(rest[len(more) + len(head) :], next(kinds, "")),
            uses_cookies=block.uses_cookies,
        )

    def _body(self, lines: list[Line], content_type: str) -> Template:
        """`lines` starts with the blank ones that end the headers."""
        if not content_type.startswith(("multipart/", "message/", "application/http")):
            _refuse_another_request(lines)
        lines = lines[len(list(takewhile(lambda line: not line.text.strip(), lines))) :]
        line_end = "\r\n" if content_type.startswith("multipart/") else "\n"
        if content_type.startswith("application/x-www-form-urlencoded"):
            lines, line_end = list(map(_form_line, lines)), ""
        parts = [part for line in lines for part in (*self._body_line(line), line_end)]
        return tuple(parts if "ndjson" in content_type else parts[:-1])

    def _body_line(self, line: Line) -> tuple[Part, ...]:
        found = _FILE.fullmatch(line.text)
        if found is None:
            return self._template(line, line.text)
        fills, name = found.groups()
        if fills not in (None, "@", "@utf8"):
            raise line.error(f"`<{fills}` is not supported. Save the file as UTF-8, and use `<@`.")
        if not fills:
            return (Attachment(name, line.number),)
        try:
            return self._template(line, self._read(name))
        except FileNotFoundError as error:
            raise line.error(str(error)) from None

    def _template(self, line: Line, text: str) -> Template:
        try:
            return self._variables.template(text)
        except ValueError as error:
            raise line.error(str(error)) from None
        except RecursionError:
            raise line.error("its variables nest too deep. Write their value.") from None


def _request_line(first: Line, more: list[Line]) -> tuple[str, str]:
    found = _REQUEST_LINE.fullmatch("".join(line.text.strip() for line in (first, *more)))
    if found is None:
        raise first.error(
            "this is not an HTTP request line. Write one such as `GET /orders`; curl commands, "
            "GraphQL, gRPC, WebSocket, `import` and `run` are not supported."
        )
    return (found[1] or "GET").upper(), found[2]


def _name(line: Line) -> str:
    if not _NAME.fullmatch(line.text):
        raise line.error("use 1 to 100 letters, digits, spaces, `_`, `-` and `.` in a `@name`.")
    return line.text


def _header(line: Line) -> tuple[str, str]:
    name, colon, value = map(str.strip, line.text.partition(":"))
    if not (colon and HEADER_NAME.fullmatch(name)):
        raise line.error(
            "this is not a header such as `Accept: text/html`. Put a blank line before a body, "
            "and a line `###` before another request."
        )
    if name.lower() == "authorization" and _SIGNED.match(value):
        raise line.error("requests are not signed. Use Basic, or a token.")
    if (name.lower(), value.lower()) == ("x-request-type", "graphql"):
        raise line.error('GraphQL is not wrapped for you. Send it as JSON: {"query": "…"}.')
    return name, value


def _refuse_another_request(body: list[Line]) -> None:
    """As part of a body it would never be sent, and both sides would agree without it."""
    for before, line in pairwise(body):
        if _ANOTHER_REQUEST.match(line.text) and not before.text.strip():
            raise line.error(
                "this looks like another request. Put a line `###` above it; "
                "if it is part of the body, move that to a `< file`."
            )


def _form_line(line: Line) -> Line:
    """A form may be spread over lines, with spaces around its signs."""
    return line._replace(text=re.sub(r" *([&=]) *", r"\1", line.text.strip()))
