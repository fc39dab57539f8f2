"""Remarks on what a single case left uncompared. They fail nothing."""

import json
from collections.abc import Iterator

from harness.config import Suite
from harness.model import Comparison, Kind, Outcome
from harness.sides import names_in
from harness.waivers import UNPAIRED


class Hints:
    """Says what a case of one suite left uncompared."""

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


def unpaired_outputs(comparison: Comparison, baseline: Outcome, rewrite: Outcome) -> Iterator[str]:
    """A renamed output is one removed and one added, and an exception can accept both unread."""
    found = {(each.kind, each.output) for each in comparison.differences}
    ours, theirs = baseline.own_outputs.keys(), rewrite.own_outputs.keys()
    removed = [name for name in ours - theirs if (Kind.REMOVED, name) in found]
    added = [name for name in theirs - ours if (Kind.ADDED, name) in found]
    if removed and added:
        old, new = (json.dumps(min(names), ensure_ascii=False) for names in (removed, added))
        yield f"{UNPAIRED}; if it was renamed, add to the suite: pairs = {{ {old} = {new} }}"
