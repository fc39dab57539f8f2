"""A side that is a Python function, called on a warm worker."""

import pickle
import select
import socket
import subprocess
import time
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from harness.config import builders_of
from harness.sides.arguments import ArgumentMaker
from harness.sides.case_folder import CaseFolder
from harness.sides.child.messages import HEADER_BYTES, body_size, framed
from harness.sides.driver import Driver, Identity
from harness.sides.ending import Ending, timed_out
from harness.sides.launcher import Launcher
from harness.system.processes import (
    TICK_MILLISECONDS,
    TOO_MUCH,
    Capture,
    describe_status,
    end_group,
    end_tree,
    printed_ends,
    status_name,
)
from harness.system.strays import start_marked

_PROGRAM = str(Path(__file__).with_name("child") / "start.py")
_LEAST_IMPORT_SECONDS = 60.0

Message = dict[str, Any]


class FunctionDriver(Driver):
    """Its worker starts with the first case, and again if it is lost or its variables change."""

    observes = frozenset({"stderr", "errors", "arguments", "types"})

    def __init__(self, launcher: Launcher) -> None:
        super().__init__(launcher)
        name, suite = self.side.function or "", launcher.suite
        self._files: set[str] = set()
        self._identity = Identity(call=name, entry_point=name, files=self._files, dimensions=None)
        self._timeout = float(suite.timeout)
        self._arguments = ArgumentMaker(self.side)
        self._builders = builders_of(self.side)
        self._wants_json = str(suite.result).endswith(".json") or suite.baseline == "expected"
        self._worker: _WorkerProcess | None = None
        self._started_with: dict[str, str] = {}
        """The case's own variables that the function was last imported under."""
        self._failed_to_load: Ending | None = None

    def identity(self) -> Identity:
        return self._identity

    def run(self, case: CaseFolder) -> Ending:
        variables = self.launcher.variables_for(case)
        request = {
            **self._arguments.for_case(case),
            "cwd": str(self.launcher.cwd_for(case)),
            "env": variables,
            "seed": case.seed,
            "folder": case.folder,
            "keep_result": self.launcher.suite.result is not False,
            "wants_json": self._wants_json,
            "output": case.output,
            "timed": self.launcher.suite.max_slowdown is not None,
        }
        self._load_under(variables)
        if self._worker is None:
            assert self._failed_to_load is not None
            return self._failed_to_load
        reply = self._worker.ask(request, self._timeout)
        printed = self._worker.printed.take()
        if isinstance(reply, Ending):
            self._discard()
            return _with_words(reply, printed, {})
        self._files.update(reply.get("files", ()))
        if reply.get("retire"):
            self.close()
        return _with_words(_ending(reply), printed, reply)

    def close(self) -> None:
        if self._worker is not None:
            # A worker that saw its channel close would begin to exit, and be killed in the middle
            # of an exit handler, such as the one that writes coverage.py's data.
            end_group(self._worker.process)
            self._worker.channel.close()
            self._worker = None

    def _discard(self) -> None:
        if self._worker is not None:
            end_tree(self._worker.process, self.launcher.scratch)
            self.close()

    def _load_under(self, variables: dict[str, str]) -> None:
        """A module, or Python itself, may read a variable only once, as it starts."""
        usual = self.launcher.env
        own = {key: text for key, text in variables.items() if usual.get(key) != text}
        del own["TMPDIR"]  # It is new for each execution, and any private folder will do.
        if own != self._started_with:
            self.close()
            self._started_with, self._failed_to_load = own, None
        if self._worker is None and self._failed_to_load is None:
            self._load()

    def _load(self) -> None:
        location, timeout = self.launcher.location, max(self._timeout, _LEAST_IMPORT_SECONDS)
        try:
            self._worker = _WorkerProcess(self.launcher, self._started_with)
        except (OSError, ValueError) as error:
            self._failed_to_load = Ending(name="", problem=f"could not be started ({error})")
            return
        setup = {
            "function": self.side.function,
            "builders": self._builders,
            "path": list(map(str, location.import_folders)),
            "isolated": self.launcher.suite.isolation == "case",
        }
        reply = self._worker.ask(setup, timeout)
        printed = self._worker.printed.take()
        if isinstance(reply, dict) and "raised" not in reply:
            self._files.update(reply.pop("files"))
            self._identity = replace(self._identity, **reply)
            return
        self._discard()
        ending = reply if isinstance(reply, Ending) else _ending(reply)
        names = " or ".join([self._identity.call, *self._builders])
        # It has no name, so that no `rejects` entry can take a failed import for a refused input.
        self._failed_to_load = Ending(
            name="",
            problem=f"could not load {names}: it {ending.problem}",
            stderr=_with_traceback(printed, reply if isinstance(reply, dict) else {}),
        )


class _WorkerProcess:
    def __init__(self, launcher: Launcher, variables: dict[str, str]) -> None:
        self.channel, theirs = socket.socketpair()
        with theirs:
            # Unbuffered, so that what Python and compiled code print comes whole and in order.
            command = [launcher.location.python, "-u", _PROGRAM, str(theirs.fileno())]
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
        return _died(self.process.returncode)


def _ending(reply: Message) -> Ending:
    if "exit" in reply:
        return Ending(
            name=str(reply["exit"]),
            finished=True,
            result=reply.get("result"),
            result_is_json="json" in reply,
            result_name=reply.get("name"),
            field_names=reply.get("field_names", {}),
            problem=describe_status(reply["exit"] & 0xFF),
        )
    if "raised" in reply:
        name, qualified = reply["raised"]
        return Ending(name=name, aliases=(qualified,), problem=f"raised {name}")
    if "died" in reply:
        return _died(reply["died"])
    problem = (
        f"returned a value that cannot be stored ({reply['unstorable']}); "
        "return text, bytes, plain data or objects that hold such data"
    )
    return Ending(name="", problem=problem)


def _died(status: int) -> Ending:
    return Ending(name=status_name(status), problem=f"{describe_status(status)} before it returned")


def _with_words(ending: Ending, printed: bytes, reply: Message) -> Ending:
    """With what the function printed, and all else that `observe` may ask for."""
    printed += reply.get("last_words", "").encode(errors="backslashreplace")
    # An exit code has no text of its own, so what was printed says why, as it does for a command.
    errors = reply.get("errors", b"" if ending.name == "0" else printed)
    seen = {"stderr": printed, "errors": errors}
    seen |= {name: reply.get(name, b"") for name in ("arguments", "types")}
    return replace(
        ending,
        stderr=_with_traceback(printed, reply),
        seconds=reply.get("seconds", 0.0),
        processor_seconds=reply.get("processor_seconds"),
        observed={name: content for name, content in seen.items() if content},
    )


def _with_traceback(printed: bytes, reply: Message) -> str:
    return printed_ends(printed + reply.get("traceback", "").encode(errors="backslashreplace"))
