"""Signs that a case compared less than its suite's author meant it to."""

import re
from collections.abc import Iterator

from harness.config import Side, Suite
from harness.model import Outcome
from harness.sides import names_in

_NEAR_MISS = re.compile(
    r"(?<!\$)\{ ?(?:in|out|(?:input|output)[\w-]*|(?:in|out)_?(?:dir|file|path)) ?\}", re.I
)


class Hints:
    def __init__(self, suite: Suite) -> None:
        templates = [_templates(side) for side in (suite.legacy, suite.rewrite) if side]
        self._results = suite.result_names
        self._has_folder = "output" in names_in(templates)
        self._has_legacy = suite.baseline != "expected"
        self._misspelt = [
            f"{word} is not a placeholder, and was passed as it is; use {{input}} or {{output}}"
            for word in sorted({*_NEAR_MISS.findall(repr(templates))})
            if not names_in(word)
        ]

    def of(self, baseline: Outcome, rewrite: Outcome) -> Iterator[str]:
        yield from self._misspelt
        if not self._has_legacy or baseline.status != rewrite.status:
            return
        if rewrite.status == "rejected":
            yield "both sides refused it, so only that was compared"
        elif self._has_folder and self._results >= {*baseline.outputs, *rewrite.outputs}:
            yield "neither side wrote a file under {output}, so only the result was compared"


def _templates(side: Side) -> list[object]:
    return [side.command, side.args, side.kwargs, side.stdin, side.cwd, side.env, side.plugin]
