"""Running one command to its end, within a time limit, and keeping what it prints."""

import os
import select
import subprocess
import time
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from harness.sides.ending import Ending, timed_out
from harness.system.printed_text import printed_ends
from harness.system.processes import (
    TICK_MILLISECONDS,
    TOO_MUCH,
    Capture,
    describe_status,
    end_group,
    end_tree,
    status_name,
)
from harness.system.processor_time import TimedExit
from harness.system.strays import start_marked

_GRACE_SECONDS = 2.0
_LEFT_RUNNING = "left a process running that could still add to its output; wait for it to finish"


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
