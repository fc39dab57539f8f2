"""A run: plan it, hand its cases to an executor, and store what comes back."""

from collections import defaultdict
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from harness.config import Project, Selection, list_cases, made_strict
from harness.errors import ConfigError, ToolingError
from harness.model import CaseResult, ProcessorTime, Shard, Slowdown
from harness.pipeline.backlog import Tasks
from harness.pipeline.jobs import do_locally
from harness.pipeline.judging import Judging
from harness.pipeline.plan import Assignment, Plan, make_plan, share_of
from harness.pipeline.provenance import code_digest, start_provenance
from harness.pipeline.sides import Observed
from harness.pipeline.store import RunWriter, last_run
from harness.pipeline.tally import Tally
from harness.pipeline.timing import confirmed
from harness.pipeline.work import Done
from harness.signs import TreeWatch
from harness.verdict import Run

Progress = Callable[[int, int, int], None]
"""Told how many cases are done, how many of them failed, and how many there are."""


class RunOptions(Struct, frozen=True, kw_only=True):
    selection: Selection = Selection()
    jobs: int | None = None
    repeats: int = 2
    live: bool = False
    strict: bool = False
    fail_fast: bool = False
    pictures: bool = False
    last_failed: bool = False
    shard: Shard | None = None
    scheduler: str | None = None


def run_project(project: Project, options: RunOptions, progress: Progress | None = None) -> Run:
    """Judges the selected cases, and stores the run as the last one."""
    project = made_strict(project) if options.strict else project
    plan, tree = _plan(project, options), TreeWatch(project)
    with RunWriter(project.root) as writer:
        assignment = Assignment(
            project=project,
            suites=plan.suites,
            repeats=options.repeats,
            live=options.live,
            fail_fast=options.fail_fast,
            # A shard cannot know whether `merge` will write a page.
            pictures=options.pictures or options.shard is not None,
            keep_in=writer.folder,
        )
        provenance = start_provenance(assignment, plan)
        if options.shard or options.scheduler:
            provenance = replace(provenance, shard=options.shard, code_digest=code_digest(project))
        tally = Tally(writer, provenance)
        spent: dict[str, ProcessorTime] = defaultdict(ProcessorTime)
        with closing(_execute(assignment, plan.tasks, options)) as batches:
            for done in batches:
                tally.observe(done.suite, done.observed)
                tree.ran(done.suite, done.seconds, done.observed.steps, done.observed.exports)
                spent[done.suite] += done.processor_time
                for result in done.results:
                    tally.add(result)
                if progress is not None:
                    progress(tally.cases, tally.failures, plan.size)
                if options.fail_fast and tally.failures:
                    break
        if tally.cases != plan.size and not (options.fail_fast and tally.failures):
            raise ToolingError(f"{tally.cases} results came back for {plan.size} cases. Run again.")
        for suite, signs in tree.signs():
            tally.observe(suite, Observed(signs=signs))
        if tally.cases < plan.size:
            return tally.finish(_slowdowns(assignment, spent), stopped_early=True)
        measure = partial(_measure_again, assignment, plan, options)
        is_shard = options.shard is not None and options.shard.count > 1
        return tally.finish(
            {
                suite: confirmed(slowdown, partial(measure, suite), is_shard=is_shard)
                for suite, slowdown in _slowdowns(assignment, spent).items()
            }
        )


def _slowdowns(assignment: Assignment, spent: dict[str, ProcessorTime]) -> dict[str, Slowdown]:
    limits = {name: assignment.project.suites[name].max_slowdown for name in assignment.suites}
    return {name: Slowdown(limit, spent[name]) for name, limit in limits.items() if limit}


def _measure_again(
    assignment: Assignment, plan: Plan, options: RunOptions, suite: str
) -> ProcessorTime:
    """Runs each side once more where it ran before. The cases keep their first verdicts."""
    once = replace(assignment, repeats=1, fail_fast=False, pictures=False, keep_in=None)
    with closing(_execute(once, {suite: plan.tasks[suite]}, options)) as batches:
        return sum((done.processor_time for done in batches), ProcessorTime())


def _plan(project: Project, options: RunOptions) -> Plan:
    if options.repeats < 1 or (options.jobs is not None and options.jobs < 1):
        raise ConfigError("--repeats and --jobs must be 1 or more.")
    plan = make_plan(
        project, options.selection, _failures(project) if options.last_failed else None
    )
    for suite in map(project.suites.__getitem__, plan.tasks):
        if options.live and suite.baseline == "snapshot" and suite.legacy is None:
            raise ConfigError(
                f"[suite.{suite.name}] has no legacy side for --live to run. Select other suites."
            )
    return share_of(plan, options.shard) if options.shard else plan


def _failures(project: Project) -> set[tuple[str, str]]:
    """What `--fail-fast` did not reach has not passed either."""
    run = last_run(project.root)
    failed = {(r.suite, r.case) for r in run.cases if not r.passed}
    if run.provenance and run.provenance.stopped_early:
        suites = (suite for name, suite in project.suites.items() if name in run.provenance.suites)
        listed = {(c.suite, c.id) for suite in suites for c in list_cases(project.root, suite)}
        failed |= listed - {(r.suite, r.case) for r in run.cases}
    if not failed:
        raise ConfigError("no case selected: none failed in the last run. Leave out --last-failed.")
    return failed


def _execute(
    assignment: Assignment, tasks: Tasks, options: RunOptions
) -> Generator[Done[CaseResult], None, None]:
    if options.scheduler is None:
        return do_locally(Judging, assignment, tasks, options.jobs)
    from harness.pipeline.cluster import do_on_cluster

    return do_on_cluster(assignment, tasks, options.scheduler)
