"""The probe: it calls a function on whole batches of inputs, and tells what each one reached.

Each batch runs in a fork, which writes down one answer after another. So when an input kills the
fork, the probe knows which it was, and goes on with the next in a new one.
"""

from __future__ import annotations

import contextlib
import gc
import os
import pickle
import random
import resource
import select
import signal
import sys
import tempfile
import time
import types
from collections import Counter
from collections.abc import Iterator
from typing import Any

from . import instrumenting
from .calling import awaited, built, exited, returned
from .loading import Modules, load
from .messages import receive, send
from .observing import Arguments, as_json, error_text, forget_warnings, show_warnings
from .worker import flush

NEW_BRANCH, NEW_PATH, NEW_GAP = range(3)
_MOST_SOURCE_BYTES = 600_000
_MOST_ADDED_BYTES = 512 * 2**20
_FEW_FEATURES = 100
_LEAST_PATIENCE = 0.03
_WAITING = 15
"""A call that waits, and does not compute, is given this many times as long."""


def main() -> None:
    descriptor = int(sys.argv[1])
    os.set_inheritable(descriptor, False)
    with open(descriptor, "rb") as incoming, open(descriptor, "wb", closefd=False) as outgoing:
        setup = receive(incoming)
        sys.path[:0] = setup["path"]
        sys.argv[:] = [setup["function"]]
        show_warnings()
        caller = Caller(setup)
        branches = caller.prepare(pickle.dumps(setup["examples"]), setup["root"])
        if any(status == "lost" for status, *_ in answer_all(caller, setup["examples"], False)):
            return  # It does not survive a fork, as a library with threads may not.
        caller.seen.clear()
        send(outgoing, branches)
        while batch := receive(incoming):
            send(outgoing, {"answers": answer_all(caller, *batch)})


class Hung(BaseException):
    """It must get past the function's own handlers."""


class Caller:
    """Calls the function in a probe, and tells what each call reached that none had before."""

    def __init__(self, setup: dict[str, Any]) -> None:
        self._setup = setup
        self._modules = Modules()
        self._function = load(setup["function"])
        self._builders = {name: load(name) for name in setup["builders"]}
        self._observed = setup["observed"]
        self._ticks = -1
        """How often the timer has found the present call running; -1 between calls."""
        self._first_tick = 0.0
        self.patience = _LEAST_PATIENCE
        self.seen: set[Any] = set()

    def prepare(self, examples: bytes, root: str) -> dict[str, range]:
        """Instruments the side's own files, and those of the libraries that the examples run."""
        for request in pickle.loads(examples):
            self.answer(request)  # What runs only once, such as an import, guides nothing.
        ran: set[str] = set()
        for request in pickle.loads(examples):
            started = time.process_time()
            with contextlib.suppress(BaseException):
                sys.settrace(lambda frame, *_: ran.add(frame.f_code.co_filename))
                try:
                    self._call(request)
                finally:
                    sys.settrace(None)
            self.patience = max(self.patience, 20 * (time.process_time() - started))
        own = {file for file in self._modules.new_files() if _is_own(file, root)}
        ranked = sorted(own | ran, key=lambda file: (file not in ran, file not in own, file))
        branches = instrumenting.instrument(list(_affordable(ranked)))
        gc.freeze()
        return branches

    def answer(self, request: Any) -> tuple[Any, ...]:
        """How the call ended, its result, what else is observed, and what was new in it."""
        args, kwargs, names, _ = request
        watched = "arguments" in self._observed
        arguments = watched and Arguments(names, [*args, *kwargs.values()], are_data=True)
        if "stderr" in self._observed:
            forget_warnings()
            os.ftruncate(2, 0)
        instrumenting.forget()
        status, ending, reply = self._ending(request)
        if status not in ("ok", "rejected"):
            return status, ending, None, None, (), None
        if arguments:
            reply["arguments"] = as_json(arguments.changes())
        if "stderr" in self._observed:
            reply["stderr"] = os.pread(2, 2**16, 0)
        observed = tuple(reply.get(name) or b"" for name in self._observed)
        name = reply.get("name") or ("result.json" if "json" in reply else "result.txt")
        result = reply.get("result")
        return status, ending, name, result, observed, self._news(result)

    def tick(self, *_: object) -> None:
        if self._ticks < 0:
            return
        self._ticks += 1
        if self._ticks == 1:
            self._first_tick = time.process_time()
        elif self._ticks > _WAITING or time.process_time() - self._first_tick > self.patience / 2:
            raise Hung

    def _call(self, request: Any) -> Any:
        args, kwargs, _, input = request
        if input:
            with open(input[0], "wb") as file:
                file.write(input[1].encode())
        if self._builders:
            args, kwargs = built(args, self._builders), built(kwargs, self._builders)
        return awaited(self._function(*args, **kwargs))

    def _ending(self, request: Any) -> tuple[str, str, dict[str, Any]]:
        try:
            try:
                self._ticks = 0
                reply = self._reply(self._call(request))
            finally:
                self._ticks = -1
        except Hung:
            return "lost", "timeout", {}
        except MemoryError:
            return "lost", "MemoryError", {}
        except SystemExit as error:
            reply = exited(error)
        except BaseException as error:
            kind = type(error)
            reply = {"raised": [kind.__name__, f"{kind.__module__}.{kind.__qualname__}"]}
            reply["errors"] = error_text(error)
        if reply.get("exit") in self._setup["ok_codes"]:
            return "ok", str(reply["exit"]), reply
        names = reply.get("raised") or [str(reply.get("exit", ""))]
        return (
            ("error" if self._setup["rejects"].isdisjoint(names) else "rejected"),
            names[0],
            reply,
        )

    def _reply(self, value: Any) -> dict[str, Any]:
        if type(value) is int and abs(value) < 2**64:  # The commonest result needs no converter.
            return {"exit": 0, "result": b"%d\n" % value, "json": True}
        steps = len(instrumenting.trail)
        reply = returned(value, self._setup["wants_json"])
        if not isinstance(value, types.GeneratorType):
            del instrumenting.trail[steps:]  # The converter may share a library with the side.
        return reply

    def _news(self, result: bytes | None) -> tuple[Any, ...] | None:
        trail, seen = instrumenting.trail, self.seen
        new: set[Any] = instrumenting.gaps - seen
        rank = NEW_GAP
        counts = Counter(trail).items()
        often = [
            (branch, -count if count < 4 else -count.bit_length() - 1) for branch, count in counts
        ]
        if paths := {*often, *zip(trail, trail[1:])} - seen:
            branches = set(trail) - seen
            new |= paths | branches
            rank = NEW_BRANCH if branches else NEW_PATH
        # A table can tell inputs apart without a branch. Then only the result shows it.
        if result and len(result) < 40 and result not in seen and len(seen) < _FEW_FEATURES:
            new.add(result)
            rank = min(rank, NEW_PATH)
        if not new:
            return None
        seen |= new
        return rank, len(trail), set(trail), instrumenting.compared(), new


