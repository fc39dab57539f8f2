"""`harness freeze`: one side's outputs become the baseline, if they can be trusted."""

from collections import Counter
from contextlib import closing
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from harness.config import Project, Selection, select_suites
from harness.errors import ConfigError, ToolingError, UnreadableError
from harness.formats import unpaired
from harness.frozen import SNAPSHOTS, Snapshot, SnapshotStore, UnusableError, keep_line_ends, today
from harness.model import CaseResult, Cause, Doubt, Notice, Outcome, SideName, Signs
from harness.pipeline.doubting import DoubtWatch
from harness.pipeline.findings import Findings
from harness.pipeline.jobs import do_locally
from harness.pipeline.plan import Assignment, Plan, Task, make_plan
from harness.pipeline.running import Progress
from harness.pipeline.same_code import SameCodeCheck
from harness.pipeline.tally import as_nothing_compared
from harness.pipeline.work import Work
from harness.sides import linked_into
from harness.system.scratch import scratch_folder
from harness.system.staging import staging
from harness.vcs import git
from harness.verdict import Determinism, UnsoundCasesError
from harness.wording import counted

_IN_PLACE = (
    "point `legacy` at the old code; for a refactor in place, set `legacy.ref` to a revision "
    'from before it, or take the code as it is now: harness freeze --from-rewrite --reason "…"'
)


class Taken(Struct, frozen=True):
    """One case's run, on its way from a job to the snapshots."""

    task: Task
    result: CaseResult
    outcome: Outcome | None
    """`None` when the result says why it cannot be frozen."""
    dimensions: dict[str, str] = {}
    commit: str | None = None
    folded: tuple[int, ...] = ()
    like_the_old: bool = False
    """It differs from the stored snapshot only where the rules do not look."""


class Freezing(Work[Taken]):
    """The work of `harness freeze`."""

    @property
    def side(self) -> SideName:
        return "rewrite" if self.assignment.from_rewrite else "legacy"

    @cached_property
    def _snapshots(self) -> SnapshotStore:
        return SnapshotStore(self.assignment.project.root / SNAPSHOTS, self.suite.name)

    @cached_property
    def _same_code(self) -> SameCodeCheck | None:
        """The rewrite's answer must not be stored as legacy's. It need not exist yet, though."""
        rewrite = self.sides.runner_if_present("rewrite") if self.side == "legacy" else None
        return SameCodeCheck(self.sides.runner("legacy"), rewrite) if rewrite else None

    def investigate(self, findings: Findings) -> None:
        runs = self.run_repeatedly(findings, self.side)
        findings.require_outputs(runs[0])
        if self._same_code is not None:
            self._same_code.apply(findings)
        if not findings.evidence.faults:
            findings.note_stability(self.side, self.books.stability(self.side, runs))
            self.require_readable(findings, self.side, runs[0])

    def result(self, findings: Findings) -> Taken:
        task, result = findings.task, findings.conclude_alone()
        self.gather_signs(findings, result, self.side)
        if result.cause is Cause.SAME_CODE:
            result = replace(result, advice=_IN_PLACE)
        if not result.passed:
            return Taken(task, result, None)
        outcome = self._handed_over(findings.outcomes[self.side])
        folded = self.waivers.promoted_issues(task.case.id) if self.side == "rewrite" else ()
        runner, like_the_old = self.sides.runner(self.side), self._like_the_old(task, outcome)
        return Taken(
            task, result, outcome, runner.dimensions(), runner.location.commit, folded, like_the_old
        )

    def _handed_over(self, outcome: Outcome) -> Outcome:
        """A large output's file ends with this job's work on it, and the snapshot comes later."""
        assert self.assignment.keep_in is not None
        files = unpaired(outcome.outputs)
        outputs = {name: linked_into(self.assignment.keep_in, o) for name, o in files.items()}
        return replace(outcome, outputs=outputs)

    def _like_the_old(self, task: Task, outcome: Outcome) -> bool:
        try:
            old = self._snapshots.outcome(
                task.case.id, self._snapshots.current(task.case.id, task.conditions)
            )
            alike = self.books.stability(self.side, [old, outcome])
            same_sight = old.observed == task.conditions.observed_outputs
            return same_sight and alike.determinism is Determinism.STABLE
        except (UnusableError, UnreadableError):
            return False


def freeze(
    project: Project,
    selection: Selection,
    reason: str,
    from_rewrite: bool,
    jobs: int | None,
    progress: Progress | None = None,
) -> tuple[dict[str, Counter[str]], list[Notice]]:
    """For each suite, how many snapshots are new, replaced and so on; and the doubts."""
    if from_rewrite and not reason:
        raise ConfigError(
            '--from-rewrite makes the rewrite its own baseline. Say why: --reason "…"'
        )
    plan = make_plan(project, _only_snapshot_suites(project, selection))
    if not from_rewrite:
        _require_legacy(project, plan)
    with staging(project.root, project.root / SNAPSHOTS) as draft, scratch_folder() as kept:
        assignment = Assignment(
            project=project, suites=plan.suites, from_rewrite=from_rewrite, keep_in=kept
        )
        drafts = {
            name: _SuiteDraft(SnapshotStore(draft, name), project, reason, from_rewrite)
            for name in plan.tasks
        }
        results, watch = [], DoubtWatch(assignment, _without_legacy(plan) if from_rewrite else plan)
        with closing(do_locally(Freezing, assignment, plan.tasks, jobs)) as batches:
            for done in batches:
                results += [drafts[done.suite].add(taken) for taken in done.results]
                watch.add(done, (taken.result for taken in done.results))
                if progress is not None:
                    progress(len(results), 0, plan.size)
        _require_sound(results, plan)
        # A rule may be about what only the other side writes.
        doubts = [notice for notice in watch.notices() if notice.name is not Doubt.UNUSED_RULE]
        if doubts and project.strict:
            raise ToolingError("\n".join(["nothing was frozen.", *(each.text for each in doubts)]))
        _require_reason(drafts, reason)
        for name, each in drafts.items():
            each.note_doubts(watch.shown_by_running(name))
            each.finish(None if selection.cases else {task.case.id for task in plan.tasks[name]})
        keep_line_ends(project.root, [project.suites[name] for name in plan.tasks])
    return {name: each.changes for name, each in drafts.items()}, doubts


