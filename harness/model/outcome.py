"""How one execution of one side ended."""

from typing import Literal, NamedTuple

from msgspec import Struct

from harness.model.exchange import SentRequest
from harness.model.observed import OBSERVED_OUTPUTS
from harness.model.output import Output
from harness.model.verdict import Cause

_WITH_HEADERS = " with the headers "


class Traffic(Struct, frozen=True):
    """What one execution asked of the cloud fixtures."""

    class Call(NamedTuple):
        """One request that an exchange answered."""

        exchange: str
        method: str
        body: str = ""
        """As JSON, where the exchange takes any body."""

    used: frozenset[str] = frozenset()
    """A readable, stable name for each exchange that was served."""
    misses: tuple[str, ...] = ()
    """For each request that had no answer, why not and what to do."""
    stored: bool = False
    """It is a snapshot's, which may be from a release whose names told no headers."""
    calls: tuple["Traffic.Call", ...] = ()

    @staticmethod
    def name(exchange: str, headers: dict[str, str]) -> str:
        """For `used`: an exchange, with the headers that count and that its fixture leaves open."""
        listed = "; ".join(f"{name}: {value}" for name, value in headers.items())
        return f"{exchange}{_WITH_HEADERS}{listed}" if headers else exchange

    def unshared(self, other: "Traffic") -> frozenset[str]:
        """The exchanges that only one of the two used."""
        if self.stored and not any(_WITH_HEADERS in name for name in self.used):
            return self.used ^ {name.partition(_WITH_HEADERS)[0] for name in other.used}
        return self.used ^ other.used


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
    command: tuple[str, ...] = ()
    """The words of the command that ran, for a report."""
    stdout: str = ""
    stderr: str = ""
    """Both hold only the start and the end, for a report."""
    seconds: float = 0.0
    processor_seconds: float | None = None
    traffic: Traffic | None = None
    requests: tuple[SentRequest, ...] = ()
    """Those that a service was sent."""
    changed: tuple[str, ...] = ()
    """Under `in_place`, the files that are not as they were in the case."""
    stray_file: str = ""
    """A file that it wrote beside `{input}` or `{output}`, in words."""
    observed: frozenset[str] = frozenset()
    """The outputs that `observe` looked for. One with nothing to say is not in `outputs`."""
    unobserved: dict[str, Output] = {}
    """In a suite without `observe`, the outputs that it would add."""

    @property
    def own_outputs(self) -> dict[str, Output]:
        """The result and the files."""
        return {name: output for name, output in self.outputs.items() if name not in self.observed}

    @property
    def content(self) -> dict[str, Output]:
        """The outputs that can make a case count as compared."""
        return {
            name: output
            for name, output in self.outputs.items()
            if name not in self.observed or OBSERVED_OUTPUTS[name].holds_content(output)
        }

    @property
    def with_silent_outputs(self) -> dict[str, Output]:
        """The outputs, and an empty one for each that was observed and had nothing to say."""
        silent = self.observed - ({"(error)"} if self.status == "ok" else set())
        return self.outputs | {name: self.observed_output(name) for name in silent}

    def observed_output(self, name: str) -> Output:
        return self.outputs.get(name) or Output(OBSERVED_OUTPUTS[name].empty)
