"""A side that is a Python function, called on a warm worker."""

from msgspec.structs import replace

from harness.config import builders_of
from harness.sides.arguments import ArgumentMaker
from harness.sides.case_folder import CaseFolder
from harness.sides.driver import Driver, Identity
from harness.sides.ending import Ending
from harness.sides.launcher import Launcher
from harness.sides.worker_process import Message, WorkerProcess, died
from harness.system.printed_text import printed_ends
from harness.system.processes import describe_status, end_group, end_tree

_LEAST_IMPORT_SECONDS = 60.0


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
        self._worker: WorkerProcess | None = None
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
            self._worker = WorkerProcess(self.launcher, self._started_with)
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
        return died(reply["died"])
    problem = (
        f"returned a value that cannot be stored ({reply['unstorable']}); "
        "return text, bytes, plain data or objects that hold such data"
    )
    return Ending(name="", problem=problem)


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
