"""Remarks on what a single case left uncompared. They fail nothing."""

from collections.abc import Iterator

from harness.config import Suite
from harness.model import Outcome
from harness.sides import names_in


class Hints:
    def __init__(self, suite: Suite) -> None:
        self._results = suite.result_names
        self._has_folder = "output" in names_in(suite.templates)
        self._has_legacy = suite.baseline != "expected"

    def of(self, baseline: Outcome, rewrite: Outcome) -> Iterator[str]:
        if not self._has_legacy or baseline.status != rewrite.status:
            return
        if rewrite.status == "rejected":
            if "(error)" not in rewrite.observed or baseline.by != rewrite.by:
                yield "both sides refused it, so only that was compared"
        elif self._has_folder and self._results >= {*baseline.own_outputs, *rewrite.own_outputs}:
            yield "neither side wrote a file under {output}, so only the result was compared"
