"""Keeping generated inputs from the network and from the machine's memory.

Both limits are put on a search's own process, so every side that it starts has them.
"""

import ctypes
import fcntl
import os
import resource
import socket
import struct
import sys
from contextlib import suppress
from pathlib import Path

from harness.system.machine import memory_bytes

_CLONE_NEWUSER, _CLONE_NEWNET = 0x10000000, 0x40000000
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1
_LEAST_BYTES = 2**31


def leave_the_network() -> bool:
    """For one that has only a loopback of its own. The process must have no other thread."""
    user, group = os.geteuid(), os.getegid()
    if sys.platform != "linux" or not _may_leave():
        return False
    _leave(user, group)
    return True


def _may_leave() -> bool:
    """Leaving can fail half-way and cannot be undone, so a fork tries it first."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        _leave(os.geteuid(), os.getegid())
        os._exit(0)
    finally:
        os._exit(1)


def _leave(user: int, group: int) -> None:
    if ctypes.CDLL(None, use_errno=True).unshare(_CLONE_NEWUSER | _CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), "unshare")
    maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
    for name, content in maps.items():
        Path("/proc/self", name).write_text(content)
    with socket.socket() as sock:
        fcntl.ioctl(sock, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))


def limit_memory(jobs: int) -> None:
    """To the job's share of half the machine's."""
    most = max(_LEAST_BYTES, memory_bytes() // 2 // jobs)
    with suppress(ValueError, OSError):  # There is a lower limit already.
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))
