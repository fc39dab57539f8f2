"""How one execution of one side ended."""

from typing import Literal

from msgspec import Struct

from harness.model.output import Output
from harness.model.verdict import Cause


class Traffic(Struct, frozen=True):
    """What one execution asked of the cloud fixtures."""

    used: frozenset[str] = frozenset()
    """A readable, stable name for each exchange that was served."""
    misses: tuple[str, ...] = ()
    """For each request that had no answer, why not and what to do."""


class Outcome(Struct, frozen=True, kw_only=True):
    """How one execution of one side ended."""

    status: Literal["ok", "rejected", "error"]
    ending: str = "0"
    """The exit code, exception name, signal name or `timeout`."""
    by: str = "command"
    """The kind of side."""
    outputs: dict[str, Output] = {}
    cause: Cause = Cause.REPLAY_ERROR
    """With `problem`, why the status is `error`."""
    problem: str = ""
    stderr: str = ""
    seconds: float = 0.0
    traffic: Traffic | None = None
    beside_input: str = ""
    """A file that it made or changed in the folder of `{input}`."""
