"""A function side that is tried on thousands of inputs a second. Its answers decide nothing."""

import os
import pickle
import socket
import subprocess
import tempfile
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from harness.config import Suite, builders_of, in_sight
from harness.model import Case
from harness.sides.arguments import ArgumentMaker
from harness.sides.case_folder import CaseFolder, InputError
from harness.sides.child.messages import HEADER_BYTES, body_size, framed
from harness.sides.location import varies
from harness.sides.placeholders import fill_keywords, fill_value, names_in
from harness.sides.runner import Runner
from harness.sides.worker_process import START_PROGRAM
from harness.system.processes import end_group
from harness.system.strays import start_marked

_START = """import sys; del sys.path[0]
import importlib, runpy
start = runpy.run_path(sys.argv[2]); start["mount"]()
importlib.import_module(start["ROOT"] + ".sides.child.probing").main()"""
_FILLED = {"json", "*json", "input", "text", "case", "seed", "root", "python"}

Call = tuple[Any, Any, Any, tuple[str, str] | None]
"""Arguments, keywords, a name for each, and for `{input}` a path with its text."""


class ProbeLostError(Exception):
    """The probe's own process ended."""


class Answer(NamedTuple):
    """How one call in a probe ended."""

    status: str
    """As an outcome's, or `lost` if it hung, died or ran out of memory."""
    ending: str
    name: str | None
    result: bytes | None
    observed: tuple[bytes, ...]
    news: tuple[int, int, set[int], list[tuple[Any, Any]], object] | None
    """If it reached anything new: how new, its steps, its branches and the values it compared."""


def can_be_probed(suite: Suite) -> bool:
    """Whether both sides are functions that need nothing but their arguments, or one file."""
    around = suite.setup or suite.teardown or suite.fixtures or suite.databases
    if around or suite.in_place or suite.serial or suite.result is False:
        return False
    return all(
        side.kind == "function"
        and not (side.setup or side.teardown or any(map(varies, [side.cwd, *side.env.values()])))
        and {name.partition(".")[0] for name in names_in(side.templates)} <= _FILLED
        for side in suite.sides.values()
    )


class _Unwritten(CaseFolder):
    """It only names `{input}`, which the probe writes when the call's turn comes."""

    name = file = ""

    def lookup(self, name: str) -> Any:
        if name != "input":
            return super().lookup(name)
        self.file = f"{self.folder}/{self.name}"
        return self.file


class Probe:
    """One side, in the interpreter, folder and environment that `runner` gives it."""

    def __init__(self, runner: Runner, folder: str) -> None:
        """`folder` is for `{input}`. Two sides that take turns may share it."""
        self._folder = folder
        self._launcher = launcher = runner.driver.launcher
        self._names: dict[tuple[object, ...], object] = {}
        self._channel, theirs = socket.socketpair()
        self._incoming = self._channel.makefile("rb")
        with theirs, tempfile.TemporaryFile("a+b", dir=launcher.scratch) as printed:
            command = [
                launcher.location.python,
                "-u",
                "-c",
                _START,
                str(theirs.fileno()),
                START_PROGRAM,
            ]
            argv, env = launcher.wire(command, {})
            self._process = start_marked(
                argv,
                launcher.scratch,
                cwd=launcher.cwd,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=printed,
                pass_fds=[theirs.fileno()],
            )

    def load(self, examples: Sequence[Call]) -> dict[str, range]:
        """Returns the files whose branches it records, with the numbers of those."""
        location, suite = self._launcher.location, self._launcher.suite
        setup = {
            "function": location.side.function,
            "builders": builders_of(location.side),
            "path": list(map(str, location.import_folders)),
            "root": str(location.code_root),
            "wants_json": str(suite.result).endswith(".json"),
            "ok_codes": suite.ok_codes,
            "rejects": set(map(str, suite.rejects)),
            "observed": in_sight(suite),
            "examples": examples,
        }
        return dict(self._ask(setup))

    def call_for(self, case: Case, text: str) -> Call | None:
        """For `case` with this text in it. `None` if it lacks what a placeholder asks for."""
        location, side = self._launcher.location, self._launcher.location.side
        folder = _Unwritten(self._folder, location.root, location, replace(case, line=text), False)
        folder.name = "case.json" if case.line is not None else os.path.basename(str(case.path))
        try:
            args = fill_value(side.args, folder.lookup)
            kwargs = fill_keywords(side.kwargs, folder.lookup) if side.kwargs else {}
        except InputError:
            return None
        form = (len(args), *kwargs)
        if form not in self._names:
            self._names[form] = ArgumentMaker(side).for_case(folder)["names"]
        content = text if case.line is None else f"{text}\n"
        return args, kwargs, self._names[form], (folder.file, content) if folder.file else None

    def answers(self, calls: Sequence[Call], *, apart: bool) -> list[Answer]:
        """With `apart`, each call is made in a process of its own."""
        return list(map(Answer._make, self._ask((calls, apart))["answers"]))

    def close(self) -> None:
        self._incoming.close()
        self._channel.close()
        end_group(self._process)

    def _ask(self, message: object) -> Any:
        try:
            self._channel.sendall(framed(message))
            size = body_size(self._incoming.read(HEADER_BYTES))
            return pickle.loads(self._incoming.read(size))
        except (ConnectionError, EOFError, pickle.UnpicklingError):
            raise ProbeLostError from None
