"""The warm worker: it loads a function once, and calls it for one case after another."""

from __future__ import annotations

import contextlib
import gc
import importlib
import io
import os
import pickle
import random
import signal
import stat
import sys
import warnings
from typing import Any, BinaryIO

from .calling import call, raised
from .loading import Modules, describe, load, origin
from .messages import receive, send
from .observing import show_warnings
from .stopwatch import has_children


def main() -> None:
    descriptor = int(sys.argv[1])
    os.set_inheritable(descriptor, False)
    with open(descriptor, "rb") as incoming, open(descriptor, "wb", closefd=False) as outgoing:
        serve(incoming, outgoing)


def serve(incoming: BinaryIO, outgoing: BinaryIO) -> None:
    setup = receive(incoming)
    own_folder = os.path.dirname(__file__)
    sys.path[:] = setup["path"] + [entry for entry in sys.path if entry != own_folder]
    sys.argv[:] = [setup["function"]]
    show_warnings()
    modules = Modules()
    try:
        function = load(setup["function"])
        builders = {name: load(name) for name in setup["builders"]}
    except BaseException as error:
        send(outgoing, raised(error))
        return
    identity = describe(function, setup["function"])
    identity["builders"] = {name: origin(each) or name for name, each in builders.items()}
    send(outgoing, {**identity, "files": modules.new_files()})
    worker = Worker(function, builders, modules, setup["isolated"])
    while request := receive(incoming):
        send(outgoing, worker.answer(request))


class Worker:
    """Answers each request with one call of the function, in a fork where that is possible."""

    def __init__(
        self, function: Any, builders: dict[str, Any], modules: Modules, isolated: bool
    ) -> None:
        self._function = function
        self._builders = builders
        self._modules = modules
        self._isolated = isolated
        if "numpy" in sys.modules:
            importlib.import_module("numpy.random")  # Once here, and not in every fork.
        self._forks = isolated and can_fork()
        self._offsets = file_offsets() if self._forks else {}
        self._started_children = has_children()
        self._stderr = os.fstat(2).st_ino
        flush()
        gc.freeze()

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        if self._forks:
            return self._call_in_fork(request)
        reply = self._call(request)
        return {**reply, "retire": self._isolated or not self._is_as_it_was()}

    def _call_in_fork(self, request: dict[str, Any]) -> dict[str, Any]:
        # A file, because a pipe could be closed by the function or held open by its children.
        reply_path = os.path.join(request["folder"], "reply")
        for descriptor, offset in self._offsets.items():
            os.lseek(descriptor, offset, os.SEEK_SET)
        child = os.fork()
        if not child:
            try:
                os.setpgid(0, 0)
                reply = self._call(request)
                with open(reply_path, "wb") as file:
                    send(file, reply)
            except OSError as error:
                os.write(2, f"{error}\n".encode())
            finally:
                os._exit(0)
        _, status = os.waitpid(child, 0)
        with contextlib.suppress(OSError):
            os.killpg(child, signal.SIGKILL)
        unanswered = contextlib.suppress(OSError, EOFError, pickle.PickleError)
        with unanswered, open(reply_path, "rb") as file:
            if reply := receive(file):
                return dict(reply)
        return {"died": -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)}

    def _call(self, request: dict[str, Any]) -> dict[str, Any]:
        prepare(request)
        process = os.getpid()
        reply = call(self._function, self._builders, request)
        flush(*(open_files() if request["output"] and is_in_use(request["output"]) else ()))
        if os.getpid() != process:
            os._exit(0)  # The function forked, and only one process may answer.
        save_coverage()
        return {**reply, "files": self._modules.new_files()}

    def _is_as_it_was(self) -> bool:
        try:
            pipes_hold = os.fstat(1).st_ino == os.fstat(2).st_ino == self._stderr
            streams_hold = not (sys.stdout.closed or sys.stderr.closed)
        except (OSError, AttributeError):
            return False
        return pipes_hold and streams_hold and (self._started_children or not has_children())


def prepare(request: dict[str, Any]) -> None:
    os.chdir(request["cwd"])
    os.environ.update(request["env"])
    if "tempfile" in sys.modules:
        sys.modules["tempfile"].tempdir = None  # type: ignore[attr-defined]
    random.seed(request["seed"])
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(request["seed"])


def flush(*files: Any) -> None:
    for stream in (sys.stdout, sys.stderr, *files):
        with contextlib.suppress(Exception):
            stream.flush()


def save_coverage() -> None:
    """coverage.py saves as Python exits, which a worker and its forks never do."""
    if "coverage" in sys.modules:
        with contextlib.suppress(Exception), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They would count as printed by the function.
            sys.modules["coverage"].Coverage.current().save()


def is_in_use(folder: str) -> bool:
    """Whether a file in it is still open. This is quick, and a search of the heap is not."""
    held = set()
    for descriptor in map(int, os.listdir("/dev/fd")):
        with contextlib.suppress(OSError):
            held.add(os.fstat(descriptor).st_ino)
    paths = (os.path.join(below, name) for below, _, names in os.walk(folder) for name in names)
    return any(os.path.isfile(path) and os.stat(path).st_ino in held for path in paths)


def open_files() -> list[Any]:
    """Python would write these out at its exit, which comes only after the outputs are read."""
    buffered = {io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom}
    gc.unfreeze()  # Or a file that was opened on import would not be found.
    return [each for each in gc.get_objects() if type(each) in buffered]


def can_fork() -> bool:
    """Only the forking thread lives on in a fork, and macOS's system libraries forbid it."""
    try:
        names = []
        for thread in os.listdir("/proc/self/task"):
            with open(f"/proc/self/task/{thread}/comm", "rb") as file:
                names.append(file.read())
    except OSError:
        return False
    return sum(not name.startswith(b"jemalloc") for name in names) == 1


def file_offsets() -> dict[int, int]:
    """Forks share the position in each file that was opened on import."""
    offsets = {}
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        with contextlib.suppress(OSError):
            if stat.S_ISREG(os.fstat(descriptor).st_mode):
                offsets[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
    return offsets
