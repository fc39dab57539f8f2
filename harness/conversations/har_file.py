"""HAR 1.2 files, as browsers and proxies save them. Recorded responses are not used."""

import re
from collections.abc import Collection
from datetime import datetime
from urllib.parse import urlencode

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from harness.conversations.model import (
    HEADER_NAME,
    Conversation,
    OwnOrigin,
    Request,
    Template,
    route_of,
)
from harness.errors import ConfigError

_URL = re.compile(r"(?is)(?P<origin>(?P<scheme>https?|wss?)://(?:[^/?#]*@)?(?P<host>[^/?#]*)).*")
# They speak of the browser's cache, and two answers of 304 would leave nothing to compare.
_ABOUT_THE_CACHE = ("if-none-match", "if-modified-since")


class _Pair(Struct, omit_defaults=True):
    name: str
    value: str = ""


class _PostData(Struct, rename="camel", omit_defaults=True):
    mime_type: str = ""
    text: str | None = None
    params: list[_Pair] = []
    encoding: str = ""


class _Request(Struct, rename="camel", omit_defaults=True):
    method: str
    url: str
    headers: list[_Pair] = []
    post_data: _PostData | None = None
    body_size: int | None = None


class _Entry(Struct, omit_defaults=True):
    request: _Request
    started: str | None = field(name="startedDateTime", default=None)
    number: int = field(name="_number", default=0)
    """Written by `shrink`, so that the outputs keep their names."""


class _Log(Struct):
    entries: list[_Entry]


class _File(Struct):
    log: _Log


def parse_har(text: str, file: str) -> Conversation:
    entries, left_out = _entries(text, file)
    requests = []
    for index, entry in entries.items():
        try:
            requests.append(_request(entry))
        except ValueError as error:
            raise ConfigError(f"{file}: log.entries[{index}]: {error}") from None
    if len({request.name for request in requests}) < len(requests):
        raise ConfigError(f"{file}: two entries have one number. Remove each `_number`.")
    return Conversation(tuple(requests), left_out)


def har_with_only(text: str, file: str, kept: Collection[int]) -> str:
    entries = _entries(text, file)[0].values()
    chosen = [entry for index, entry in enumerate(entries) if index in kept]
    return msgspec.json.encode(_File(_Log(chosen))).decode() + "\n"


def _entries(text: str, file: str) -> tuple[dict[int, _Entry], int]:
    """Those for the first host, numbered, by their index in the file; and how many are not."""
    try:
        listed = list(enumerate(msgspec.json.decode(text, type=_File).log.entries))
        # The format lets a file list them in any order.
        if all(entry.started for _, entry in listed):
            listed.sort(key=lambda each: datetime.fromisoformat(each[1].started or "").timestamp())
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{file}: not a HAR file ({error}). Save it again.") from None
    first = next(filter(None, (_host(entry) for _, entry in listed)), None)
    if first is None:
        raise ConfigError(f"{file}: there is no HTTP request in it. Record it again.")
    own = [(index, entry) for index, entry in listed if _host(entry) == first]
    numbered = {i: replace(e, number=e.number or n) for n, (i, e) in enumerate(own, 1)}
    return numbered, len(listed) - len(own)


def _host(entry: _Entry) -> str | None:
    """`None` for an address such as `data:…`."""
    found = _URL.fullmatch(entry.request.url)
    return found and re.sub(":(80|443)$", "", found["host"].lower())


def _request(entry: _Entry) -> Request:
    recorded = entry.request
    url = _URL.fullmatch(recorded.url)
    assert url is not None
    names = {header.name.lower() for header in recorded.headers}
    if url["scheme"].lower().startswith("ws") or "sec-websocket-key" in names:
        raise ValueError("WebSocket is not supported. Remove this entry.")
    if not HEADER_NAME.fullmatch(recorded.method) or recorded.method.upper() == "CONNECT":
        raise ValueError(f"the method `{recorded.method}` is not supported. Remove this entry.")
    # HTTP/2 lists the parts of the request line as headers, such as `:path`.
    sent = [each for each in recorded.headers if not each.name.startswith(":")]
    if "content-type" not in names and recorded.post_data and recorded.post_data.mime_type:
        sent.append(_Pair("Content-Type", recorded.post_data.mime_type))
    method = recorded.method.upper()
    return Request(
        name=str(entry.number),
        method=method,
        route=route_of(method, recorded.url),
        target=(recorded.url,),
        headers=tuple(
            _header(each, url["origin"])
            for each in sent
            if method not in ("GET", "HEAD") or each.name.lower() not in _ABOUT_THE_CACHE
        ),
        body=(_body(recorded),),
    )


def _header(header: _Pair, origin: str) -> tuple[str, Template]:
    if not HEADER_NAME.fullmatch(header.name):
        raise ValueError(f"`{header.name}` is not the name of a header. Remove it.")
    if header.name.lower() in ("origin", "referer") and f"{header.value}/".startswith(f"{origin}/"):
        return header.name, (OwnOrigin(), header.value.removeprefix(origin))
    return header.name, (header.value,)


def _body(recorded: _Request) -> str:
    data = recorded.post_data or _PostData()
    if data.encoding:
        raise ValueError(f"a body in {data.encoding} is not supported. Use a .http file.")
    if data.text:
        return data.text
    if data.params and data.mime_type.lower().startswith("application/x-www-form-urlencoded"):
        return urlencode([(each.name, each.value) for each in data.params])
    if data.params or (recorded.body_size or 0) > 0:
        raise ValueError(
            "the request had a body that was not saved. Write it in a .http file, with `< file`."
        )
    return ""
