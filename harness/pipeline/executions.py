"""What a result keeps of how each side ran. A report travels, so secrets are hidden."""

import shlex
from collections.abc import Mapping

from harness.config import Suite
from harness.model import Execution, Outcome, SideName
from harness.sides import without_secrets
from harness.system.printed_text import KEPT_TAIL, printed_ends
from harness.wording import shortened

_LONGEST_WORD = 300
_LONGEST_COMMAND = 2000


def stderr_of(outcomes: Mapping[SideName, Outcome]) -> dict[str, str]:
    return {side: _ends(run.stderr) for side, run in outcomes.items() if run.stderr}


def executions_of(suite: Suite, outcomes: Mapping[SideName, Outcome]) -> dict[str, Execution]:
    """Only of the sides that ran or tried to: a snapshot is an outcome too."""
    return {
        side: Execution(
            command=_command(suite, side, run),
            ending=run.ending if run.by != "service" else "",
            failed=run.status == "error",
            stdout="(not text)" if "\0" in run.stdout else _ends(run.stdout),
        )
        for side, run in sorted(outcomes.items())
        if run.command or run.seconds or run.status == "error"
    }


def _command(suite: Suite, name: SideName, run: Outcome) -> str:
    """Empty where it never got as far as its call, as after a failed `setup`."""
    side, words = suite.side(name), run.command
    if side and run.by == "function":
        return side.function or ""
    if side and run.by == "service":
        words = tuple(side.command or ())
    shown = (shortened(without_secrets(word), _LONGEST_WORD) for word in words)
    return shortened(shlex.join(shown), _LONGEST_COMMAND)


def _ends(printed: str) -> str:
    return printed_ends(without_secrets(printed).encode(), KEPT_TAIL // 2)
