"""Looking in a suite's outputs for a place that is both hard and under a new freedom."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from harness.formats import Reading, Rulebook, with_members
from harness.gate.loosening.state import Reach
from harness.model import Outcome, SideName
from harness.pipeline import Assignment, Findings, Snapshots, Task, Work
from harness.rules import Rule, Scope, Tolerances, in_scope


class ReachSearch(Assignment, frozen=True, kw_only=True):
    """Its project has the rules of the merge base."""

    reaches: tuple[Reach, ...]


class ReachesFound(Struct, frozen=True):
    """What one case showed, or why it could not be looked at."""

    places: dict[Reach, str]
    """For each reach that is real in one case, a place where it is."""
    problem: str


class Searching(Work[ReachesFound]):
    """Both sides count: the rewrite may already have lost what a new `ignore` covers."""

    def do(self, task: Task) -> ReachesFound:
        self._places: dict[Reach, str] = {}
        return super().do(task)

    def investigate(self, findings: Findings) -> None:
        self.sides.execute(findings, "rewrite")
        if self.suite.baseline == "live":
            self.sides.execute(findings, "legacy")
        elif self.suite.baseline == "snapshot":
            self._snapshots.reference(findings)
        for side, outcome in findings.outcomes.items():
            for reach, rulebook, scope in self._questions:
                if place := next(_hard_places(outcome, side, rulebook, scope, reach), None):
                    self._places.setdefault(reach, place)

    def result(self, findings: Findings) -> ReachesFound:
        problem = next(iter(findings.problems.values()), "")
        return ReachesFound(self._places, problem)

    @cached_property
    def _snapshots(self) -> Snapshots:
        return Snapshots(self.assignment.project, self.suite)

    @cached_property
    def _questions(self) -> list[tuple[Reach, Rulebook, Scope]]:
        """To find a hard place inside a freedom, the freedom's place is made the only hard one."""
        assert isinstance(self.assignment, ReachSearch)
        rules, questions = self.assignment.project.tolerances.rules, []
        for reach in self.assignment.reaches:
            questions.append((reach, self.books.baseline, reach.freedom))
            if reach.from_above:
                marked = Tolerances(_hard_only_at(reach.freedom, rules))
                questions.append((reach, Rulebook(marked, suite=self.suite.name), reach.hard))
        return questions


def _hard_only_at(scope: Scope, rules: Sequence[Rule]) -> tuple[Rule, ...]:
    plain = (rule.keeping(lambda option: option.name not in ("hard", "class")) for rule in rules)
    mark = Rule(origin="the gate", options={"hard": True})
    return (
        *plain,
        mark if scope.kind == "whole" else replace(mark, **{scope.kind: (scope.place,)}),
    )


def _hard_places(
    outcome: Outcome, side: SideName, rulebook: Rulebook, scope: Scope, reach: Reach
) -> Iterator[str]:
    globs = [(glob,) for glob in (reach.freedom.output, reach.hard.output) if glob]
    for name, output in sorted(with_members(outcome.outputs, rulebook).items()):
        rules = rulebook.for_output(name)
        names = name, *rulebook.archives_around(name)
        if scope.kind in rules.places and all(any(in_scope(n, g) for n in names) for g in globs):
            with Reading(rules, side) as reading:
                values = reading.format.find(reading.read(output, side), scope.kind, scope.place)
                path = next((found.path for found in values if found.hard), None)
            if path is not None:
                yield f"{path} in {name}"
