"""What a run will do: its cases, each checked against the lock, and its share of them."""

import math
import os
from collections.abc import Container
from pathlib import Path

from msgspec import Struct, field

from harness.config import (
    Project,
    Selection,
    Suite,
    check_contracts,
    list_cases,
    narrow,
    require_demands_in_force,
    select_suites,
)
from harness.errors import ConfigError
from harness.frozen import (
    Conditions,
    Lock,
    LockCheck,
    Noise,
    SuiteFixtures,
    SuiteSeeds,
    call_digests,
    digest_of,
    lfs_pointer_of,
    measure_case,
    read_lock,
    read_noise,
    sha256,
    why_stale,
    with_missing,
)
from harness.model import Case, Shard, Signs
from harness.pipeline.mistakes import refuse_mistakes
from harness.signs import signs_in_settings

_SAMPLED_CASES = 32


class Task(Struct, frozen=True, gc=False):
    """One case, with what it was found to be when the run was planned."""

    case: Case
    position: int
    conditions: Conditions
    input_bytes: int
    unlocked: str = ""
    """How the case departs from the lock."""
    lfs_pointer: str = ""
    """A file of the case, or a fixture, that Git LFS has not fetched."""
    seeds: str | None = None
    """A digest of the files that fill its databases."""

    @property
    def input_digest(self) -> str:
        """Of the case with its seeds."""
        return self.conditions.input + (self.seeds or "")


class SuitePlan(Struct, frozen=True, kw_only=True):
    corpus_cases: int
    selected_cases: int
    corpus_digest: str
    fixtures_digest: str | None
    noise: Noise | None
    """Only while it is current."""
    no_noise: str
    signs: Signs
    requests_left_out: int = 0
    sample: tuple[Case, ...] = ()
    """Some of the selected cases, the same in every job and shard."""


class Plan(Struct, frozen=True):
    suites: dict[str, SuitePlan]
    tasks: dict[str, list[Task]]
    locked: bool

    @property
    def size(self) -> int:
        return sum(map(len, self.tasks.values()))


class Assignment(Struct, frozen=True, kw_only=True):
    """All that a job needs besides its tasks."""

    project: Project
    suites: dict[str, SuitePlan]
    repeats: int = 2
    live: bool = False
    from_rewrite: bool = False
    fail_fast: bool = False
    pictures: bool = False
    """Whether failing cases are drawn, for an HTML report."""
    keep_in: Path | None = None
    """Where to keep the outputs that must outlast their case."""
    run: str = field(default_factory=lambda: os.urandom(8).hex())
    """Tells this run from any other, in every job and worker."""


def make_plan(
    project: Project, selection: Selection, only: Container[tuple[str, str]] | None = None
) -> Plan:
    """`only` narrows the selection to these pairs of suite and case."""
    lock = read_lock(project.root)
    locked = lock.suites if lock else {}
    listed = {
        suite.name: with_missing(suite.name, _cases(project, suite), locked.get(suite.name))
        for suite in select_suites(project, selection)
    }
    selected = narrow(listed, selection)
    require_demands_in_force(project, listed)
    plan = Plan({}, {}, lock is not None)
    for name, chosen in selected.items():
        cases = [case for case in chosen if only is None or (name, case.id) in only]
        if cases:
            suite = project.suites[name]
            refuse_mistakes(suite, listed[name])
            tasks = _tasks(project, suite, cases, lock, first_position=plan.size)
            plan.suites[name] = _suite_plan(project, suite, tasks, listed[name])
            plan.tasks[name] = tasks
    if not plan.tasks:
        raise ConfigError("no case selected: none of the last run's failures is among these cases.")
    return plan


def share_of(plan: Plan, shard: Shard) -> Plan:
    """Cases are dealt out in the order of their names' digests, so slow neighbours spread out."""
    dealt = [
        task.position
        for tasks in plan.tasks.values()
        for task in sorted(tasks, key=lambda task: sha256(task.case.id.encode()))
    ]
    ours = set(dealt[shard.index - 1 :: shard.count])
    if not ours:
        raise ConfigError(
            f"no case selected: {plan.size} cases do not fill {shard.count} shards. Use fewer."
        )
    tasks = {name: [t for t in listed if t.position in ours] for name, listed in plan.tasks.items()}
    return Plan(
        plan.suites, {name: listed for name, listed in tasks.items() if listed}, plan.locked
    )


def whole_corpus_digest(project: Project, suite: Suite) -> str:
    """Of every case and fixture, whatever is selected."""
    return _evidence_digest(_tasks(project, suite, list_cases(project.root, suite), None, 0))


def _cases(project: Project, suite: Suite) -> list[Case]:
    cases = list_cases(project.root, suite)
    if suite.baseline == "expected":
        check_contracts(cases, suite)
    return cases


def _tasks(
    project: Project, suite: Suite, cases: list[Case], lock: Lock | None, first_position: int
) -> list[Task]:
    fixtures = SuiteFixtures(project.root, suite)
    check = LockCheck(project.root, suite, lock, fixtures) if lock else None
    tasks, call, seeds = [], call_digests(suite), SuiteSeeds(project.root, suite)
    for position, case in enumerate(cases, first_position):
        digest, size = measure_case(project.root, case)
        frozen = digest_of(fixtures.of(case.id)) if suite.fixtures else None
        seeded = seeds.of(case)
        problem = check.problem(case, digest, seeded) if check else ""
        conditions = seeds.added_to(Conditions(digest, project.seed, frozen, *call), case)
        pointer = lfs_pointer_of(project.root, case, fixtures)
        of_seeds = digest_of(seeded) if seeded else None
        tasks.append(Task(case, position, conditions, size, problem, pointer, of_seeds))
    return tasks


def _suite_plan(project: Project, suite: Suite, tasks: list[Task], listed: list[Case]) -> SuitePlan:
    if suite.fixtures:
        from harness.cloud import validate_fixtures

        validate_fixtures(
            project.root,
            suite,
            [task.case.id for task in tasks if not (task.unlocked or task.lfs_pointer)],
        )
    noise, stale = read_noise(project.root, suite.name), "none has been measured"
    if noise is not None:
        whole = len(tasks) == len(listed)
        corpus = _evidence_digest(tasks) if whole else whole_corpus_digest(project, suite)
        stale = why_stale(project, suite, noise, corpus)
    fixtures = (
        {task.case.id: task.conditions.fixtures for task in tasks} if suite.fixtures else None
    )
    return SuitePlan(
        corpus_cases=len(listed),
        selected_cases=len(tasks),
        corpus_digest=digest_of({task.case.id: task.input_digest for task in tasks}),
        fixtures_digest=digest_of(fixtures) if fixtures else None,
        signs=signs_in_settings(project, suite, listed),
        noise=None if stale else noise,
        no_noise=stale or "this case was not among those measured",
        requests_left_out=sum(task.case.requests_left_out for task in tasks),
        sample=_sample([task.case for task in tasks if not task.unlocked]),
    )


def _sample(cases: list[Case]) -> tuple[Case, ...]:
    """Last first, against the order of a run: what a worker keeps first often decides."""
    return tuple(cases[:: -max(1, math.ceil(len(cases) / _SAMPLED_CASES))])


def _evidence_digest(tasks: list[Task]) -> str:
    return digest_of({t.case.id: (t.input_digest, t.conditions.fixtures) for t in tasks})
