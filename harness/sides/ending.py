"""How a call of a side ended."""

from msgspec import Struct

from harness.model import Output, SentRequest
from harness.values import Outline


class Ending(Struct, frozen=True, kw_only=True):
    """How a call ended, before the suite's `ok_codes` and `rejects` are applied."""

    name: str
    """An exit code, a signal's name, an exception's name or `timeout`; empty for a fault."""
    aliases: tuple[str, ...] = ()
    finished: bool = False
    """It ran to its own end, so its exit code can mean success."""
    result: bytes | None = None
    result_is_json: bool = False
    result_name: str | None = None
    """Where `result` can be read under no other name."""
    field_names: Outline = {}
    """Those of the named tuples in `result`."""
    problem: str = ""
    command: tuple[str, ...] = ()
    stdout: str = ""
    stderr: str = ""
    seconds: float = 0.0
    processor_seconds: float | None = None
    """For `max_slowdown`, which cannot pass a side that leaves it out."""
    outputs: dict[str, bytes] = {}
    """By name, for a side that has more than one result."""
    database: Output | None = None
    """All that the side left in its `database`."""
    requests: tuple[SentRequest, ...] = ()
    observed: dict[str, bytes] = {}
    """By its name in `observe`, what else the driver saw. One that it cannot see is left out."""


def timed_out(seconds: float) -> Ending:
    return Ending(name="timeout", problem=f"did not finish within {seconds:g} s")