def answer_all(caller: Caller, requests: list[Any], apart: bool) -> list[Any]:
    """With `apart`, no input sees the state that another left."""
    answers: list[Any] = []
    while len(answers) < len(requests):
        some = requests[len(answers) :][: 1 if apart else None]
        with tempfile.TemporaryFile() as file:
            status = _in_a_fork(caller, some, file.fileno())
            file.seek(0)
            given = list(_read_all(file))
        for *_, news in given:
            caller.seen |= news[-1] if news else set()
        if len(given) < len(some):
            given.append(("lost", status, None, None, (), None))
        answers += given
    return answers


def _in_a_fork(caller: Caller, requests: list[Any], answers: int) -> str:
    """Returns how it ended."""
    alive, held = os.pipe()
    child = os.fork()
    if not child:
        try:
            _answer_each(caller, requests, answers)
        finally:
            os._exit(0)
    os.close(held)
    size, ended = -1, False
    while not ended and size != (size := os.fstat(answers).st_size):
        ended = bool(select.select([alive], [], [], 2 * _WAITING * caller.patience)[0])
    os.close(alive)
    with contextlib.suppress(OSError):
        os.killpg(child, signal.SIGKILL)
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    return "died" if ended else "timeout"


def _answer_each(caller: Caller, requests: list[Any], answers: int) -> None:
    os.setpgid(0, 0)
    os.ftruncate(2, 0)
    _limit_memory()
    signal.signal(signal.SIGALRM, caller.tick)
    signal.setitimer(signal.ITIMER_REAL, caller.patience, caller.patience)
    random.seed(0)
    process = os.getpid()
    for request in requests:
        answer = caller.answer(request)
        if os.getpid() != process:
            return  # The function forked, and only one process may answer.
        os.write(answers, pickle.dumps(answer, 4))
    flush()


def _limit_memory() -> None:
    with contextlib.suppress(OSError, ValueError), open("/proc/self/statm") as file:
        most = int(file.read().split()[5]) * resource.getpagesize() + _MOST_ADDED_BYTES
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))


def _read_all(file: Any) -> Iterator[Any]:
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(file)


def _is_own(file: str, root: str) -> bool:
    return file.startswith(root + os.sep) and "site-packages" not in file


def _affordable(files: list[str]) -> Iterator[str]:
    left, ours = _MOST_SOURCE_BYTES, os.path.dirname(__file__)
    for file in files:
        is_source = file.endswith(".py") and os.path.isfile(file) and not file.startswith(ours)
        if is_source and os.path.getsize(file) <= left:
            left -= os.path.getsize(file)
            yield file
