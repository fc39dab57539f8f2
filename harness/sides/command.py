"""A side that is a command."""

import os
import shlex
from contextlib import suppress
from functools import cached_property
from itertools import dropwhile
from pathlib import Path

from msgspec.structs import replace

from harness.errors import PrerequisiteError
from harness.sides.case_folder import CaseFolder
from harness.sides.driver import Driver, Identity
from harness.sides.ending import Ending
from harness.sides.location import executable_key
from harness.sides.placeholders import fill_text, fill_words
from harness.sides.running import run_command


class CommandDriver(Driver):
    """A new process for each execution."""

    observes = frozenset({"stderr", "errors"})
    _programs: dict[str, str]

    def start(self) -> None:
        self._programs = {}

    def run(self, case: CaseFolder) -> Ending:
        launcher, cwd = self.launcher, self.launcher.cwd_for(case)
        name, *arguments = fill_words(self.side.command or (), case.lookup_exact)
        if launcher.cwd_varies or name not in self._programs:
            self._programs = {name: launcher.location.program(name, cwd)}
        argv = [self._programs[name], *arguments]
        if launcher.watch is not None:
            launcher.watch.saw_command(argv)
        stdin = self._stdin(case)
        argv, env = launcher.wire(argv, {"PWD": str(cwd), **launcher.variables_for(case)})
        ending = run_command(
            argv,
            cwd=cwd,
            env=env,
            stdin=stdin,
            timeout=float(launcher.suite.timeout),
            scratch=launcher.scratch,
            keep_stdout=launcher.suite.result is not False,
            umask=launcher.umask,
            observe=launcher.suite.observe != (),
            refusals=[str(reject) for reject in launcher.suite.rejects],
        )
        return replace(ending, command=(name, *arguments))

    def _stdin(self, case: CaseFolder) -> str | None:
        if self.side.stdin is None:
            return None
        path, text = f"{case.folder}/stdin", fill_text(self.side.stdin, case.lookup_exact)
        Path(path).write_bytes(text.encode(errors="surrogatepass"))
        return path

    def identity(self) -> Identity:
        return self._identity

    @cached_property
    def _identity(self) -> Identity:
        location, command = self.launcher.location, self.side.command or ()
        name, *arguments = map(location.fixed, command)
        with suppress(PrerequisiteError):
            name = executable_key(location.program(name))
        if os.path.basename(name).startswith("python"):
            arguments = _as_script(arguments, location.cwd)
        paths = {word: os.path.join(location.cwd, word) for word in arguments}
        real = {word: os.path.realpath(at) for word, at in paths.items() if os.path.isfile(at)}
        words = [name, *(real.get(word, word) for word in arguments)]
        return Identity(call=shlex.join(command), entry_point=words)


def _as_script(arguments: list[str], cwd: Path) -> list[str]:
    """Python's arguments, without what only respells the call of one script."""
    arguments = list(dropwhile(lambda word: word in ("-u", "-B"), arguments))
    if arguments[:1] == ["-m"] and arguments[1:] and os.path.isfile(cwd / f"{arguments[1]}.py"):
        return [f"{arguments[1]}.py", *arguments[2:]]
    return arguments
