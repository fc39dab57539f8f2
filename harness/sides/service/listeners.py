"""Loopback ports, and which process answers on one."""

import os
import socket
from contextlib import suppress
from typing import NamedTuple

import psutil

_HOSTS = {
    **dict.fromkeys(("127.0.0.1", "0.0.0.0", "::ffff:127.0.0.1"), "127.0.0.1"),
    **dict.fromkeys(("::1", "::"), "::1"),
}
"""For an address that a server binds, one at which no other server can then be reached."""


class Listener(NamedTuple):
    """A listening socket of one process."""

    host: str
    pid: int
    descriptor: int
    socket_id: str | None
    """`None` where the system has no quick way to tell."""

    @property
    def is_surely_open(self) -> bool:
        now = _open_file(self.pid, self.descriptor)
        return now is not None and now == self.socket_id


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def accepts(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=1).close()
    except OSError:
        return False
    return True


def is_taken(port: int) -> bool:
    return accepts("127.0.0.1", port) or accepts("::1", port)


def listener_under(pid: int, port: int) -> Listener | None:
    """The socket on that port, if it belongs to this process or to one of its descendants."""
    family = []
    with suppress(psutil.Error):
        family = [psutil.Process(pid)]
        family += family[0].children(recursive=True)
    for process in family:
        with suppress(psutil.Error):
            for found in process.net_connections("tcp"):
                address = found.laddr if found.status == psutil.CONN_LISTEN else None
                if address and address.port == port and address.ip in _HOSTS:
                    socket_id = _open_file(process.pid, found.fd)
                    return Listener(_host(address.ip, port), process.pid, found.fd, socket_id)
    return None


def _host(bound: str, port: int) -> str:
    """In many containers a server can bind `::`, and yet be reached only over IPv4."""
    return "127.0.0.1" if bound == "::" and not accepts("::1", port) else _HOSTS[bound]


def _open_file(pid: int, descriptor: int) -> str | None:
    try:
        return os.readlink(f"/proc/{pid}/fd/{descriptor}")
    except OSError:
        return None
