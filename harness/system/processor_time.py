"""How much processor time a child process has used, with the processes that it started."""

import os
import subprocess
import time
from contextlib import suppress

_FIRST_PAUSE, _LONGEST_PAUSE = 0.0005, 0.05


class TimedExit:
    """Waits for a process in place of `Popen`, which drops the time that the system reports."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self._process = process
        self.processor_seconds: float | None = None

    def poll(self) -> int | None:
        """The exit status, once there is one."""
        if self._process.returncode is None:
            try:
                pid, status, used = os.wait4(self._process.pid, os.WNOHANG)
            except ChildProcessError:  # The program that embeds the harness ignores SIGCHLD.
                return self._process.poll()
            if pid:
                self._process.returncode = os.waitstatus_to_exitcode(status)
                self.processor_seconds = used.ru_utime + used.ru_stime
        return self._process.returncode

    def wait(self, deadline: float) -> int | None:
        """The exit status, or `None` if it still runs at that time of `time.monotonic`."""
        pause = _FIRST_PAUSE
        while (status := self.poll()) is None and time.monotonic() < deadline:
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
        return status


def seconds_so_far(pid: int) -> float | None:
    """Of a running process and its descendants, or `None` if the system does not tell."""
    import psutil

    try:
        root = psutil.Process(pid)
        seconds = 0.0
        for member in (root, *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                used = member.cpu_times()
                seconds += used.user + used.system + used.children_user + used.children_system
    except psutil.Error:
        return None
    return seconds
