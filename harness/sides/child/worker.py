"""The warm worker. It runs in the user's interpreter: Python 3.8+, standard library only."""

from __future__ import annotations

import contextlib
import gc
import importlib
import io
import os
import pickle
import platform
import random
import re
import signal
import stat
import sys
import time
import types
from importlib.machinery import SourceFileLoader
from typing import Any, BinaryIO

HEADER_BYTES = 8


def load_converter() -> Any:
    """By its path, and under no name that could hide a module of the user's."""
    path = os.path.join(os.path.dirname(__file__), "..", "..", "values", "to_json.py")
    converter = types.ModuleType("to_json")
    SourceFileLoader(converter.__name__, path).exec_module(converter)
    return converter.to_json


to_json = load_converter()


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
    modules = Modules()
    try:
        function = load(setup["function"])
    except BaseException as error:
        send(outgoing, raised(error))
        return
    send(outgoing, {**describe(function, setup["function"]), "files": modules.new_files()})
    worker = Worker(function, modules, setup["isolated"])
    while request := receive(incoming):
        send(outgoing, worker.answer(request))


def receive(channel: BinaryIO) -> Any:
    header = channel.read(HEADER_BYTES)
    return pickle.loads(channel.read(int.from_bytes(header, "big"))) if header else None


def send(channel: BinaryIO, message: dict[str, Any]) -> None:
    body = pickle.dumps(message, 4)
    channel.write(len(body).to_bytes(HEADER_BYTES, "big") + body)
    channel.flush()


def load(spec: str) -> Any:
    module, _, attributes = spec.partition(":")
    target: Any = importlib.import_module(module)
    for name in attributes.split("."):
        target = getattr(target, name.rstrip("()"))
        if name.endswith("()"):
            target = target()
    if not callable(target):
        raise TypeError(f"{spec} is not callable")
    return target


def describe(function: Any, spec: str) -> dict[str, Any]:
    module = sys.modules[spec.partition(":")[0]]
    code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    # Closures and methods share their code with others that behave differently.
    is_plain = isinstance(function, types.FunctionType) and not function.__closure__
    return {
        "file": code.co_filename if code else getattr(module, "__file__", None),
        "definition": f"{code.co_filename}:{code.co_firstlineno}" if code and is_plain else None,
        "prefix": os.path.realpath(sys.prefix),
        "dimensions": {
            "python": platform.python_version(),
            "platform": f"{sys.platform}-{platform.machine()}",
            **packages(),
        },
    }


def packages() -> dict[str, str]:
    """From the names of metadata folders: reading each one would cost more than most cases do."""
    found: dict[str, str] = {}
    for folder in filter(os.path.isdir, sys.path):
        for name in sorted(os.listdir(folder)):
            parts = re.fullmatch(r"(.+?)-(\d[^-]*)(-py[\d.]+)?\.(dist|egg)-info", name)
            if parts:
                found.setdefault("packages." + re.sub(r"[-_.]+", "-", parts[1]).lower(), parts[2])
    return found


class Modules:
    def __init__(self) -> None:
        self._seen = set(sys.modules)

    def new_files(self) -> list[str]:
        if len(sys.modules) == len(self._seen):
            return []
        modules = dict(sys.modules)
        new = [module for name, module in modules.items() if name not in self._seen]
        self._seen = set(modules)
        files = (getattr(module, "__dict__", {}).get("__file__") for module in new)
        return [os.path.abspath(file) for file in files if isinstance(file, str)]


class Worker:
    def __init__(self, function: Any, modules: Modules, isolated: bool) -> None:
        self._function = function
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
        process, started = os.getpid(), time.perf_counter()
        try:
            value = self._function(*request["args"], **request["kwargs"])
            if isinstance(value, types.CoroutineType):
                value = importlib.import_module("asyncio").run(value)
            seconds = time.perf_counter() - started
            reply = encoded(value) if request["keep_result"] else {"exit": 0}
        except BaseException as error:
            seconds = time.perf_counter() - started
            reply = exited(error) if isinstance(error, SystemExit) else raised(error)
        flush(*(open_files() if request["output"] and is_in_use(request["output"]) else ()))
        if os.getpid() != process:
            os._exit(0)  # The function forked, and only one process may answer.
        return {**reply, "seconds": seconds, "files": self._modules.new_files()}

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


def has_children() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except (ChildProcessError, AttributeError):
        return False
    return True


def exited(error: SystemExit) -> dict[str, Any]:
    if error.code is None or isinstance(error.code, int):
        return {"exit": int(error.code or 0)}
    return {"exit": 1, "traceback": str(error.code)}


def raised(error: BaseException) -> dict[str, Any]:
    import traceback

    kind = type(error)
    frames = error.__traceback__
    while frames and is_plumbing(frames.tb_frame.f_code.co_filename):
        frames = frames.tb_next
    return {
        "raised": [kind.__name__, f"{kind.__module__}.{kind.__qualname__}"],
        "traceback": "".join(traceback.format_exception(kind, error, frames)),
    }


def is_plumbing(file: str) -> bool:
    return file == __file__ or "importlib" in file


def encoded(value: Any) -> dict[str, Any]:
    if isinstance(value, str):
        return {"exit": 0, "result": value.encode("utf-8", "surrogatepass")}
    if isinstance(value, (bytes, bytearray)):
        return {"exit": 0, "result": bytes(value)}
    try:
        text = to_json(value, stored=True) + "\n"
    except Exception as error:
        return {"unstorable": str(error)}
    return {"exit": 0, "result": text.encode("utf-8", "backslashreplace"), "json": True}


if __name__ == "__main__":
    main()
