"""Loosenings that turn out to touch a hard place, which only the sides' outputs can show."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing

from msgspec.structs import replace

from harness.config import Project, Selection, Side
from harness.errors import HarnessError
from harness.gate.blame import Blamed
from harness.gate.loosening.compare import rules_of
from harness.gate.loosening.snapshots import HARD_VALUE, moved_hard_value, unseen_hard_value
from harness.gate.loosening.state import Level, Loosening, Reach, State
from harness.gate.reaches import ReachSearch, Searching
from harness.model import CaseResult, Notice
from harness.pipeline import Assignment, Judging, Plan, Task, do_locally, make_plan
from harness.rules import Tolerances, is_hard
from harness.verdict import Run

_REACH_UNSEEN = (
    "{}: the gate could not see whether a new freedom reaches into a hard place\n{}\n"
    "run the gate where both sides can run"
)
_MOVE_UNSEEN = (
    "{}: the gate could not see whether a value at a hard place moved since the merge base\n{}"
)


class HardPlaces:
    """Runs a suite again only if it had a hard rule at the merge base, and was loosened."""

    def __init__(
        self, project: Project, base: State, merge_base: str, run: Run, jobs: int | None
    ) -> None:
        self._project = project
        self._base = base
        self._merge_base = merge_base
        self._run = run
        self._jobs = jobs
        self.notices: list[Notice] = []
        """For each suite whose hard places could not be looked at."""

    def applied_to(self, blamed: Sequence[Blamed]) -> list[Blamed]:
        """The same loosenings at their true levels, and those that running brought to light."""
        by_suite: dict[str, list[Blamed]] = defaultdict(list)
        for each in blamed:
            by_suite[each.loosening.suite].append(each)
        result: list[Blamed] = []
        for suite, own in by_suite.items():
            if suite in self._project.suites and any(map(is_hard, rules_of(self._base, suite))):
                own = [*self._with_reaches(suite, own), *self._moved_values(suite, own)]
            result += _under_one_issue(own)
        return result

    def _with_reaches(self, suite: str, blamed: list[Blamed]) -> list[Blamed]:
        reaches = tuple({reach: None for each in blamed for reach in each.loosening.reaches})
        if not reaches:
            return blamed
        plan = make_plan(self._project, Selection(suites=(suite,)))
        project = replace(self._project, tolerances=self._old_rules(suite))
        search = ReachSearch(project=project, suites=plan.suites, repeats=1, reaches=reaches)
        places: dict[Reach, str] = {}
        problem = ""
        with closing(do_locally(Searching, search, plan.tasks, self._jobs)) as batches:
            for seen in (result for done in batches for result in done.results):
                places, problem = seen.places | places, problem or seen.problem
                if len(places) == len(reaches):
                    break
        if problem and len(places) < len(reaches):
            self.notices.append(Notice("inconclusive", _REACH_UNSEEN.format(suite, problem)))
        return [
            Blamed(_as_hard(found, places[met[0]]), commits)
            if (met := [reach for reach in found.reaches if reach in places])
            else Blamed(found, commits)
            for found, commits in blamed
        ]

    def _moved_values(self, suite: str, blamed: list[Blamed]) -> Iterator[Blamed]:
        """Where the rewrite passes today, it must agree with the old legacy at each hard place."""
        causes = [each for each in blamed if _replaces_live_side(each.loosening)]
        if not causes:
            return
        commits = frozenset[str]().union(*(each.commits for each in causes))
        problem = ""
        try:
            legacy = self._old_legacy(suite, {each.loosening.item for each in causes})
            for result in self._failures_against(legacy, suite):
                if not result.verdict.is_judged:
                    problem = problem or result.problem or str(result.cause)
                elif hard := [found for found in result.differences if found.hard]:
                    yield Blamed(moved_hard_value(suite, result.case, hard), commits)
        except HarnessError as error:
            problem = str(error)
        if problem and self._project.strict:
            yield Blamed(unseen_hard_value(suite, "", problem), commits)
        elif problem:
            self.notices.append(Notice("warning", _MOVE_UNSEEN.format(suite, problem)))

    def _failures_against(self, legacy: Side, name: str) -> list[CaseResult]:
        """The cases that do not pass."""
        suite = replace(self._project.suites[name], legacy=legacy, baseline="live", parity=())
        project = replace(self._project, suites={name: suite}, tolerances=self._old_rules(name))
        plan = make_plan(self._project, Selection(suites=(name,)))
        assignment = Assignment(project=project, suites=plan.suites, repeats=1)
        tasks = {name: self._passing_old_cases(name, plan)}
        if not tasks[name]:
            return []
        with closing(do_locally(Judging, assignment, tasks, self._jobs)) as batches:
            results = (result for done in batches for result in done.results)
            return sorted((r for r in results if not r.passed), key=lambda r: r.position)

    def _old_legacy(self, name: str, changed_files: set[str]) -> Side:
        old, locked = self._base.suites[name], self._base.evidence[name].locked
        if old.legacy is None or "expected" in (old.baseline, self._project.suites[name].baseline):
            raise HarnessError("there is no legacy side to compare the rewrite with")
        if changed_files & set(map(os.path.normpath, old.legacy.adapters)):
            raise HarnessError("an adapter was changed, and only the work tree's can be run")
        commit = locked.refs.get("legacy") if locked else None
        return replace(old.legacy, ref=commit or old.legacy.ref or self._merge_base)

    def _old_rules(self, suite: str) -> Tolerances:
        lasting = (rule for rule in rules_of(self._base, suite) if not rule.issue)
        return Tolerances(tuple(replace(r, suite=(suite,) if r.suite else ()) for r in lasting))

    def _passing_old_cases(self, suite: str, plan: Plan) -> list[Task]:
        locked = self._base.evidence[suite].locked
        inputs = locked.cases if locked else {}
        passed = {r.case for r in self._run.cases if r.suite == suite and r.passed}
        return [
            task
            for task in plan.tasks[suite]
            if task.case.id in passed and inputs.get(task.case.id) == task.conditions.input
        ]


def _as_hard(found: Loosening, place: str) -> Loosening:
    return replace(found, level=Level.HARD, detail=f"it reaches a hard place: {place}")


def _replaces_live_side(found: Loosening) -> bool:
    family, key = found.subject[0], found.subject[-1]
    is_setting = family == "setting" and (key == "baseline" or key.startswith("legacy."))
    return is_setting or family in ("code", "ref")


def _under_one_issue(blamed: list[Blamed]) -> Iterator[Blamed]:
    """The issue for a moved hard value also stands for the edits by which its commit moved it."""
    moves = (each.commits for each in blamed if each.loosening.subject[0] == HARD_VALUE)
    movers = frozenset[str]().union(*moves)
    for found, commits in blamed:
        is_means = found.subject[0] in ("snapshot", "input") or _replaces_live_side(found)
        raised = commits & movers if is_means else frozenset()
        if raised:
            yield Blamed(replace(found, level=Level.HARD), raised)
        if commits - raised:
            yield Blamed(found, commits - raised)
