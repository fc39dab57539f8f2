"""A program that imports the harness once, then forks to run each command that it is sent.

`tests.support.forking` starts it and is its only client.
"""

import atexit
import gc
import importlib
import io
import os
import pkgutil
import signal
import sys
import tempfile
import threading
from contextlib import redirect_stdout, suppress
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle

# The harness imports these only when it needs them, so walking its modules does not load them.
LAZY_LIBRARIES = ("httpcore", "psutil", "rich.console", "rich.progress", "tomlkit")


def preload():
    import harness

    found = pkgutil.walk_packages(harness.__path__, "harness.")
    for name in [*(module.name for module in found), *LAZY_LIBRARIES]:
        if not name.endswith("__main__"):
            with suppress(Exception):  # It may need an extra. A command that uses it will say so.
                importlib.import_module(name)
    rehearse()
    gc.freeze()  # Or each fork would copy every page that the collector visits.


def rehearse():
    """typer loads much of what it needs only when it first parses a command line."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    sys.argv[1:] = ["--version"]
    with redirect_stdout(io.StringIO()):
        run_command()
    for number, handler in handlers.items():
        signal.signal(number, handler)


def serve(channel):
    """Answers each request with the command's process id, and then with its exit code."""
    while True:
        arguments, cwd, env = channel.recv()
        streams = [recv_handle(channel) for _ in range(3)]
        pid = os.fork()
        if pid == 0:
            channel.close()
            adopt_streams(streams)
            adopt_surroundings(arguments, cwd, env)
            leave(run_command())
        for descriptor in streams:
            os.close(descriptor)
        channel.send(pid)
        channel.send(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


def adopt_streams(streams):
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
        os.close(descriptor)
    sys.stdin = sys.__stdin__ = reopened(sys.stdin)
    sys.stdout = sys.__stdout__ = reopened(sys.stdout)
    sys.stderr = sys.__stderr__ = reopened(sys.stderr)


def reopened(stream):
    """A stream remembers things about its old file, such as whether it can seek."""
    settings = {"encoding": stream.encoding, "errors": stream.errors, "closefd": False}
    return open(stream.fileno(), stream.mode, 1 if stream.line_buffering else -1, **settings)


def adopt_surroundings(arguments, cwd, env):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    sys.argv[:] = ["harness", *arguments]
    sys.path.insert(0, os.getcwd())  # As `python -m` does.
    # One core means one job by default. A real affinity would also tie the sides to that core.
    os.sched_getaffinity = lambda pid: {0}


def run_command():
    """The exit code that Python would give."""
    try:
        importlib.import_module("harness.cli").main()
    except SystemExit as ending:
        if isinstance(ending.code, int | None):
            return ending.code or 0
        print(ending.code, file=sys.stderr)
        return 1
    except BaseException:
        sys.excepthook(*sys.exc_info())
        return 1
    return 0


def leave(code):
    """Does what Python does at exit, except the slow freeing of every module."""
    try:
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
    except BaseException:
        code = 120  # Python's own code for a failure at exit.
    os._exit(code)


if __name__ == "__main__":
    client = Connection(int(sys.argv[1]))
    preload()
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        serve(client)
