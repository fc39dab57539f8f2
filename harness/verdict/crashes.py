"""The error that a crashed side printed, and what crashes with the same error share."""

import re
from typing import NamedTuple

from harness.model import CaseResult, Cause
from harness.wording import uncoloured

_PYTHON_ERROR = re.compile(
    r'^  File "(.*)", line (\d+).*\n(?:  (?!File ").*\n)*(\S.*)', re.MULTILINE
)
_NAMED_ERROR = re.compile(
    r'^(?:Exception in thread ".*?" )?[\w.$:]*(?:Error|Exception)\b.*', re.MULTILINE
)
_WORDED_ERROR = re.compile(
    r"^(?!\s|warning\b).*\b(?:error|exception|fatal|panic|panicked)\b.*",
    re.MULTILINE | re.IGNORECASE,
)
_FRAME = re.compile(r"^\s+at (.+)", re.MULTILINE)
_DATA = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*"|`[^`]*`)|[^\s:]*[/\d][^\s:]*""")
_LONGEST_LINE = 300
_SHARED_WORDS = 3


class Crash(NamedTuple):
    error: str
    """The line that says what went wrong."""
    signature: str
    """The same for the same error on another input."""
    family: str
    """Coarser, for errors whose messages keep differing because they quote the input."""


def crash_of(result: CaseResult) -> Crash | None:
    """Nothing, unless a side ended in an error and printed something about it."""
    if result.cause is not Cause.REPLAY_ERROR:
        return None
    # What a side printed before it ran out of time is not the reason.
    sides = [s for s, run in result.executions.items() if run.failed and run.ending != "timeout"]
    for side in sorted(sides, reverse=True):
        execution = result.executions[side]
        stderr, stdout = _lines(result.stderr.get(side, "")), _lines(execution.stdout)
        error, frame = _error_in(stderr) or _error_in(stdout) or ("", "")
        if not error and execution.ending.isdigit():
            error = stderr.strip().rpartition("\n")[2].strip()
        if error and execution.ending:
            words = _DATA.sub("*", error).split()
            family = words[: 1 if frame else _SHARED_WORDS]
            return Crash(error, *(" ".join([*sides, frame, *each]) for each in (words, family)))
    return None


def _lines(printed: str) -> str:
    return "".join(f"{line[:_LONGEST_LINE]}\n" for line in uncoloured(printed).splitlines())


def _error_in(printed: str) -> tuple[str, str] | None:
    """The error, with the frame that raised it. Python prints it last, and most others first."""
    if tracebacks := _PYTHON_ERROR.findall(printed):
        file, line, error = tracebacks[-1]
        return error, f"{file}:{line}"
    if found := _NAMED_ERROR.search(printed) or _WORDED_ERROR.search(printed):
        frame = _FRAME.search(printed, found.end())
        return found[0], frame[1] if frame else ""
    return None
