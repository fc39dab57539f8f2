"""Child processes: reading what they print, and ending them with all that they started."""

import os
import signal
import subprocess
from contextlib import suppress
from typing import IO

from harness.system.printed_text import KEPT_END
from harness.system.strays import end_strays

PRINT_LIMIT = 256 * 2**20
TICK_MILLISECONDS = 50
TOO_MUCH = (
    f"printed more than {PRINT_LIMIT >> 20} MiB and was stopped; write large results to {{output}}"
)


class Capture:
    """What comes out of one pipe: all of it, or only its start and its end."""

    def __init__(self, pipe: IO[bytes] | None, *, whole: bool) -> None:
        assert pipe is not None
        self.descriptor = pipe.fileno()
        self.open = True
        self._whole = whole
        self._kept = bytearray()
        self._size = 0
        os.set_blocking(self.descriptor, False)

    @property
    def overflowed(self) -> bool:
        return self._size > PRINT_LIMIT

    def read(self) -> None:
        with suppress(BlockingIOError):
            chunk = os.read(self.descriptor, 2**20)
            self.open = bool(chunk)
            self._size += len(chunk)
            self._kept += chunk
            if not self._whole:  # It keeps more than `printed_ends` does, which marks the gap.
                del self._kept[KEPT_END + 1 : -KEPT_END]

    def take(self) -> bytes:
        kept, self._kept, self._size = bytes(self._kept), bytearray(), 0
        return kept


def status_name(status: int) -> str:
    if status >= 0:
        return str(status)
    try:
        return signal.Signals(-status).name
    except ValueError:
        return f"SIG{-status}"


def describe_status(status: int) -> str:
    return f"exited with code {status}" if status >= 0 else f"was killed by {status_name(status)}"


def end_group(process: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    for pipe in (process.stdout, process.stderr):
        if pipe is not None:
            pipe.close()


def end_tree(process: "subprocess.Popen[bytes]", scratch: str) -> None:
    """Also the descendants that left the process group."""
    import psutil

    descendants = []
    if process.poll() is None:
        with suppress(psutil.Error):
            descendants = psutil.Process(process.pid).children(recursive=True)
    end_group(process)
    for descendant in descendants:
        with suppress(psutil.Error):
            descendant.kill()
    end_strays(scratch)
