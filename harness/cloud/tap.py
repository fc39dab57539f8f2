"""The proxy as one running side meets it."""

import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from harness.cloud import namespace
from harness.cloud.authority import Authority
from harness.cloud.channel import Channel, Workers
from harness.cloud.connection import Connection
from harness.cloud.environment import LOOPBACK, chosen_direct_hosts, is_loopback, proxied
from harness.cloud.library import Fixtures, Library
from harness.cloud.session import Interval, Playback, Session
from harness.config import Suite
from harness.errors import PrerequisiteError, ToolingError
from harness.model import SideName


class Replay:
    """One suite's fixtures, served within one process."""

    def __init__(self, root: Path, suite: Suite, scratch: Path) -> None:
        self.suite = suite
        self.network = _network_for(suite)
        self.fixtures = Fixtures(root, suite)
        scratch.mkdir(parents=True, exist_ok=True)
        self.folder = Path(tempfile.mkdtemp(prefix="cloud-", dir=scratch)).absolute()
        self.authority = Authority(self.folder)
        if self.network == "blocked":
            namespace.write_settings(self.folder)
        self.taps: list[Tap] = []

    def tap(self, side: SideName) -> "Tap":
        return Tap(self, side)

    def close(self) -> None:
        """Raises `ToolingError` for a request after the last case, which no case can own."""
        taps, self.taps = self.taps, []
        late = [miss for tap in taps for miss in tap.close()]
        if late:
            raise ToolingError(f"suite {self.suite.name}, after the last case: {late[0]}")


def _network_for(suite: Suite) -> Literal["blocked", "proxy"]:
    # Neither a service nor PostgreSQL can be reached across the edge of a namespace.
    has_server = suite.has_service or any(not each.is_sqlite for each in suite.databases)
    if suite.network == "proxy" or has_server:
        return "proxy"
    obstacle = namespace.obstacle()
    if obstacle and suite.network == "blocked":
        raise PrerequisiteError(
            f'suite {suite.name}: `network = "blocked"` cannot be had here ({obstacle}). Allow '
            'unprivileged user namespaces, or set `network = "auto"`.'
        )
    return "proxy" if obstacle else "blocked"


class Tap:
    """Serves one warm worker, or one command after another."""

    def __init__(self, replay: Replay, side: SideName) -> None:
        self._replay = replay
        settings = replay.suite.side(side)
        self._chosen_direct_hosts = chosen_direct_hosts(settings.env if settings else {})
        self._direct_hosts: list[str] = []
        self._workers = Workers()
        self._session: Session = Interval()
        self._namespaces = None
        if replay.network == "blocked":
            self._port = namespace.PROXY_PORT
            self._namespaces = namespace.Namespaces(
                self._workers, replay.folder, self._listen, lambda: self._session
            )
        else:
            listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
            self._port = listener.getsockname()[1]
            self._listen(listener)
        replay.taps.append(self)

    def wire(self, argv: list[str], env: dict[str, str]) -> tuple[list[str], dict[str, str]]:
        """The command and environment with which to start the program."""
        self._direct_hosts = [] if self._serves_loopback() else list(LOOPBACK)
        if self._chosen_direct_hosts is not None:
            self._direct_hosts = self._chosen_direct_hosts
        if self._namespaces:
            ports = sorted({port for _, port in self._session.library.servers})
            argv = self._namespaces.wrap(argv, ports)
        return argv, proxied(env, self._port, self._replay.authority, self._direct_hosts)

    @contextmanager
    def serving(self, case_id: str) -> Iterator[Session]:
        session = self._session_for(case_id, self._replay.fixtures.library(case_id))
        for stray in self._switch_to(session).traffic.misses:
            session.miss(f"before this case began: {stray}")
        try:
            yield session
        finally:
            self._switch_to(Interval())
            self._check_loopback(session)

    def close(self) -> tuple[str, ...]:
        """What went unanswered since the last execution."""
        self._workers.settle()
        self._workers.close()
        return self._session.traffic.misses

    def _session_for(self, case_id: str, library: Library) -> Session:
        return Playback(library, self._replay.suite.name, case_id)

    def _serves_loopback(self) -> bool:
        return any(is_loopback(host) for host, _ in self._session.library.servers)

    def _check_loopback(self, session: Session) -> None:
        bypassed = sorted({host for host, _ in session.library.servers} & {*self._direct_hosts})
        if bypassed:
            session.miss(
                f"the fixtures name {bypassed[0]}, but this side's requests to it go past the "
                'proxy. Set `env.NO_PROXY = ""` on the side.'
            )

    def _switch_to(self, session: Session) -> Session:
        # A program may exit without waiting for an answer. What it sent still counts.
        if not self._workers.settle():
            self._session.miss("requests were still under way long after the program had ended")
        previous, self._session = self._session, session
        return previous

    def _listen(self, listener: socket.socket) -> None:
        self._workers.start(listener, self._accept)

    def _accept(self, listener: socket.socket) -> None:
        while True:
            self._workers.wait(listener)
            try:
                self._workers.start(listener.accept()[0], self._converse)
            except (BlockingIOError, ConnectionError):
                continue
            except OSError as error:
                self._session.miss(f"the proxy could not take a connection: {error.strerror}")
                time.sleep(0.1)

    def _converse(self, sock: socket.socket) -> None:
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address = sock.getsockname()[0]
        host = self._namespaces.host_at(address) if self._namespaces else address
        connection = Connection(self._replay.authority, lambda: self._session, host)
        connection.serve(Channel(sock, self._workers))
