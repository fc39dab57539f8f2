"""The process of a server that the harness starts."""

import fcntl
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from harness.sides.launcher import Launcher
from harness.sides.service.errors import PortLostError, ServiceError
from harness.sides.service.listeners import Listener, is_taken, listener_under
from harness.system.printed_text import GAP, KEPT_END
from harness.system.processes import PRINT_LIMIT, describe_status, end_tree
from harness.system.processor_time import seconds_so_far
from harness.system.strays import start_marked

_GRACE_SECONDS = 1.0
_DYING_SECONDS = 0.2
_IN_USE = re.compile(rb"(?i)EADDRINUSE|already in use")
_COLOUR = re.compile(rb"\x1b\[[\d;]*m")


def pauses() -> Iterator[float]:
    """Between two looks at a server that is starting. They grow with the time that it has taken."""
    started = time.monotonic()
    while True:
        yield min(0.01 + (time.monotonic() - started) / 10, 0.5)


class Server:
    """Its log goes to a file, so that it never waits for a reader."""

    def __init__(
        self, argv: list[str], cwd: Path, env: dict[str, str], port: int, launcher: Launcher
    ) -> None:
        self._port = port
        self._scratch = scratch = launcher.scratch
        self._listener: Listener | None = None
        self._log = tempfile.TemporaryFile("a+b", buffering=0, dir=scratch)  # noqa: SIM115
        # `tempfile` does not heed the "a", and an emptied log would then start with a hole.
        fcntl.fcntl(self._log, fcntl.F_SETFL, os.O_APPEND)
        try:
            self._process = start_marked(
                argv,
                scratch,
                cwd=cwd,
                env=env,
                umask=launcher.umask,
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=subprocess.STDOUT,
            )
        except (OSError, ValueError) as error:
            self._log.close()
            raise ServiceError(f"could not be started ({error})") from None

    def await_origin(self, seconds: float) -> str:
        """Where it listens, once it does. Nothing is ever sent to another process on its port."""
        deadline = time.monotonic() + seconds
        waits = pauses()
        while not (is_taken(self._port) or self.trouble()):
            if time.monotonic() > deadline:
                raise ServiceError(f"did not listen on {{port}} within {seconds:g} s")
            time.sleep(next(waits))
        self._listener = listener_under(self._process.pid, self._port)
        if self._listener is None:
            raise self._why_not_listening()
        host = self._listener.host
        return f"http://{f'[{host}]' if ':' in host else host}:{self._port}"

    def _why_not_listening(self) -> ServiceError:
        if self._process.poll() == 0:
            return ServiceError("exited with code 0 at once; a server must stay in the foreground")
        if is_taken(self._port) or _IN_USE.search(self._log_ends()):
            return PortLostError()
        return ServiceError(f"{self.last_trouble() or 'closed its port'} before it was ready")

    def trouble(self) -> str:
        """What shows, at a glance, that it is no use waiting for it."""
        if (status := self._process.poll()) is not None:
            return describe_status(status)
        if os.fstat(self._log.fileno()).st_size > PRINT_LIMIT:
            return f"printed more than {PRINT_LIMIT >> 20} MiB and was stopped"
        return ""

    def last_trouble(self) -> str:
        """After a broken connection: a process closes its sockets a moment before it is gone."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_DYING_SECONDS)
        return self.trouble()

    def require_own_port(self) -> None:
        """Raises unless whatever answers on its port is still this server."""
        if self._listener and self._listener.is_surely_open and not self.trouble():
            return
        found = listener_under(self._process.pid, self._port)
        if found and self._listener and found.host == self._listener.host and not self.trouble():
            self._listener = found
        elif trouble := self.last_trouble():
            raise ServiceError(trouble)
        else:
            raise PortLostError() if is_taken(self._port) else ServiceError("closed its port")

    def processor_seconds(self) -> float | None:
        """All that it has used since it started."""
        return seconds_so_far(self._process.pid)

    def take_log(self) -> bytes:
        """The start and the end of what it has printed since the last call, without colours."""
        if ends := self._log_ends():
            self._log.truncate(0)
        return _COLOUR.sub(b"", ends)

    def _log_ends(self) -> bytes:
        log = self._log.fileno()
        size = os.fstat(log).st_size
        if size <= 2 * KEPT_END:
            return os.pread(log, size, 0)
        return os.pread(log, KEPT_END, 0) + GAP + os.pread(log, KEPT_END, size - KEPT_END)

    def ask_to_stop(self) -> None:
        """Gives it a moment to finish what it is writing."""
        with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            os.killpg(self._process.pid, signal.SIGTERM)
            self._process.wait(_GRACE_SECONDS)

    def close(self) -> None:
        """Ends it, with all that it started."""
        end_tree(self._process, self._scratch)
        self._log.close()
