"""How each side of a case ran and what it printed, for every report."""

from collections.abc import Iterator
from typing import NamedTuple

from harness.model import CaseResult, Execution
from harness.system.printed_text import GAP
from harness.wording import counted, uncoloured


class Transcript(NamedTuple):
    """One side's share. Its texts are the user's, and not yet escaped."""

    side: str
    command: str
    """Empty, as `ending` is, where the case's verdict does not hang on how it ran."""
    ending: str
    """Such as `exit code 3`."""
    streams: dict[str, str]
    """What it printed, without colours, under `stdout` and `stderr`."""


def transcripts(result: CaseResult) -> list[Transcript]:
    """Those of the sides that failed, if some did; otherwise of each side that has one."""
    if result.passed:
        return []
    worked = {side for side, run in result.executions.items() if not run.failed}
    sides = result.executions.keys() | result.stderr.keys()
    if len(worked) < len(result.executions):
        sides -= worked
    return [_transcript(result, side) for side in sorted(sides)]


def start_and_end(printed: str, each: int) -> list[str]:
    """Its lines, with one that says what is left out between the first and the last `each`."""
    lines = [line for line in printed.splitlines() if line.strip(" ^~")]
    if len(lines) <= 2 * each + 1:
        return lines
    middle = lines[each:-each]
    amount = "more lines" if GAP.decode().strip() in middle else counted(len(middle), "line")
    return [*lines[:each], f"… {amount} left out", *lines[-each:]]


def transcript_lines(result: CaseResult, each: int) -> Iterator[tuple[str, bool]]:
    """Each line, with whether it is one that a side printed."""
    for side, command, ending, streams in transcripts(result):
        if command:
            yield f"{side} ran: {command}", False
        if ending:
            yield f"{side} ended with {ending}{'' if streams else ', and printed nothing'}", False
        for name, printed in streams.items():
            yield f"{side} printed{' to stdout' if name == 'stdout' else ''}:", False
            yield from ((line, True) for line in start_and_end(printed, each))


def _transcript(result: CaseResult, side: str) -> Transcript:
    run = result.executions.get(side, Execution(command="", ending=""))
    printed = {"stdout": run.stdout, "stderr": result.stderr.get(side, "")}
    streams = {name: uncoloured(text) for name, text in printed.items() if text.strip()}
    ending = f"exit code {run.ending}" if run.ending.lstrip("-").isdigit() else run.ending
    return Transcript(side, run.command, ending, streams)
