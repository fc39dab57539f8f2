"""An HTTP/1.1 server on a free loopback port, which hands each request to a function."""

import socket
import socketserver
from collections.abc import Callable
from contextlib import suppress

import h11

from harness.sides.service.client import CONNECTION_HEADERS, Outgoing, Response


class LoopbackServer(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, answer: Callable[[Outgoing], Response]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer


class _Handler(socketserver.BaseRequestHandler):
    """One request for each connection."""

    request: socket.socket
    server: LoopbackServer

    def handle(self) -> None:
        connection = h11.Connection(h11.SERVER)
        with suppress(h11.ProtocolError, OSError):
            if request := self._read(connection):
                self._write(connection, request, self.server.answer(request))

    def _read(self, connection: h11.Connection) -> Outgoing | None:
        head: h11.Request | None = None
        body = bytearray()
        while True:
            match connection.next_event():
                case h11.Request() as event:
                    head = event
                    if connection.they_are_waiting_for_100_continue:
                        go_on = h11.InformationalResponse(status_code=100, headers=[])
                        self.request.sendall(connection.send(go_on))
                case h11.Data() as data:
                    body += data.data
                case h11.NEED_DATA:
                    connection.receive_data(self.request.recv(2**16))
                case _:
                    break
        if head is None:
            return None
        return Outgoing(head.method.decode(), head.target, tuple(head.headers), bytes(body))

    def _write(self, connection: h11.Connection, request: Outgoing, response: Response) -> None:
        dropped = {*CONNECTION_HEADERS, "content-encoding"}  # The body was unpacked.
        headers = [
            (name.encode(), value) for name, value in response.headers if name not in dropped
        ]
        if request.method != "HEAD":
            headers.append((b"content-length", b"%d" % len(response.body)))
        headers.append((b"connection", b"close"))
        head = h11.Response(status_code=response.status, headers=headers)
        for event in (head, h11.Data(response.body), h11.EndOfMessage()):
            self.request.sendall(connection.send(event))
