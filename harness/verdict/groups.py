"""Differences that read as one cause, and how they are counted."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from harness.model import NEVER_SENT, CaseResult, Cause, Difference, Kind
from harness.verdict.harm import Harm
from harness.verdict.wildcards import is_markup

_MOST_PLACES = 50


class Group(Struct, kw_only=True, eq=False):
    """Differences of one kind at one pattern, or several such groups folded into their parent.

    Its example is the case with the smallest input. A folded group has that of its first member.
    """

    suite: str
    output: str
    pattern: str
    kind: Kind
    cause: Cause
    issue: int | None
    harm: Harm
    example: Difference
    example_case: str
    example_bytes: int
    cases: int = 0
    differences: int = 0
    places: dict[str, int] = {}
    """How many differences were at each of the first narrower patterns that it stands for."""
    what: str = ""
    """What happened, where the example's own message does not say it: `12 keys added`."""
    members: tuple["Group", ...] = ()
    """The groups that were folded into it, the worst first. None of them has members."""
    problem: str = ""
    """Between two runs of one side, which side that was."""
    drawing: str = ""
    """The selector of the SVG drawing that it is in."""
    decides: bool = False
    """It gave some case its verdict, and is not only listed beside an unstable output."""

    @property
    def is_consequence(self) -> bool:
        """It follows from another cause, which is the one to read."""
        return self.example.detail == NEVER_SENT and self.harm is not Harm.BROKEN

    @property
    def rank(self) -> tuple[bool, bool, Harm, int]:
        """Open causes come before accepted ones, then the most harmful, then the commonest."""
        return self.issue is not None, self.is_consequence, self.harm, -self.cases


class GroupKey(NamedTuple):
    """What the differences of one group share."""

    suite: str
    output: str
    pattern: str
    kind: Kind
    cause: Cause
    issue: int | None
    message: str
    """In markup, where an element and its text have one place."""
    harm: Harm
    """This and the rest split a group of the JSON report into the causes that people read."""
    problem: str
    drawing: str


class Sighting(NamedTuple):
    """The differences of one case that are alike."""

    key: GroupKey
    first: Difference
    differences: int


class GroupCounts:
    """Totals and an example for each key. Unless it is `split`, a key ends before its `harm`."""

    def __init__(self, *, split: bool) -> None:
        self._width = None if split else GroupKey._fields.index("harm")
        self._groups: dict[tuple[object, ...], Group] = {}

    def get(self, key: GroupKey) -> Group | None:
        return self._groups.get(key[: self._width])

    def add(self, result: CaseResult, sightings: Iterable[Sighting]) -> None:
        """Counts all the differences of one case."""
        seen = set()
        for key, first, count in sightings:
            group = self._with_example(key, result, first)
            group.differences += count
            group.cases += group not in seen
            group.harm = min(group.harm, key.harm)
            group.decides |= key.cause in (result.cause, Cause.INTENTIONAL_REGRESSION)
            seen.add(group)
            if first.pattern in group.places or len(group.places) < _MOST_PLACES:
                group.places[first.pattern] = group.places.get(first.pattern, 0) + count

    def finish(self) -> list[Group]:
        """In markup, a group that turned out to have one place is called by all of it."""
        for group in self._groups.values():
            if is_markup(group.example) and len(group.places) == 1:
                (group.pattern,) = group.places
        return list(self._groups.values())

    def _with_example(self, key: GroupKey, result: CaseResult, found: Difference) -> Group:
        group = self.get(key)
        if group is None:
            group = self._groups[key[: self._width]] = Group(
                suite=key.suite,
                output=key.output,
                pattern=key.pattern,
                kind=key.kind,
                cause=key.cause,
                issue=key.issue,
                harm=key.harm,
                example=found,
                example_case=result.case,
                example_bytes=result.input_bytes,
                problem=key.problem,
                drawing=key.drawing,
            )
        elif result.input_bytes < group.example_bytes:
            group.example, group.example_case = found, result.case
            group.example_bytes = result.input_bytes
        return group
