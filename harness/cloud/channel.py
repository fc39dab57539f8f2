"""Sockets served by threads, with a way to know that all that was sent has been dealt with."""

import contextlib
import select
import socket
import ssl
import threading
import time
from collections.abc import Callable

CHUNK = 2**18
SETTLE_SECONDS = 10


class Workers:
    """A thread for each socket. A thread is at rest only while its socket has nothing for it."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._threads: dict[socket.socket, threading.Thread] = {}
        self._waiting: dict[socket.socket, int] = {}
        self._stopped: set[socket.socket] = set()
        self._closed = False

    def start(self, sock: socket.socket, work: Callable[[socket.socket], None]) -> None:
        sock.setblocking(False)
        with self._changed:
            if self._closed:
                sock.close()
                return
            self._threads[sock] = threading.Thread(target=self._run, args=(sock, work), daemon=True)
            self._threads[sock].start()

    def _run(self, sock: socket.socket, work: Callable[[socket.socket], None]) -> None:
        try:
            with contextlib.suppress(_StoppedError):
                work(sock)
        finally:
            with self._changed:
                sock.close()
                del self._threads[sock]
                self._stopped.discard(sock)
                self._changed.notify_all()

    def wait(self, sock: socket.socket, event: int = select.POLLIN) -> None:
        with self._changed:
            self._waiting[sock] = event
            self._changed.notify_all()
        # Not every system wakes a thread whose listening socket is shut down.
        while sock not in self._stopped and not _ready({sock: event}, milliseconds=250):
            pass
        with self._changed:
            del self._waiting[sock]
            if sock in self._stopped:
                raise _StoppedError

    def settle(self) -> bool:
        """Waits until every thread is at rest. False if that does not happen."""
        deadline = time.monotonic() + SETTLE_SECONDS
        with self._changed:
            while len(self._waiting) < len(self._threads) or _ready(self._waiting):
                if time.monotonic() > deadline:
                    return False
                self._changed.wait(0.05)
        return True

    def stop(self, sockets: list[socket.socket]) -> None:
        with self._changed:
            for sock in filter(self._threads.__contains__, sockets):
                self._stopped.add(sock)
                with contextlib.suppress(OSError):
                    sock.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self.stop(list(self._threads))
            self._changed.wait_for(lambda: not self._threads, timeout=1)


class _StoppedError(BaseException):
    """Ends a thread whose socket is no longer wanted, past any handler on the way."""


def _ready(events: dict[socket.socket, int], milliseconds: int = 0) -> bool:
    poll = select.poll()
    for sock, event in events.items():
        poll.register(sock, event)
    return bool(poll.poll(milliseconds))


class Channel:
    """A client's bytes. A client that has gone reads as empty and takes whatever is sent."""

    def __init__(self, sock: socket.socket, workers: Workers) -> None:
        self.sock = sock
        self.workers = workers
        self._unread = b""

    def receive(self) -> bytes:
        data, self._unread = self._unread, b""
        return data or self._receive()

    def unread(self, data: bytes) -> None:
        self._unread = data + self._unread

    def _receive(self) -> bytes:
        while True:
            try:
                return self.sock.recv(CHUNK)
            except BlockingIOError:
                self.workers.wait(self.sock)
            except OSError:
                return b""

    def send(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            try:
                rest = rest[self.sock.send(rest) :]
            except BlockingIOError:
                self.workers.wait(self.sock, select.POLLOUT)
            except OSError:
                return


class TlsChannel(Channel):
    """The decrypted bytes of another channel, which may itself be a tunnel."""

    def __init__(self, outer: Channel, context: ssl.SSLContext) -> None:
        super().__init__(outer.sock, outer.workers)
        self._outer = outer
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_side=True)

    def handshake(self) -> bool:
        """False if the client hung up without a word. Raises `ssl.SSLError` if it objected."""
        while True:
            try:
                self._tls.do_handshake()
                return True
            except ssl.SSLWantReadError:
                if not self._exchange():
                    return False
            finally:
                self._outer.send(self._outgoing.read())

    def _exchange(self) -> bool:
        self._outer.send(self._outgoing.read())
        return self._incoming.write(self._outer.receive()) > 0

    def _receive(self) -> bytes:
        while True:
            try:
                return self._tls.read(CHUNK)
            except ssl.SSLWantReadError:
                if not self._exchange():
                    return b""
            except ssl.SSLError:
                return b""

    def send(self, data: bytes) -> None:
        with contextlib.suppress(ssl.SSLError):
            for start in range(0, len(data), CHUNK):
                self._tls.write(data[start : start + CHUNK])
                self._outer.send(self._outgoing.read())
