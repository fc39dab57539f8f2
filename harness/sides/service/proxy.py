"""A service whose requests come from the user's own client, through a proxy that keeps them."""

import threading
from collections.abc import Callable

from harness.config import READING_METHODS
from harness.sides.case_folder import CaseFolder
from harness.sides.ending import Ending
from harness.sides.launcher import Launcher
from harness.sides.service.client import CONNECTION_HEADERS, Client, Outgoing, Response
from harness.sides.service.driver import ServiceDriver
from harness.sides.service.errors import ServiceError
from harness.sides.service.exchange import CapturedExchange
from harness.sides.service.loopback_server import LoopbackServer
from harness.sides.service.talking import Hiding

_ANY_PORT = b"http://localhost"
"""Stands for the proxy in what is kept, since its port is new each time."""


class ProxyDriver(ServiceDriver):
    """Its one execution lasts as long as `client`, which is given the proxy's URL."""

    def __init__(self, launcher: Launcher, client: Callable[[str], None]) -> None:
        super().__init__(launcher)
        self.exchanges: list[CapturedExchange] = []
        self.unanswered: list[str] = []
        self._client = client
        self._url = b""

    def run(self, case: CaseFolder) -> Ending:
        hiding = self._hiding = Hiding(())
        try:
            self._origin = self._start(case)
        except ServiceError as error:
            log = self._end_execution(is_sound=False)
            return Ending(name="", problem=str(error), stderr=hiding.text(log))
        with LoopbackServer(self._answer) as proxy:
            self._url = b"http://127.0.0.1:%d" % proxy.server_address[1]
            threading.Thread(target=proxy.serve_forever, args=(0.05,), daemon=True).start()
            try:
                self._client(self._url.decode())
            finally:
                proxy.shutdown()
                self.close()
        return Ending(name="0", finished=True)

    def _answer(self, request: Outgoing) -> Response:
        headers = tuple(h for h in request.headers if h[0].decode() not in CONNECTION_HEADERS)
        try:
            response = self._forward(request._replace(headers=headers))
        except ServiceError as error:
            self.unanswered.append(f"legacy {error}")
            return Response(request.target, 502, [], f"legacy {error}\n".encode())
        kept = [(name, value.replace(self._url, _ANY_PORT)) for name, value in headers]
        self.exchanges.append(
            CapturedExchange(
                request.method,
                request.target.decode(),
                [(name.decode(), value.decode(errors="replace")) for name, value in kept],
                request.body,
                [(name, value.decode(errors="replace")) for name, value in response.headers],
                response.body,
            )
        )
        return response

    def _forward(self, request: Outgoing) -> Response:
        """Links in the answer lead to the proxy, so that a client which follows them is seen."""
        may_write = self._service.url is None or self._service.writes
        if not (may_write or request.method in READING_METHODS):
            raise ServiceError(f"is sent no {request.method} without `writes = true`")
        if not request.target.startswith(b"/") or self._origin is None:
            raise ServiceError("is sent only requests to HARNESS_URL, while the command runs")
        origin = self._origin.encode()
        headers = tuple((name, value.replace(self._url, origin)) for name, value in request.headers)
        with Client(self._origin, self._seconds, self._server) as client:
            response = client.send(request._replace(headers=headers))
        return response._replace(
            headers=[(name, value.replace(origin, self._url)) for name, value in response.headers],
            body=response.body.replace(origin, self._url),
        )
