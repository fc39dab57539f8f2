"""Which cases and pictures the HTML report has room for. Every cause gets its share of both."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from harness.model import CaseResult, Verdict
from harness.verdict import Group, Problem, Run

_PICTURE_BYTES = 2_250_000
"""Base64 makes 3 MB of them."""


@dataclass(slots=True)
class ListedCase:
    """What is known of a case that does not plainly match, without holding its differences."""

    position: int
    name: str
    verdict: Verdict
    causes: tuple[int, ...]
    """The numbers of its causes, which count from 0 in the order of the page."""
    turn: int
    """0 for a cause's example, and otherwise how early it comes among the cases of a cause."""
    scene_sizes: Sequence[int] = ()
    scenes_shown: set[int] = field(default_factory=set)


class SceneOfCause(NamedTuple):
    entry: ListedCase
    number: int
    """Among the scenes of its case."""


class CaseList:
    """Reads the run once. `entries` are in the order in which they get room."""

    def __init__(self, run: Run) -> None:
        self._summary, causes = run.summary, run.summary.ranked
        self._numbers = {cause: number for number, cause in enumerate(causes)}
        self._example_names = [f"{cause.suite}/{example_of(cause)}" for cause in causes]
        self._seen: Counter[int] = Counter()
        self.examples: dict[int, ListedCase] = {}
        self.scenes: dict[int, SceneOfCause] = {}
        """For a cause, its example's scene, or failing that another case's."""
        self.entries = [self._entry(result) for result in run.cases if result.cause]
        for entry, _ in self.scenes.values():
            entry.turn = 0
        self.entries.sort(key=lambda entry: (entry.turn, entry.causes[:1]))

    def choose_scenes(self, listed: Sequence[ListedCase]) -> None:
        """Fills `scenes_shown`: one scene for each cause, and then the rest a case at a time."""
        for_causes = [scene for _, scene in sorted(self.scenes.items())]
        others = [(entry, number) for entry in listed for number in range(len(entry.scene_sizes))]
        room = _PICTURE_BYTES
        for entry, number in [*for_causes, *others]:
            if number not in entry.scenes_shown and entry.scene_sizes[number] <= room:
                room -= entry.scene_sizes[number]
                entry.scenes_shown.add(number)

    def _entry(self, result: CaseResult) -> ListedCase:
        numbers = sorted(self._numbers[cause] for cause in self._summary.causes_of(result))
        self._seen.update(numbers)
        turn = min((self._seen[number] for number in numbers), default=1)
        sizes = [scene.size for scene in result.scenes]
        entry = ListedCase(
            result.position, result.name, result.verdict, tuple(numbers), turn, sizes
        )
        for number in numbers:
            if self._example_names[number] == entry.name:
                self.examples[number], entry.turn = entry, 0
        for number, scene in self._scenes_by_cause(result).items():
            if number not in self.scenes or self.examples.get(number) is entry:
                self.scenes[number] = SceneOfCause(entry, scene)
        return entry

    def _scenes_by_cause(self, result: CaseResult) -> dict[int, int]:
        """For each cause, the first of the case's scenes that shows it."""
        titles = {scene.title: number for number, scene in enumerate(result.scenes)}
        shown: dict[int, int] = {}
        for found in result.differences if titles and not result.problem else ():
            scene = titles.get(f"{found.output}, {found.path}", titles.get(found.output))
            if scene is not None and (cause := self._summary.folded_of(result, found)):
                shown.setdefault(self._numbers[cause], scene)
        return shown


def example_of(cause: Group | Problem) -> str:
    return cause.example_case if isinstance(cause, Group) else cause.example.case
