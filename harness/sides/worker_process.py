"""The harness's end of a warm worker: starting it, and asking it within a time limit."""

import pickle
import select
import socket
import subprocess
import time
from pathlib import Path
from typing import Any

from harness.sides.child.messages import HEADER_BYTES, body_size, framed
from harness.sides.ending import Ending, timed_out
from harness.sides.launcher import Launcher
from harness.system.processes import (
    TICK_MILLISECONDS,
    TOO_MUCH,
    Capture,
    describe_status,
    status_name,
)
from harness.system.strays import start_marked

START_PROGRAM = str(Path(__file__).with_name("child") / "start.py")
Message = dict[str, Any]


class WorkerProcess:
    def __init__(self, launcher: Launcher, variables: dict[str, str]) -> None:
        self.channel, theirs = socket.socketpair()
        with theirs:
            # Unbuffered, so that what Python and compiled code print comes whole and in order.
            command = [launcher.location.python, "-u", START_PROGRAM, str(theirs.fileno())]
            argv, env = launcher.wire(command, variables)
            self.process = start_marked(
                argv,
                launcher.scratch,
                cwd=launcher.cwd,
                env=env,
                umask=launcher.umask,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
            )
        self.printed = Capture(self.process.stdout, whole=True)
        self._poller = select.poll()
        self._poller.register(self.channel, select.POLLIN)
        self._poller.register(self.printed.descriptor, select.POLLIN)

    def ask(self, message: Message, timeout: float) -> Message | Ending:
        """The worker's reply, or how it was lost."""
        deadline = time.monotonic() + timeout
        try:
            self.channel.settimeout(timeout)
            self.channel.sendall(framed(message))
            return self._receive(deadline) or timed_out(timeout)
        except TimeoutError:
            return timed_out(timeout)
        except (ConnectionError, EOFError):
            return self._last_words(deadline)

    def _receive(self, deadline: float) -> Message | Ending | None:
        received = bytearray()
        while time.monotonic() < deadline:
            ready = dict(self._poller.poll(TICK_MILLISECONDS))
            if self.printed.descriptor in ready:
                self._read_printed()
            if self.printed.overflowed:
                return Ending(name="", problem=TOO_MUCH)
            if self.channel.fileno() in ready:
                chunk = self.channel.recv(2**16)
                if not chunk:
                    raise EOFError
                received += chunk
                if len(received) == HEADER_BYTES + body_size(received[:HEADER_BYTES]):
                    reply: Message = pickle.loads(received[HEADER_BYTES:])
                    return reply
            elif self.process.poll() is not None:
                raise EOFError
        return None

    def _read_printed(self) -> None:
        self.printed.read()
        if not self.printed.open:
            self._poller.unregister(self.printed.descriptor)

    def _last_words(self, deadline: float) -> Ending:
        while self.process.poll() is None and time.monotonic() < deadline:
            self.printed.read()
            time.sleep(0.005)
        self.printed.read()
        if self.process.returncode is None:
            return Ending(name="", problem="closed the file that its worker answers on")
        return died(self.process.returncode)


def died(status: int) -> Ending:
    """The ending of a call whose process ended with this status before it answered."""
    return Ending(name=status_name(status), problem=f"{describe_status(status)} before it returned")
