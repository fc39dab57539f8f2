"""Starting another process of the harness, with a channel to it."""

import os
import socket
import subprocess
import sys
import tempfile
from multiprocessing.connection import Connection
from pathlib import Path

from harness.system.strays import start_marked

_START = "import sys; sys.path[:] = sys.argv[2:]; from {module} import serve; serve()"


def start_job(module: str, parent: Path) -> tuple[Connection, "subprocess.Popen[bytes]", str]:
    """Runs the module's `serve`, which finds the descriptor of its channel in `sys.argv[1]`.

    Returns our end of the channel, the process, and the new folder in `parent` that is its TMPDIR.
    """
    scratch = tempfile.mkdtemp(prefix="", dir=parent)
    ours, theirs = socket.socketpair()
    with theirs:
        program = _START.format(module=module)
        process = start_marked(
            [sys.executable, "-P", "-c", program, str(theirs.fileno()), *sys.path],
            scratch,
            env=os.environ | {"TMPDIR": f"{scratch}/"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
        )
    return Connection(ours.detach()), process, scratch
