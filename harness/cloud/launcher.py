"""Starts a program in a network of its own: `python -IS launcher.py SOCKET FOLDER PORTS ARGV…`.

The network has only loopback, and every IPv4 address leads there. The sockets that listen in it
are handed to the harness, and then this process becomes the program. It runs once for each
command, so it imports little.
"""

import ctypes
import fcntl
import os
import signal
import socket
import struct
import sys

CLONE_NEWNS, CLONE_NEWUSER, CLONE_NEWNET = 0x20000, 0x10000000, 0x40000000
MS_BIND = 0x1000
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
RTM_NEWADDR, RTM_NEWROUTE, CREATE_AND_ACKNOWLEDGE = 20, 24, 0x405
RT_TABLE_LOCAL, RTPROT_BOOT, RT_SCOPE_HOST, RTN_LOCAL, RTA_OIF, IFA_LOCAL = 255, 3, 254, 2, 4, 2
SO_ATTACH_FILTER = 26
LOOPBACK_INDEX = 1
OWN_ADDRESS = "198.18.0.1"
CANNOT_EXECUTE = 126

libc = ctypes.CDLL(None, use_errno=True)


def main(handover_name: str, settings: str, ports: str, *argv: str) -> None:
    with socket.socket(socket.AF_UNIX) as handover:
        # Such a name belongs to the network that is about to be left.
        handover.connect("\0" + handover_name)
        _leave_the_network()
        _route_everything_to_loopback()
        for name in ("resolv.conf", "nsswitch.conf"):
            if os.path.exists(f"/etc/{name}"):
                source = os.fsencode(os.path.join(settings, name))
                _check(libc.mount(source, f"/etc/{name}".encode(), None, MS_BIND, None), name)
        listeners = [socket.create_server(("", int(port)), backlog=1024) for port in ports.split()]
        sockets = [_name_server(), _connection_watcher(), *listeners]
        socket.send_fds(handover, [b"."], [sock.fileno() for sock in sockets])
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    if argv:
        os.execve(argv[0], argv, _environment_as_given())


def _check(result: int, what: str) -> None:
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), what)


def _leave_the_network() -> None:
    """The program keeps its user id: some refuse to run as root, which `unshare -r` makes them."""
    user, group = os.geteuid(), os.getegid()
    _check(libc.unshare(CLONE_NEWUSER | CLONE_NEWNET | CLONE_NEWNS), "unshare")
    maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
    for name, content in maps.items():
        with open(f"/proc/self/{name}", "wb") as file:
            file.write(content.encode())


def _route_everything_to_loopback() -> None:
    with socket.socket() as sock:
        fcntl.ioctl(sock, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    # Resolvers return no IPv4 address to a host whose only one is 127.0.0.1.
    address = struct.pack("4BI", socket.AF_INET, 32, 0, 0, LOOPBACK_INDEX)
    _netlink(RTM_NEWADDR, address, IFA_LOCAL, socket.inet_aton(OWN_ADDRESS))
    route = (socket.AF_INET, 0, 0, 0, RT_TABLE_LOCAL, RTPROT_BOOT, RT_SCOPE_HOST, RTN_LOCAL, 0)
    _netlink(RTM_NEWROUTE, struct.pack("8BI", *route), RTA_OIF, struct.pack("I", LOOPBACK_INDEX))


def _netlink(kind: int, message: bytes, attribute: int, value: bytes) -> None:
    body = message + struct.pack("HH", 4 + len(value), attribute) + value
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW) as sock:
        sock.send(struct.pack("IHHII", 16 + len(body), kind, CREATE_AND_ACKNOWLEDGE, 1, 0) + body)
        (error,) = struct.unpack_from("i", sock.recv(4096), 16)
    if error:
        raise OSError(-error, os.strerror(-error), "netlink")


def _name_server() -> socket.socket:
    sock = socket.socket(type=socket.SOCK_DGRAM)
    sock.bind(("127.0.0.1", 53))
    return sock


def _connection_watcher() -> socket.socket:
    """Receives each TCP packet with SYN set, so that a refused connection does not go unseen."""
    program = [
        (0xB1, 0, 0, 0),  # x = the length of the IP header
        (0x50, 0, 0, 13),  # a = the TCP flags
        (0x45, 0, 1, 0x02),  # if SYN is set:
        (0x06, 0, 0, 128),  # keep the headers
        (0x06, 0, 0, 0),  # else drop the packet
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    sock = socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_TCP)
    reference = struct.pack("HP", len(program), ctypes.addressof(code))
    sock.setsockopt(socket.SOL_SOCKET, SO_ATTACH_FILTER, reference)
    return sock


def _environment_as_given() -> dict[bytes, bytes]:
    """Python may have added a locale to its own."""
    with open("/proc/self/environ", "rb") as file:
        entries = [entry.partition(b"=") for entry in file.read().split(b"\0")]
    return {name: value for name, _, value in entries if name}


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except OSError as error:
        print(f"cannot start in a network namespace: {error}", file=sys.stderr)
        sys.exit(CANNOT_EXECUTE)
