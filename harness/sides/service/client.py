"""Sending requests to one origin, within one time limit.

It uses httpx's transport and not its client, so there are no redirects and no proxies.
"""

import socket
import ssl
import threading
import time
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import httpx

from harness.sides.service.errors import ServiceError
from harness.sides.service.server import Server
from harness.sides.service.unpacking import unpacked
from harness.system.processes import PRINT_LIMIT

CONNECTION_HEADERS = {
    *("host", "content-length", "transfer-encoding", "accept-encoding", "expect"),
    *("connection", "keep-alive", "proxy-connection", "te", "upgrade"),
}
"""They describe one connection, so they are never passed on as they were written."""
_TICK_SECONDS = 0.2
_CONNECTED = ("connection.connect_tcp.complete", "connection.start_tls.complete")


class Outgoing(NamedTuple):
    """A request that is ready to be sent."""

    method: str
    target: bytes
    """A path with its query. The host is never the request's to choose."""
    headers: tuple[tuple[bytes, bytes], ...] = ()
    body: bytes = b""


class Response(NamedTuple):
    """A whole response, with its body unpacked."""

    target: bytes
    """Of its request."""
    status: int
    headers: list[tuple[str, bytes]]
    """With names in lower case."""
    body: bytes

    def values(self, name: str) -> list[bytes]:
        return [value for header, value in self.headers if header == name]


class Client:
    """For one `with` block. `server` is the one behind the origin, if the harness started it."""

    def __init__(self, origin: str, seconds: float, server: Server | None) -> None:
        self.origin = origin
        self._url = httpx.URL(origin)
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds
        self._server = server
        self._room = PRINT_LIMIT
        self._transport = httpx.HTTPTransport(verify=_tls_context(self._url.scheme))
        self._socket: socket.socket | None = None
        self._done = threading.Event()
        self._watchdog = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> "Client":
        self._watchdog.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._watchdog.join()
        self._transport.close()

    @property
    def is_late(self) -> bool:
        return time.monotonic() >= self._deadline

    def send(self, outgoing: Outgoing) -> Response:
        """Raises `ServiceError` unless the side itself gave a whole response in time."""
        if self._server is not None:
            self._server.require_own_port()
        try:
            response = self._exchange(outgoing)
        except httpx.HTTPError as error:
            raise ServiceError(self._why_cut_off() or self._why_broken(error)) from None
        # A body that ends with its connection looks whole when that is cut.
        if problem := self._why_cut_off():
            raise ServiceError(problem)
        return response

    def _exchange(self, outgoing: Outgoing) -> Response:
        left = max(self._deadline - time.monotonic(), 0.001)
        extensions = {
            "target": outgoing.target,
            "timeout": dict.fromkeys(("connect", "read", "write"), left),
            "trace": self._trace,
        }
        request = httpx.Request(
            outgoing.method,
            self._url,
            headers=outgoing.headers,
            content=outgoing.body,
            extensions=extensions,
        )
        response = self._transport.handle_request(request)
        try:
            headers = [(name.decode().lower(), value) for name, value in response.headers.raw]
            return Response(outgoing.target, response.status_code, headers, self._body(response))
        finally:
            response.close()

    def _body(self, response: httpx.Response) -> bytes:
        sent = bytearray()
        for chunk in response.iter_raw():
            sent += chunk
            if len(sent) > self._room:
                break
        body = unpacked(bytes(sent), response.headers.get("content-encoding", ""), self._room)
        self._room -= len(body)
        if self._room < 0:
            raise ServiceError(f"sent more than {PRINT_LIMIT >> 20} MiB and was stopped")
        return body

    def _why_cut_off(self) -> str:
        if trouble := self._server and self._server.trouble():
            return trouble
        return f"did not finish within {self._seconds:g} s" if self.is_late else ""

    def _why_broken(self, error: httpx.HTTPError) -> str:
        if trouble := self._server and self._server.last_trouble():
            return trouble
        if isinstance(error, httpx.ConnectError):
            return f"could not be reached ({error})"
        return f"gave no whole response ({str(error).rstrip('.') or type(error).__name__})"

    def _trace(self, event: str, details: dict[str, Any]) -> None:
        if event in _CONNECTED:
            self._socket = details["return_value"].get_extra_info("socket")

    def _watch(self) -> None:
        """httpx limits each read alone, so a server that keeps sending would never time out."""
        while not self._done.wait(_TICK_SECONDS):
            if self._socket is not None and self._why_cut_off():
                with suppress(OSError):
                    self._socket.shutdown(socket.SHUT_RDWR)


@cache
def _tls_context(scheme: str) -> ssl.SSLContext:
    """Loading the trusted certificates takes longer than many a case does."""
    if scheme == "https":
        return httpx.create_ssl_context()
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
