"""A side that is a command."""

import os
import select
import shlex
import subprocess
import time
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from itertools import dropwhile
from pathlib import Path

from msgspec.structs import replace

from harness.errors import PrerequisiteError
from harness.sides.case_folder import CaseFolder
from harness.sides.driver import Driver, Identity
from harness.sides.ending import Ending, timed_out
from harness.sides.location import executable_key
from harness.sides.placeholders import fill_text, fill_words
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
from harness.system.processor_time import TimedExit
from harness.system.strays import start_marked

_GRACE_SECONDS = 2.0
_LEFT_RUNNING = "left a process running that could still add to its output; wait for it to finish"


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


def run_command(
    argv: list[str],
    *,
    cwd: Path,
    env: dict[str, str],
    stdin: str | None,
    timeout: float,
    scratch: str,
    keep_stdout: bool = True,
    umask: int = -1,
    observe: bool = False,
    refusals: Collection[str] = (),
) -> Ending:
    """`stdin` names a file. `scratch` holds the `TMPDIR` of this command and of no other.

    With `observe` all of stderr is kept, and so is the message of an ending in `refusals`.
    """
    started = time.perf_counter()
    with open(stdin or os.devnull, "rb") as source:
        try:
            process = start_marked(
                argv,
                scratch,
                cwd=cwd,
                env=env,
                umask=umask,
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except (OSError, ValueError) as error:
            return Ending(name="", problem=f"could not be started ({error})")
    stdout = Capture(process.stdout, whole=keep_stdout or bool(refusals))
    stderr = Capture(process.stderr, whole=observe)
    ending = None
    try:
        ending = _follow(process, stdout, stderr, timeout)
    finally:
        if ending is not None and ending.finished:
            end_group(process)
        else:
            end_tree(process, scratch)
    seconds, printed, warned = time.perf_counter() - started, stdout.take(), stderr.take()
    observed = {"stderr": warned} if observe else {}
    if ending.name in refusals:
        observed["errors"] = _message(printed, warned)
    return replace(
        ending,
        result=printed if keep_stdout and ending.name not in ("", "timeout") else None,
        stdout=printed_ends(printed),
        stderr=printed_ends(warned),
        seconds=seconds,
        observed=observed,
    )


def _message(stdout: bytes, stderr: bytes) -> bytes:
    """All that it printed, so that a message which moves to the other stream is another."""
    return b"[stdout]\n%s\n[stderr]\n%s" % (stdout, stderr) if stdout else stderr


def _follow(
    process: "subprocess.Popen[bytes]",
    stdout: Capture,
    stderr: Capture,
    timeout: float,
) -> Ending:
    deadline, end = time.monotonic() + timeout, TimedExit(process)
    pipes = {capture.descriptor: capture for capture in (stdout, stderr)}
    poller = select.poll()
    for descriptor in pipes:
        poller.register(descriptor, select.POLLIN)
    while (stdout.open or stderr.open) and time.monotonic() < deadline:
        for descriptor, _ in poller.poll(TICK_MILLISECONDS):
            pipes[descriptor].read()
            if not pipes[descriptor].open:
                poller.unregister(descriptor)
        if stdout.overflowed or stderr.overflowed:
            return Ending(name="", problem=TOO_MUCH)
        if process.returncode is None and end.poll() is not None:
            deadline = time.monotonic() + _GRACE_SECONDS
    if (status := end.wait(deadline)) is None:
        return timed_out(timeout)
    if stdout.open:
        return Ending(name="", problem=_LEFT_RUNNING)
    return Ending(
        name=status_name(status),
        finished=status >= 0,
        problem=describe_status(status),
        processor_seconds=end.processor_seconds,
    )
