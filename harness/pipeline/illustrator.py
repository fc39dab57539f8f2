"""Which failing cases get pictures. Drawing takes time and room, so a job draws only some."""

import re
from collections import Counter
from collections.abc import Mapping

from msgspec.structs import replace

from harness.formats import draw, drawable
from harness.model import CaseResult, Kind, Outcome, SideName

_MOST_EXAMPLES = 60
_MOST_EXAMPLES_OF_A_CHANGE = 8
_MOST_OTHERS = 10
_MOST_BYTES = 20_000_000
_DIGITS = re.compile(r"\d+")

_Change = tuple[str, str, Kind]


class Illustrator:
    """Draws each case that may become a cause's example, and the first few of the others."""

    def __init__(self) -> None:
        self._smallest_input: dict[_Change, int] = {}
        self._times_drawn: Counter[_Change] = Counter()
        self._examples = self._others = self._bytes = 0

    def illustrated(self, result: CaseResult, outcomes: Mapping[SideName, Outcome]) -> CaseResult:
        differences = result.baseline_differences
        if len(outcomes) < 2 or self._bytes > _MOST_BYTES or not (wanted := drawable(differences)):
            return result
        outputs = {found.output for found in wanted.values()}
        changes = {
            (_DIGITS.sub("*", found.output), found.pattern, found.kind)
            for found in differences
            if found.output in outputs
        }
        if self._examples < _MOST_EXAMPLES and self._takes_the_lead(changes, result.input_bytes):
            self._examples += 1
        elif self._others < _MOST_OTHERS:
            self._others += 1
        else:
            return result
        scenes = draw(wanted, outcomes["legacy"].outputs, outcomes["rewrite"].outputs)
        self._bytes += sum(scene.size for scene in scenes)
        return replace(result, scenes=scenes)

    def _takes_the_lead(self, changes: set[_Change], size: int) -> bool:
        """Whether no case so far showed one of these changes on an input as small."""
        led = [
            change
            for change in changes
            if size < self._smallest_input.get(change, size + 1)
            and self._times_drawn[change] < _MOST_EXAMPLES_OF_A_CHANGE
        ]
        self._smallest_input |= dict.fromkeys(led, size)
        self._times_drawn.update(led)
        return bool(led)
