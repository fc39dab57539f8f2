"""Runs the command line in a fork of a warm process, which saves the time that imports take."""

import io
import os
import selectors
import signal
import socket
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.reduction import send_handle
from pathlib import Path

SERVER = Path(__file__).with_name("fork_server.py")
READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_", "TZ")


class ForkServer:
    """One warm process. It runs one command at a time."""

    def __init__(self, env):
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", SERVER, str(theirs.fileno())],
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )
        self._channel = Connection(ours.detach())

    def run(self, arguments, cwd, env, timeout):
        deadline = time.monotonic() + timeout
        self._channel.send((arguments, str(cwd), env))
        self._hand_over(os.open(os.devnull, os.O_RDONLY))
        with self._pipe() as stdout, self._pipe() as stderr:
            pid = self._channel.recv()
            try:
                printed = read_to_the_end([stdout, stderr], deadline)
                if printed is None or not self._channel.poll(deadline - time.monotonic()):
                    raise subprocess.TimeoutExpired(arguments, timeout)
            except BaseException:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
                raise
        return subprocess.CompletedProcess(arguments, self._channel.recv(), *map(as_text, printed))

    def close(self):
        self._channel.close()
        self._process.wait()

    def _pipe(self):
        ours, theirs = os.pipe()
        self._hand_over(theirs)
        return open(ours, "rb", buffering=0)

    def _hand_over(self, descriptor):
        send_handle(self._channel, descriptor, self._process.pid)
        os.close(descriptor)


class ForkServers:
    """Warm processes that start when first needed, and take turns.

    Forks of one process share its hash seed. With two, a command that reads what the one before
    it stored still notices a result that depends on the order of a set.
    """

    def __init__(self, env):
        self._env = env
        self._idle = deque([None, None])

    def can_run(self, env):
        """False if Python would have to start anew to see `env`, or where a fork is not safe."""
        return sys.platform == "linux" and read_at_start(env) == read_at_start(self._env)

    def run(self, arguments, cwd, env, timeout):
        server = self._take()
        try:
            done = server.run(arguments, cwd, env, timeout)
        except BaseException:
            server.close()
            self._idle.append(None)
            raise
        self._idle.append(server)
        return done

    def close(self):
        for server in filter(None, self._idle):
            server.close()

    def _take(self):
        with suppress(IndexError):  # Other threads have them all.
            if server := self._idle.popleft():
                return server
        return ForkServer(self._env)


def read_at_start(env):
    return {name: value for name, value in env.items() if name.startswith(READ_AT_START)}


def read_to_the_end(pipes, deadline):
    """The bytes of each pipe, or None if one is still open at the deadline."""
    received = {pipe: bytearray() for pipe in pipes}
    with selectors.DefaultSelector() as selector:
        for pipe in pipes:
            selector.register(pipe, selectors.EVENT_READ)
        while selector.get_map():
            if time.monotonic() > deadline:
                return None
            for key, _ in selector.select(deadline - time.monotonic()):
                chunk = key.fileobj.read(2**16)
                received[key.fileobj] += chunk
                if not chunk:
                    selector.unregister(key.fileobj)
    return list(received.values())


def as_text(printed):
    """Decoded as `subprocess.run` does it, with universal newlines."""
    return io.TextIOWrapper(io.BytesIO(printed), encoding="utf-8").read()
