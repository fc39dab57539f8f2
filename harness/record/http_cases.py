"""Captured requests as `.http` cases that can be run again, and that hold no credentials."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec import Struct

from harness.cloud import SHORTEST_SECRET, Secrets
from harness.config import READING_METHODS
from harness.conversations import parse_conversation
from harness.errors import ConfigError
from harness.record.naming import content_id
from harness.sides import CapturedExchange

_FRESH_VALUE = re.compile(r"(?=.*\d)[\w.~+/=-]{8,}|[\w.~+/=-]{20,}", re.ASCII)
_PLAIN_BODY = re.compile(r"[\[{\w\"](?:[^\r\n]*\S)?")
_FORM_PART = re.compile(r'(?is)form-data; *name="([^"]*)"\r\n(?:[^\r\n]+\r\n)*\r\n(.*?)\r\n--')
_VARIABLE = re.compile(r"\{\{\$processEnv (\w+)\}\}")


class HttpCase(Struct, frozen=True):
    text: str
    bodies: dict[str, bytes]
    """The files that it sends, by their paths from its folder."""
    variables: set[str]


class _UnwritableError(Exception):
    """A request that no `.http` file can hold."""


class Transcript:
    """`reset` is the service's request of that name, after which a new case can start."""

    def __init__(self, exchanges: list[CapturedExchange], reset: str | None) -> None:
        self.cases: list[HttpCase] = []
        self.skipped: list[str] = []
        credentials = _Credentials()
        for conversation in _conversations(exchanges, reset):
            writer = _CaseWriter(credentials)
            for exchange in conversation:
                try:
                    writer.add(exchange)
                except _UnwritableError as error:
                    self.skipped.append(f"{error} cannot be stored")
            if writer.requests:
                self.cases.append(writer.case())


def _conversations(
    exchanges: list[CapturedExchange], reset: str | None
) -> Iterator[list[CapturedExchange]]:
    """A case meets a fresh server, so all that follows a change of its state stays together."""
    together: list[CapturedExchange] = []
    for exchange in exchanges:
        if reset and [exchange.method, exchange.target] == reset.split():
            yield together
            together = []
        elif together or exchange.method not in READING_METHODS or _cookies_set(exchange):
            together.append(exchange)
        else:
            yield [exchange]
    yield together


def _cookies_set(exchange: CapturedExchange) -> set[str]:
    values = (value for name, value in exchange.answer_headers if name == "set-cookie")
    return {value.partition("=")[0].strip() for value in values}


class _Credentials(Secrets):
    """Gives each secret an environment variable, named after where it was first met."""

    def __init__(self) -> None:
        super().__init__()
        self.names: dict[str, str] = {}
        self.met: dict[str, str] = {}
        """The secrets of the request at hand, each with where it was met."""

    def add(self, secret: str, origin: str) -> None:
        if secret:
            for spelt in (secret, json.dumps(secret)[1:-1]):
                self.met.setdefault(spelt, origin)

    def variable(self, secret: str) -> str:
        if secret not in self.names:
            where = re.sub(r".*`(.*)`.*", r"\1", self.met[secret])
            name = stem = "HARNESS_" + re.sub(r"[^A-Z0-9]+", "_", where.upper())
            number = 1
            while name in self.names.values():
                number += 1
                name = f"{stem}_{number}"
            self.names[secret] = name
        return f"{{{{$processEnv {self.names[secret]}}}}}"

    def look_through(self, exchange: CapturedExchange, cookies: list[str]) -> None:
        self.met = {secret: "" for secret in self.names if len(secret) >= SHORTEST_SECRET}
        for name, value in exchange.headers:
            if not self.claims_header(name, value):
                self.strip_url(value)
        for name, _, value in (cookie.partition("=") for cookie in cookies):
            self.add(value, f"the `cookie {name}`")
        self.strip_url(exchange.target)
        body = exchange.body.decode(errors="replace")
        self.redact_text(body)
        for name, value in _FORM_PART.findall(body):
            self.claims_field(name, value)


