"""A side that is a Python function, called on a warm worker."""

import pickle
import select
import socket
import subprocess
import time
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from harness.sides.case_folder import CaseFolder, InputError
from harness.sides.driver import Driver, Identity
from harness.sides.ending import Ending, timed_out
from harness.sides.launcher import Launcher
from harness.sides.placeholders import fill_value
from harness.system.processes import (
    KEPT_TAIL,
    TICK_MILLISECONDS,
    TOO_MUCH,
    Capture,
    describe_status,
    end_group,
    end_tree,
    status_name,
)
from harness.system.strays import start_marked

_PROGRAM = str(Path(__file__).with_name("child") / "worker.py")
_HEADER_BYTES = 8
_LEAST_IMPORT_SECONDS = 60.0

Message = dict[str, Any]


class FunctionDriver(Driver):
    """Its worker starts with the first case, and again after it is lost."""

    def __init__(self, launcher: Launcher) -> None:
        super().__init__(launcher)
        name = self.side.function or ""
        self._files: set[str] = set()
        self._identity = Identity(call=name, entry_point=name, files=self._files, dimensions=None)
        self._timeout = float(launcher.suite.timeout)
        self._worker: _WorkerProcess | None = None
        self._failed_to_load: Ending | None = None

    def identity(self) -> Identity:
        return self._identity

    def run(self, case: CaseFolder) -> Ending:
        kwargs = fill_value(self.side.kwargs, case.lookup)
        if not isinstance(kwargs, dict):
            raise InputError(f"{self.side.kwargs} is not an object, which `kwargs` needs")
        request = {
            "args": fill_value(self.side.args, case.lookup),
            "kwargs": kwargs,
            "cwd": str(self.launcher.cwd_for(case)),
            "env": self.launcher.variables_for(case),
            "seed": case.seed,
            "folder": case.folder,
            "keep_result": self.launcher.suite.result is not False,
            "output": case.output,
        }
        if self._worker is None and self._failed_to_load is None:
            self.start()
        if self._worker is None:
            assert self._failed_to_load is not None
            return self._failed_to_load
        reply = self._worker.ask(request, self._timeout)
        printed = self._worker.printed.take_text()
        if isinstance(reply, Ending):
            self._discard()
            return replace(reply, stderr=printed)
        self._files.update(reply.get("files", ()))
        if reply.get("retire"):
            self.close()
        stderr = _tail(printed, reply)
        return replace(_ending(reply), stderr=stderr, seconds=reply.get("seconds", 0.0))

    def close(self) -> None:
        if self._worker is not None:
            self._worker.channel.close()
            end_group(self._worker.process)
            self._worker = None

    def _discard(self) -> None:
        if self._worker is not None:
            end_tree(self._worker.process, self.launcher.scratch)
            self.close()

    def start(self) -> None:
        location, timeout = self.launcher.location, max(self._timeout, _LEAST_IMPORT_SECONDS)
        self._worker = _WorkerProcess(self.launcher)
        path = [str(location.cwd), *location.pythonpath]
        isolated = self.launcher.suite.isolation == "case"
        setup = {"function": self.side.function, "path": path, "isolated": isolated}
        reply = self._worker.ask(setup, timeout)
        printed = self._worker.printed.take_text()
        if isinstance(reply, dict) and "raised" not in reply:
            self._files.update(reply.pop("files"))
            self._identity = replace(self._identity, **reply)
            return
        self._discard()
        ending = reply if isinstance(reply, Ending) else _ending(reply)
        # It has no name, so that no `rejects` entry can take a failed import for a refused input.
        self._failed_to_load = Ending(
            name="",
            problem=f"could not load {self.side.function}: it {ending.problem}",
            stderr=_tail(printed, reply if isinstance(reply, dict) else {}),
        )


class _WorkerProcess:
    def __init__(self, launcher: Launcher) -> None:
        self.channel, theirs = socket.socketpair()
        with theirs:
            argv, env = launcher.wire(
                [launcher.location.python, _PROGRAM, str(theirs.fileno())], {}
            )
            self.process = start_marked(
                argv,
                launcher.scratch,
                cwd=launcher.cwd,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
            )
        self.printed = Capture(self.process.stdout, whole=False)
        self._poller = select.poll()
        self._poller.register(self.channel, select.POLLIN)
        self._poller.register(self.printed.descriptor, select.POLLIN)

    def ask(self, message: Message, timeout: float) -> Message | Ending:
        """The worker's reply, or how it was lost."""
        deadline = time.monotonic() + timeout
        body = pickle.dumps(message, 4)
        try:
            self.channel.settimeout(timeout)
            self.channel.sendall(len(body).to_bytes(_HEADER_BYTES, "big") + body)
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
                if len(received) == _HEADER_BYTES + int.from_bytes(received[:_HEADER_BYTES], "big"):
                    reply: Message = pickle.loads(received[_HEADER_BYTES:])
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
        return _died(self.process.returncode)


def _ending(reply: Message) -> Ending:
    if "exit" in reply:
        return Ending(
            name=str(reply["exit"]),
            finished=True,
            result=reply.get("result"),
            result_is_json="json" in reply,
            problem=describe_status(reply["exit"] & 0xFF),
        )
    if "raised" in reply:
        name, qualified = reply["raised"]
        return Ending(name=name, aliases=(qualified,), problem=f"raised {name}")
    if "died" in reply:
        return _died(reply["died"])
    problem = (
        f"returned a value that cannot be stored ({reply['unstorable']}); "
        "return text, bytes or plain data"
    )
    return Ending(name="", problem=problem)


def _died(status: int) -> Ending:
    return Ending(name=status_name(status), problem=f"{describe_status(status)} before it returned")


def _tail(printed: str, reply: Message) -> str:
    text: str = (printed + reply.get("traceback", ""))[-KEPT_TAIL:]
    return text.encode(errors="backslashreplace").decode()
