"""The harness's end of a Linux network namespace: its listeners, names and refused connections."""

import contextlib
import os
import re
import socket
import struct
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from functools import cache, partial
from ipaddress import IPv4Address
from pathlib import Path

from harness.cloud.channel import Workers
from harness.cloud.session import Session

# Above the range that the system hands out, so that it is free in a new network.
PROXY_PORT = 61080
MOST_PORTS = 64
FIRST_ADDRESS = IPv4Address("198.18.0.2")
_LAUNCHER = [sys.executable, "-IS", str(Path(__file__).with_name("launcher.py"))]
_TYPE_A, _ACK = b"\0\1", 0x10


def write_settings(folder: Path) -> None:
    """Name lookups must come to the stub, not to a resolver daemon outside."""
    switch = Path("/etc/nsswitch.conf")
    others = re.sub(rb"(?m)^\s*hosts:.*", b"", switch.read_bytes()) if switch.exists() else b""
    (folder / "nsswitch.conf").write_bytes(others + b"\nhosts: files dns\n")
    (folder / "resolv.conf").write_bytes(b"nameserver 127.0.0.1\n")


@cache
def obstacle() -> str | None:
    """Why no namespace can be had here, if none can."""
    if sys.platform != "linux":
        return "network namespaces exist only on Linux"
    name = _new_name()
    with socket.socket(socket.AF_UNIX) as handover:
        handover.bind("\0" + name)
        handover.listen()
        done = subprocess.run(
            [*_LAUNCHER, name, "/etc", "443"], stdin=subprocess.DEVNULL, capture_output=True
        )
    if done.returncode == 0:
        return None
    return done.stderr.decode(errors="replace").strip() or f"exit code {done.returncode}"


def _new_name() -> str:
    return f"harness-{os.urandom(12).hex()}"


class Namespaces:
    """The networks of one tap: a new one for each process that is started."""

    def __init__(
        self,
        workers: Workers,
        settings: Path,
        listen: Callable[[socket.socket], None],
        session: Callable[[], Session],
    ) -> None:
        self._workers = workers
        self._settings = settings
        self._listen = listen
        self._session = session
        self._lock = threading.Lock()
        self._addresses: dict[str, IPv4Address] = {}
        self._names: dict[str, str] = {}
        self._sockets_by_process: dict[int, list[socket.socket]] = {}
        self._name = _new_name()
        handover = socket.socket(socket.AF_UNIX)
        handover.bind("\0" + self._name)
        handover.listen()
        workers.start(handover, self._take_handovers)

    def wrap(self, argv: list[str], ports: Iterable[int]) -> list[str]:
        self._release_ended()
        wanted = list(dict.fromkeys([PROXY_PORT, 80, 443, *ports]))[:MOST_PORTS]
        return [*_LAUNCHER, self._name, str(self._settings), " ".join(map(str, wanted)), *argv]

    def host_at(self, address: str) -> str:
        return self._names.get(address, address)

    def _release_ended(self) -> None:
        """The kernel keeps a network for as long as one of its sockets is open."""
        for process in list(self._sockets_by_process):
            if not os.path.exists(f"/proc/{process}"):
                self._workers.stop(self._sockets_by_process.pop(process))

    def _take_handovers(self, handover: socket.socket) -> None:
        while True:
            self._workers.wait(handover)
            self._workers.start(handover.accept()[0], self._take_sockets)

    def _take_sockets(self, launcher: socket.socket) -> None:
        peer = launcher.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("iII"))
        process, user, _ = struct.unpack("iII", peer)
        if user != os.geteuid():
            return
        self._workers.wait(launcher)
        descriptors = socket.recv_fds(launcher, 1, MOST_PORTS + 2)[1]
        sockets = [socket.socket(fileno=descriptor) for descriptor in descriptors]
        for sock in sockets:
            sock.set_inheritable(False)
            if sock.type == socket.SOCK_STREAM:
                self._listen(sock)
            else:
                handle = self._resolve if sock.type == socket.SOCK_DGRAM else self._watch
                self._workers.start(sock, partial(self._read_packets, handle))
        self._sockets_by_process.setdefault(process, []).extend(sockets)

    def _read_packets(self, handle: Callable[[bytes], bytes | None], sock: socket.socket) -> None:
        while True:
            self._workers.wait(sock)
            with contextlib.suppress(OSError, IndexError, struct.error):
                packet, sender = sock.recvfrom(4096)
                if reply := handle(packet):
                    sock.sendto(reply, sender)

    def _resolve(self, query: bytes) -> bytes:
        """Each name has an address of its own, so that a connection tells which was meant."""
        labels, end = [], 12
        while length := query[end]:
            labels.append(query[end + 1 : end + 1 + length].decode("latin-1"))
            end += 1 + length
        answer = b""
        if query[end + 1 : end + 3] == _TYPE_A:
            address = self._address_of(".".join(labels).lower())
            answer = struct.pack("!HHHIH", 0xC00C, 1, 1, 60, 4) + address.packed
        head = query[:2] + struct.pack("!5H", 0x8180, 1, bool(answer), 0, 0)
        return head + query[12 : end + 5] + answer

    def _address_of(self, name: str) -> IPv4Address:
        with self._lock:
            address = self._addresses.setdefault(name, FIRST_ADDRESS + len(self._addresses))
            self._names[str(address)] = name
        return address

    def _watch(self, packet: bytes) -> None:
        source_port, target_port, flags = struct.unpack_from("!HH9xB", packet, packet[0] % 16 * 4)
        accepted = bool(flags & _ACK)
        address, port = (packet[12:16], source_port) if accepted else (packet[16:20], target_port)
        host = self.host_at(socket.inet_ntoa(address))
        self._session().knocked(f"{host}:{port}", accepted=accepted)