class _CaseWriter:
    def __init__(self, credentials: _Credentials) -> None:
        self.requests: list[str] = []
        self._credentials = credentials
        self._bodies: dict[str, bytes] = {}
        self._cookies: set[str] = set()
        """The names of those that the server has set, which a run sends by itself."""
        self._links: dict[str, str] = {}
        """For each value that the server made up, the variable that finds it in a response."""
        self._sent: set[str] = set()

    def case(self) -> HttpCase:
        text = "\n###\n".join(self.requests)
        everything = text + b"".join(self._bodies.values()).decode(errors="replace")
        return HttpCase(text, self._bodies, set(_VARIABLE.findall(everything)))

    def add(self, exchange: CapturedExchange) -> None:
        name = f"request{len(self.requests) + 1}"
        headers = [(key, value) for key, value in exchange.headers if key != "cookie"]
        sent = [c.strip() for key, v in exchange.headers if key == "cookie" for c in v.split(";")]
        own = [cookie for cookie in sent if cookie.partition("=")[0] not in self._cookies]
        headers += [("cookie", "; ".join(own))] if own else []
        self._credentials.look_through(exchange, own)
        lines = [f"# @name {name}"]
        if self._cookies and not sent and not _cookies_set(exchange):
            lines.append("# @no-cookie-jar")
        lines.append(f"{exchange.method} {self._template(exchange.target)}")
        lines += [f"{key.title()}: {self._template(value)}" for key, value in headers]
        body, files = self._body(exchange)
        text = "\n".join([*lines, *body, ""])
        try:
            whole = "\n###\n".join([*self._names_so_far(), text])
            parse_conversation(whole, "captured.http", lambda path: files[path].decode())
        except ConfigError:
            raise _UnwritableError("a request that .http has no words for") from None
        self.requests.append(text)
        self._bodies |= files
        self._remember(name, exchange)

    def _names_so_far(self) -> list[str]:
        """Stand-ins for the requests that the next one may refer to."""
        names = {link.strip("{").partition(".")[0] for link in self._links.values()}
        return [f"# @name {name}\nGET /\n" for name in names]

    def _remember(self, name: str, exchange: CapturedExchange) -> None:
        self._cookies |= _cookies_set(exchange)
        said = f"{exchange.target} {exchange.headers} {exchange.body.decode(errors='replace')}"
        self._sent.update(re.findall(r"[\w.~+-]+", said))
        with suppress(ValueError, RecursionError):
            for path, value in _texts(json.loads(exchange.answer), "$"):
                is_new = not self._sent.issuperset(re.findall(r"[\w.~+-]+", value))
                if is_new and _FRESH_VALUE.fullmatch(value):
                    self._links.setdefault(value, f"{{{{{name}.response.body.{path}}}}}")

    def _body(self, exchange: CapturedExchange) -> tuple[list[str], dict[str, bytes]]:
        """Its lines, and the file that holds it where `.http` would not keep every byte."""
        content, headers = exchange.body, dict(exchange.headers)
        if not content:
            return [], {}
        if "content-encoding" in headers:
            raise _UnwritableError("a packed body, in which no credential can be found,")
        text = content.decode(errors="replace")
        is_text = text.encode() == content and not re.search("\\{\\{|[\r\ufeff]", text)
        if not is_text and any(secret in text for secret in self._credentials.met):
            raise _UnwritableError("a multipart or binary body with a credential")
        template = self._template(text) if is_text else text
        is_reshaped = re.search("ndjson|multipart", headers.get("content-type", ""))
        if is_text and _PLAIN_BODY.fullmatch(text) and not is_reshaped:
            return ["", template], {}
        content = content if template == text else template.encode()
        path = f"bodies/{content_id(content)}"
        return ["", f"{'<' if template == text else '<@'} {path}"], {path: content}

    def _template(self, text: str) -> str:
        """With a variable for each secret, and for each value that came from an earlier answer."""
        if "{{" in text:
            raise _UnwritableError("a `{{` in a path or header")
        values = [value for value in (*self._links, *self._credentials.met) if value in text]
        if not values:
            return text
        # A short secret is replaced only where it is a whole value.
        patterns = (
            re.escape(value)
            if len(value) >= SHORTEST_SECRET
            else rf"(?<![^=\"'>: ]){re.escape(value)}(?![^&\"'<;\s])(?!\"\s*:)"
            for value in sorted(values, key=len, reverse=True)
        )
        return re.sub(
            "|".join(patterns),
            lambda found: self._links.get(found[0]) or self._credentials.variable(found[0]),
            text,
        )


def _texts(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _texts(item, f"{path}[{index}]")
    elif isinstance(value, dict):
        for key in filter(str.isidentifier, value):
            yield from _texts(value[key], f"{path}.{key}")
