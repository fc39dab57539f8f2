"""Clearing away an older report, which could be taken for the answer of a call that gave none."""

from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from harness.system.reports import is_report

_FLAGS = ("--json", "--junit", "--markdown", "--html")
_COMMANDS = ("run", "gate", "merge", "compare")


def remove_old_reports(arguments: list[str]) -> None:
    """Reads the arguments itself, since they may be just what was wrong."""
    if not arguments or arguments[0] not in _COMMANDS:
        return
    words = [
        part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])
    ]
    after = list(pairwise(words))
    inputs = [Path(word).resolve() for flag, word in after if flag not in (*_FLAGS, "--config")]
    for report in (Path(word).resolve() for flag, word in after if flag in _FLAGS):
        if is_report(report) and not any(map(report.is_relative_to, inputs)):
            with suppress(OSError):
                report.unlink()