class _SuiteDraft:
    """One suite's snapshots while they are taken, and what became of each."""

    def __init__(
        self, store: SnapshotStore, project: Project, reason: str, from_rewrite: bool
    ) -> None:
        self._fates: dict[str, str] = {}
        self.replaced: list[str] = []
        self._snapshots = store
        self._reason = reason
        self._source: SideName = "rewrite" if from_rewrite else "legacy"
        self._commit = git.head(project.root)

    @property
    def changes(self) -> Counter[str]:
        return Counter(self._fates.values())

    def add(self, taken: Taken) -> CaseResult:
        if taken.outcome is not None:
            self._fates[taken.task.case.id] = self._store(taken, taken.outcome)
        return taken.result

    def note_doubts(self, doubts: dict[Doubt, str]) -> None:
        """Each snapshot that was just taken keeps them, since its side may never run again."""
        cases = self._snapshots.manifest.cases
        for case_id, fate in self._fates.items():
            if cases[case_id].doubts.keys() != doubts.keys():
                cases[case_id] = replace(cases[case_id], doubts=doubts)
                self._fates[case_id] = "refreshed" if fate == "unchanged" else fate

    def finish(self, all_cases: set[str] | None) -> None:
        for case_id in self._snapshots.manifest.cases.keys() - all_cases if all_cases else ():
            self._snapshots.drop(case_id)
            self._fates[case_id] = "removed"
        self._snapshots.save()

    def _store(self, taken: Taken, outcome: Outcome) -> str:
        case_id = taken.task.case.id
        old, new = self._snapshots.manifest.cases.get(case_id), self._snapshot(taken, outcome)
        if old is not None and taken.like_the_old:
            kept = replace(new, outputs=old.outputs, doubts=old.doubts)
            # Release 0.1 stored no call, and that alone is no reason to change its manifest.
            then = new.conditions if old.conditions.suite_call else old.conditions
            if (
                replace(kept, date=old.date, commit=old.commit, reason=old.reason, conditions=then)
                == old
            ):
                return "unchanged"
            self._snapshots.manifest.cases[case_id] = replace(kept, reason=new.reason or old.reason)
            return "refreshed"
        self._snapshots.put(case_id, new, outcome.outputs)
        if old is None or old.content == new.content:
            return "new" if old is None else "refreshed"
        self.replaced.append(taken.result.name)
        return "replaced"

    def _snapshot(self, taken: Taken, outcome: Outcome) -> Snapshot:
        conditions = taken.task.conditions
        if self._source == "rewrite":
            conditions = replace(conditions, legacy_call=None)
        return Snapshot(
            conditions=conditions,
            status="rejected" if outcome.status == "rejected" else "ok",
            ending=outcome.ending,
            by=outcome.by,
            outputs={name: content.digest for name, content in sorted(outcome.outputs.items())},
            exchanges=tuple(sorted(outcome.traffic.used)) if outcome.traffic else (),
            source=self._source,
            environment=self._snapshots.remember(taken.dimensions),
            date=today(),
            commit=taken.commit or self._commit,
            reason=self._reason,
            folded=taken.folded,
            field_names={n: o.field_names for n, o in outcome.outputs.items() if o.field_names},
        )


def _only_snapshot_suites(project: Project, selection: Selection) -> Selection:
    suites = select_suites(project, selection)
    names = tuple(suite.name for suite in suites if suite.baseline == "snapshot")
    if not names:
        raise ConfigError(
            f'no selected suite uses snapshots. Add baseline = "snapshot" to '
            f"[suite.{suites[0].name}] in {project.config.name}, then freeze it."
        )
    return Selection(suites=names, cases=selection.cases)


def _require_legacy(project: Project, plan: Plan) -> None:
    for name in plan.tasks:
        if project.suites[name].legacy is None:
            raise ConfigError(
                f"[suite.{name}] has no legacy side to freeze. Select other suites, or take the "
                "rewrite's outputs as right: "
                f'harness freeze --suite {name} --from-rewrite --reason "…"'
            )


def _without_legacy(plan: Plan) -> Plan:
    """How legacy's settings relate to the rewrite's is no doubt where legacy does not run."""
    suites = {}
    for name, suite in plan.suites.items():
        kept = (each for each in suite.signs.suspicions if each.doubt is not Doubt.SHARED_CODE)
        suites[name] = replace(suite, signs=Signs(tuple(kept)))
    return replace(plan, suites=suites)


def _require_sound(results: list[CaseResult], plan: Plan) -> None:
    empty = Counter(result.suite for result in results if result.empty)
    all_empty = {name for name, suite in plan.suites.items() if empty[name] == suite.corpus_cases}
    judged = (as_nothing_compared(r) if r.suite in all_empty else r for r in results)
    if unsound := [result for result in judged if not result.passed]:
        raise UnsoundCasesError(unsound)


def _require_reason(drafts: dict[str, _SuiteDraft], reason: str) -> None:
    replaced = sorted(name for draft in drafts.values() for name in draft.replaced)
    if replaced and not reason:
        raise ConfigError(
            f"{counted(len(replaced), 'snapshot')} would change, such as {replaced[0]}. "
            'Nothing was written. Say why: harness freeze --reason "…"'
        )
