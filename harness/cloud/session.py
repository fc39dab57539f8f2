"""What one execution asks of the proxy, and what it is told."""

import glob
import json
import shlex
import threading
from abc import ABC, abstractmethod
from collections import Counter
from urllib.parse import quote

from harness.cloud.credentials import Secrets
from harness.cloud.explain import explain_miss, request_line
from harness.cloud.library import FixtureExchange, Library
from harness.cloud.messages import Request, Response, UnservableError
from harness.cloud.transcribe import body_as_json
from harness.model import Traffic
from harness.wording import visible

KEPT_MISSES = 20
FAILED_PRECONDITION = "9"


class Session(ABC):
    """Answers the requests of one execution, and keeps what was used and what was missed."""

    def __init__(self, library: Library, secrets: Secrets) -> None:
        self.library = library
        self.secrets = secrets
        self._lock = threading.RLock()
        self._used: set[str] = set()
        self._calls: list[Traffic.Call] = []
        self._misses: dict[str, None] = {}
        self._asked_hosts: set[str | None] = set()
        self._silent_hosts: set[str] = set()
        self._knocks: dict[str, bool] = {}

    def answer(self, request: Request) -> Response:
        with self._lock:
            self.secrets.learn(request)
            self._asked_hosts.add(request.parts.hostname)
        try:
            return self.respond(request)
        except UnservableError as error:
            with self._lock:
                return self.refuse(request, f"{request_line(request, self.secrets)}: {error}")

    @abstractmethod
    def respond(self, request: Request) -> Response: ...

    def refuse(self, request: Request, reason: str) -> Response:
        self.miss(reason)
        return refusal(request.is_grpc)

    def miss(self, reason: str) -> None:
        with self._lock:
            if len(self._misses) < KEPT_MISSES:
                self._misses[visible(self.secrets.hide(reason), keep_lines=True)] = None

    def hung_up(self, host: str) -> None:
        """A client left without a request: a spare connection, or one that distrusts us."""
        with self._lock:
            self._silent_hosts.add(host)

    def knocked(self, address: str, *, accepted: bool) -> None:
        with self._lock:
            self._knocks[address] = accepted or self._knocks.get(address, False)

    @property
    def traffic(self) -> Traffic:
        with self._lock:
            silent = sorted(self._silent_hosts - self._asked_hosts)
            refused = sorted(address for address, heard in self._knocks.items() if not heard)
            misses = [
                *self._misses,
                *(distrust(host, "the client hung up without a request") for host in silent),
                *map(_unreachable, refused[:KEPT_MISSES]),
            ]
            return Traffic(frozenset(self._used), tuple(misses), calls=tuple(self._calls))


class Interval(Session):
    """The time between two executions, when nothing is answered."""

    _TOO_LATE = "came while no case was running. Have the program finish before it returns."

    def __init__(self) -> None:
        super().__init__(Library(), Secrets())

    def respond(self, request: Request) -> Response:
        raise UnservableError(f"this request {self._TOO_LATE}")

    def hung_up(self, host: str) -> None:
        self.miss(f"a connection to {host} {self._TOO_LATE}")


class Playback(Session):
    """A session that answers from the fixtures."""

    def __init__(self, library: Library, suite: str, case_id: str) -> None:
        super().__init__(library, Secrets())
        self._cursors: Counter[FixtureExchange] = Counter()
        selectors = ["--suite", glob.escape(suite), "--case", glob.escape(case_id)]
        self._command = f"harness record {shlex.join(selectors)}"

    def respond(self, request: Request) -> Response:
        request.content()
        exchange = self.library.find(request)
        with self._lock:
            if exchange is None:
                return self.refuse(request, self._explain(request))
            responses = exchange.written.responses
            turn = min(self._cursors[exchange], len(responses) - 1)
            self._cursors[exchange] += 1
            self._used.add(exchange.name_for(request))
            self._calls.append(self._call(exchange, request))
        return responses[turn].served()

    def _call(self, exchange: FixtureExchange, request: Request) -> Traffic.Call:
        is_open = exchange.pattern.reading is None and request.content()
        body = body_as_json(request, self.secrets) if is_open else ""
        return Traffic.Call(exchange.name, exchange.pattern.address.method, body)

    def _explain(self, request: Request) -> str:
        if len(self._misses) >= KEPT_MISSES:
            return ""
        reason = ' --reason "…"' if any(self.library) else ""
        return (
            f"{explain_miss(request, self.library, self.secrets)}\n"
            f"  to freeze what legacy asks now: {self._command}{reason}"
        )


def refusal(grpc: bool) -> Response:
    """The one answer that none of the providers' SDKs retries."""
    message = "harness: no fixture answers this request. The run's report says why."
    if grpc:
        status = [("grpc-status", FAILED_PRECONDITION), ("grpc-message", quote(message, " :'"))]
        return Response(200, status, b"")
    body = {"error": {"code": "fixture_mismatch", "type": "fixture_mismatch", "message": message}}
    headers = [("content-type", "application/json"), ("x-should-retry", "false")]
    return Response(400, headers, json.dumps(body).encode())


def distrust(host: str, how: str) -> str:
    return (
        f"the TLS handshake for {visible(host)} failed: {how}. A client with certificates of its "
        "own must also trust the file that SSL_CERT_FILE names."
    )


def _unreachable(address: str) -> str:
    return (
        f"a connection to {visible(address)} was refused, because the network is blocked. If the "
        'program needs a local service, set `network = "proxy"` on the suite.'
    )
