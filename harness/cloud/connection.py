"""One client connection: through CONNECT and TLS to HTTP/1.1 or HTTP/2."""

import http.client
import ssl
from collections.abc import Callable
from urllib.parse import urlsplit

import h2.exceptions
import h11

from harness.cloud import http2
from harness.cloud.authority import Authority
from harness.cloud.channel import Channel, TlsChannel
from harness.cloud.messages import (
    FRAMING_HEADERS,
    Request,
    Response,
    UnservableError,
    encoded,
    require_small,
)
from harness.cloud.session import Session, distrust, refusal

TLS_HANDSHAKE = b"\x16"


class Connection:
    """Reads one client's requests, and answers each from the session that is then current."""

    def __init__(self, authority: Authority, session: Callable[[], Session], host: str) -> None:
        self._authority = authority
        self._session = session
        self._host = host
        self._scheme = "http"
        self._asked = False
        self._tunnelled = False

    def serve(self, channel: Channel) -> None:
        opened_in = self._session()
        try:
            self._speak(channel)
        except ssl.SSLError as error:
            how = (error.reason or "an error").lower().replace("_", " ")
            self._session().miss(distrust(self._host, how))
        except (h11.ProtocolError, h2.exceptions.ProtocolError, ValueError):
            # The library's own words would quote the client's bytes, and so perhaps a key.
            self._session().miss(f"what was sent to {self._host} is not a whole HTTP request")
        except UnservableError as error:
            self._session().miss(f"a request to {self._host}: {error}")
        except Exception as error:
            self._session().miss(f"the proxy failed on {self._host} with {type(error).__name__}")
        else:
            if not self._asked and (self._tunnelled or self._scheme == "https"):
                opened_in.hung_up(self._host)

    def _speak(self, channel: Channel) -> None:
        first = channel.receive()
        channel.unread(first)
        if first.startswith(TLS_HANDSHAKE):
            self._scheme = "https"
            secured = TlsChannel(channel, self._authority.context(self._named))
            if secured.handshake():
                self._speak(secured)
        elif first.startswith(b"PRI "):
            http2.serve(channel, self._begin)
        elif first:
            self._speak_http1(channel)

    def _named(self, name: str | None) -> str:
        self._host = name or self._host
        return self._host

    def _begin(self, method: str, target: str, headers: list[tuple[str, str]]) -> http2.Finish:
        """A request belongs to the execution in which it began, and to no later one."""
        self._asked = True
        began_in = self._session()
        if target.startswith("/"):
            target = f"{self._scheme}://{dict(headers).get('host', self._host)}{target}"
        parts = urlsplit(target)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError(target)
        self._host = parts.hostname

        def finish(body: bytes) -> Response:
            request = Request(method, target, headers, body)
            if self._session() is began_in:
                return began_in.answer(request)
            self._session().miss(f"a request to {self._host} outlasted the case that began it")
            return refusal(request.is_grpc)

        return finish

    def _speak_http1(self, channel: Channel) -> None:
        wire = h11.Connection(h11.SERVER, max_incomplete_event_size=2**20)
        while isinstance(head := _next_event(wire, channel), h11.Request):
            method, target = head.method.decode(), head.target.decode("latin-1")
            if method == "CONNECT":
                self._host, self._tunnelled = urlsplit(f"//{target}").hostname or target, True
                channel.send(b"HTTP/1.1 200 Connection established\r\n\r\n")
                channel.unread(wire.trailing_data[0])
                self._speak(channel)
                return
            headers = [(name.decode(), value.decode("latin-1")) for name, value in head.headers]
            finish = self._begin(method, target, headers)
            require_small(int(dict(headers).get("content-length", 0)))
            _send(wire, channel, finish(_read_body(wire, channel)), method)
            if wire.our_state is not h11.DONE or wire.their_state is not h11.DONE:
                return
            wire.start_next_cycle()


def _next_event(wire: h11.Connection, channel: Channel) -> object:
    while (event := wire.next_event()) is h11.NEED_DATA:
        wire.receive_data(channel.receive())
    return event


def _read_body(wire: h11.Connection, channel: Channel) -> bytes:
    if wire.they_are_waiting_for_100_continue:
        channel.send(wire.send(h11.InformationalResponse(status_code=100, headers=[])))
    body = bytearray()
    while isinstance(event := _next_event(wire, channel), h11.Data):
        body += event.data
        require_small(len(body))
    return bytes(body)


def _send(wire: h11.Connection, channel: Channel, response: Response, method: str) -> None:
    body = b"" if response.status in (204, 304) else response.body
    length = str(len(body))
    if method == "HEAD":
        body, length = b"", dict(response.headers).get("content-length", length)
    headers = [(name, value) for name, value in response.headers if name not in FRAMING_HEADERS]
    head = h11.Response(
        status_code=response.status,
        headers=encoded([*headers, ("content-length", length)]),
        reason=http.client.responses.get(response.status, ""),
    )
    channel.send(wire.send(head) + wire.send(h11.Data(body)) + wire.send(h11.EndOfMessage()))
