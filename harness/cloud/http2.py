"""HTTP/2, which gRPC needs: serving clients, and calling a server while recording."""

import contextlib
import socket
from collections.abc import Callable
from dataclasses import dataclass, field

import h2.config
import h2.connection
import h2.events
import h2.exceptions

from harness.cloud.channel import CHUNK, Channel
from harness.cloud.messages import (
    FRAMING_HEADERS,
    Pairs,
    Request,
    Response,
    UnservableError,
    encoded,
    grpc_frame,
    grpc_message,
    require_small,
)

Finish = Callable[[bytes], Response]


class _Wire:
    """A connection that sends each body as fast as the other end's window allows."""

    def __init__(self, *, client_side: bool) -> None:
        self.h2 = h2.connection.H2Connection(h2.config.H2Configuration(client_side=client_side))
        self.h2.initiate_connection()
        self._unsent: dict[int, tuple[memoryview, Pairs]] = {}

    def send(self, stream: int, headers: Pairs, body: bytes, trailers: Pairs) -> None:
        with contextlib.suppress(h2.exceptions.StreamClosedError):
            self.h2.send_headers(stream, encoded(headers))
            self._unsent[stream] = memoryview(body), trailers

    def receive(self, data: bytes) -> list[h2.events.Event]:
        events = self.h2.receive_data(data)
        for event in events:
            if isinstance(event, h2.events.DataReceived):
                self.h2.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
        return events

    def outgoing(self) -> bytes:
        for stream in list(self._unsent):
            # The other end may have cancelled the stream or closed the connection.
            with contextlib.suppress(h2.exceptions.ProtocolError):
                self._push(stream, *self._unsent.pop(stream))
        return self.h2.data_to_send()

    def _push(self, stream: int, body: memoryview, trailers: Pairs) -> None:
        while body:
            size = min(self.h2.local_flow_control_window(stream), self.h2.max_outbound_frame_size)
            if size <= 0:
                self._unsent[stream] = body, trailers
                return
            self.h2.send_data(stream, bytes(body[:size]))
            body = body[size:]
        if trailers:
            self.h2.send_headers(stream, encoded(trailers), end_stream=True)
        else:
            self.h2.end_stream(stream)


@dataclass
class _Stream:
    head: Request
    finish: Finish
    body: bytearray = field(default_factory=bytearray)


def serve(channel: Channel, begin: Callable[[str, str, Pairs], Finish]) -> None:
    wire = _Wire(client_side=False)
    calls: dict[int, _Stream] = {}
    while data := channel.receive():
        for event in wire.receive(data):
            if isinstance(event, h2.events.RequestReceived):
                head = _head(_decoded(event))
                calls[event.stream_id] = _Stream(head, begin(head.method, head.url, head.headers))
            elif isinstance(event, h2.events.DataReceived):
                calls[event.stream_id].body += event.data
                require_small(len(calls[event.stream_id].body))
            elif isinstance(event, h2.events.StreamEnded):
                call = calls.pop(event.stream_id)
                _respond(wire, event.stream_id, call.head, call.finish(bytes(call.body)))
        channel.send(wire.outgoing())
    if calls:
        raise UnservableError("it never ended, as a gRPC stream does not. Only unary calls work")


def _head(fields: Pairs) -> Request:
    pseudo = dict(fields)
    headers = [(name, value) for name, value in fields if not name.startswith(":")]
    if ":authority" in pseudo:
        headers.append(("host", pseudo[":authority"]))
    return Request(pseudo[":method"], pseudo.get(":path", ""), headers)


def _respond(wire: _Wire, stream: int, request: Request, response: Response) -> None:
    headers = [(name, value) for name, value in response.headers if name not in FRAMING_HEADERS]
    body, trailers = b"" if request.method == "HEAD" else response.body, {}
    if request.is_grpc:
        trailers = {"grpc-status": "0"} | {n: v for n, v in headers if n.startswith("grpc-")}
        headers = [(n, v) for n, v in headers if n not in trailers and n != "content-type"]
        headers.append(("content-type", "application/grpc"))
        body = grpc_frame(body) if trailers["grpc-status"] == "0" else b""
    with contextlib.suppress(h2.exceptions.ProtocolError):
        wire.send(stream, [(":status", str(response.status)), *headers], body, [*trailers.items()])


def call_grpc(sock: socket.socket, request: Request, headers: Pairs) -> Response:
    wire, url = _Wire(client_side=True), request.parts
    pseudo = {":method": "POST", ":scheme": url.scheme, ":authority": url.netloc, ":path": url.path}
    wire.send(1, [*pseudo.items(), *headers, ("te", "trailers")], request.body, [])
    fields: dict[str, str] = {}
    body = bytearray()
    while True:
        sock.sendall(wire.outgoing())
        data = sock.recv(CHUNK)
        for event in wire.receive(data):
            if isinstance(event, h2.events.ResponseReceived | h2.events.TrailersReceived):
                fields.update(_decoded(event))
            elif isinstance(event, h2.events.DataReceived):
                body += event.data
                require_small(len(body))
            elif isinstance(event, h2.events.StreamEnded):
                return _grpc_response(fields, bytes(body))
            elif isinstance(event, h2.events.StreamReset):
                data = b""
        if not data:
            raise ConnectionError("the server broke off the call")


def _grpc_response(fields: dict[str, str], body: bytes) -> Response:
    status = int(fields.pop(":status"))
    if "grpc-status" not in fields:
        raise ConnectionError(f"the server answered with HTTP status {status}, not with gRPC")
    message = grpc_message(body) if fields["grpc-status"] == "0" else b""
    fields.pop("grpc-encoding", None)
    return Response(status, list(fields.items()), message)


def _decoded(
    event: h2.events.RequestReceived | h2.events.ResponseReceived | h2.events.TrailersReceived,
) -> Pairs:
    return [(name.decode("latin-1"), value.decode("latin-1")) for name, value in event.headers]
