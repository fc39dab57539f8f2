"""Turning what else an execution did into outputs."""

import json
import re
from collections import Counter

from msgspec.structs import replace

from harness.config import Suite, asked_for
from harness.errors import UnreadableError
from harness.model import OBSERVABLES, Outcome, Output, Traffic
from harness.sides.tokens import PathTokens

_LONGEST_NOTED = 2**20
# A place in a side's code. One in the case's own files is part of what the side has to say.
_CODE = rb"(?!@harness-(?:input|output)@)\S+"
_PLACES_IN_CODE = re.compile(
    rb"^Traceback \(most recent call last\):\n(?:  .*\n)+"
    rb"|^(?:\tat [\w$.<>/]+\(.*\)|\t\.\.\. \d+ more|    at (?:.*\()?%(code)s:\d+:\d+\)?)\n"
    rb"|^%(code)s\.py:\d+: (?P<warning>\w*Warning: .*\n)(?:  \S.*\n)?"
    rb"| at (?:-e|%(code)s\.p[lm]) line \d+(?:, <\S*> (?:line|chunk) \d+)?\.$" % {b"code": _CODE},
    re.MULTILINE,
)


class Observer:
    """Adds to one side's outcomes what its suite observes.

    Where the suite has no `observe`, the same is kept apart, so that the run can mention it.
    """

    def __init__(self, suite: Suite, of_the_driver: frozenset[str], tokens: PathTokens) -> None:
        self._compared = suite.observe is not None
        self._tokens = tokens
        asked = asked_for(suite) if self._compared else OBSERVABLES
        self._names = {*asked} & {"files", "requests", *of_the_driver}
        self._outputs = frozenset(OBSERVABLES[name].output for name in self._names)
        self.looks_at_files = "files" in self._names
        self.compares_files = self._compared and self.looks_at_files

    def add(self, outcome: Outcome, seen: dict[str, bytes]) -> Outcome:
        """`seen` is by name in `observe`."""
        if outcome.status == "error" or outcome.ending == "timeout":
            return outcome  # How far a side had come when it was stopped is chance.
        if outcome.status == "ok":
            seen.pop("errors", None)
        outputs = {
            OBSERVABLES[name].output: Output(self._cleaned(name, content))
            for name, content in seen.items()
            if content and name in self._names and (self._compared or len(content) < _LONGEST_NOTED)
        }
        if not self._compared:
            return replace(outcome, unobserved=outputs) if outputs else outcome
        if taken := self._outputs & outcome.outputs.keys():
            raise UnreadableError(
                f"has an output named {min(taken)}, a name that `observe` takes; rename it"
            )
        return replace(outcome, outputs=outcome.outputs | outputs, observed=self._outputs)

    def _cleaned(self, name: str, content: bytes) -> bytes:
        content = self._tokens.apply(content)
        if OBSERVABLES[name].is_json:
            return content
        content = _PLACES_IN_CODE.sub(lambda found: found["warning"] or b"", content)
        return content.decode(errors="backslashreplace").encode()


def describe_requests(traffic: Traffic | None) -> bytes:
    """The content of `(requests)`. Counts are words, so that no `epsilon` can cover one."""
    if traffic is None or not traffic.calls:
        return b""
    counts = Counter(call.exchange for call in traffic.calls)
    sent = {name: "sent once" if n == 1 else f"sent {n} times" for name, n in counts.items()}
    writes = [call for call in traffic.calls if call.method not in ("GET", "HEAD")]
    parts = {
        "times_sent": json.dumps(sent, sort_keys=True),
        "order_of_writes": json.dumps([call.exchange for call in writes]),
        "open_bodies": f"[{', '.join(call.body for call in traffic.calls if call.body)}]",
    }
    fields = ",\n".join(f'  "{key}": {value}' for key, value in parts.items())
    return f"{{\n{fields}\n}}\n".encode()
