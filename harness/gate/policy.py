"""`harness gate`: a run of everything, and the policy on top of it."""

import os
from collections import Counter
from collections.abc import Iterator

from harness.config import Project, Selection, Side
from harness.errors import ConfigError
from harness.frozen import (
    LOCK,
    Lock,
    current_lock,
    frozen_digest,
    read_lock,
    text_digest,
    tolerances_digest,
)
from harness.gate.approval import Approval
from harness.gate.blame import blamed_loosenings
from harness.gate.dependencies import dependency_notices
from harness.gate.hard_places import HardPlaces
from harness.gate.legacy_code import changed_legacy_code
from harness.model import Doubt, Notice, Provenance, SideRecord
from harness.pipeline import Plan, make_plan
from harness.vcs import git
from harness.vcs.history import Branch
from harness.verdict import Run
from harness.version import __version__
from harness.waivers import ledger_notices

_NO_COMMIT = (
    "there is no commit since the base `{base}`, so no commit was checked for loosenings\n"
    "name the branch that the change goes into: --base origin/main"
)


def policy_notices(
    project: Project, branch: Branch, run: Run, *, verify: bool, jobs: int | None
) -> list[Notice]:
    """All that the gate has to say beyond the verdicts, failures first."""
    assert run.provenance is not None
    try:
        notices = list(_lock_notices(read_lock(project.root), current_lock(project)))
    except git.GitError as error:
        notices = [Notice("inconclusive", f"the lock cannot be checked: {error}")]
    notices += ledger_notices(project, run, "failure")
    paths = branch.changed(branch.merge_base) | branch.untracked()
    changed = [os.path.relpath(branch.top / path, project.root) for path in paths]
    legacy_code = changed_legacy_code(project, run.provenance, changed, branch.top)
    base, blamed = blamed_loosenings(project, branch, legacy_code)
    hard_places = HardPlaces(project, base, branch.merge_base, run, jobs)
    notices += Approval(branch, verify=verify).notices(hard_places.applied_to(blamed))
    notices += hard_places.notices
    notices += (
        Notice("note", f"the suite {former} is now {name}, and is compared with its former self")
        for name, former in base.former_names.items()
    )
    notices += dependency_notices(project, changed, legacy_code)
    notices += _unjudged_rewrites(project, run.provenance)
    if not base.suites and not base.problem:
        notices.append(
            Notice(
                "note",
                f"the merge base has no {project.config.name}, so no loosening was looked for",
            )
        )
    if run.provenance.uncommitted_changes:
        notices.append(
            Notice("note", "the run included uncommitted changes, which a push leaves out")
        )
    if not branch.commits:
        notices.append(Notice("note", _NO_COMMIT.format(base=branch.base)))
    return sorted(notices, key=lambda notice: (notice.level != "failure", notice.level == "note"))


def _unjudged_rewrites(project: Project, made: Provenance) -> Iterator[Notice]:
    for name, suite in project.suites.items():
        ran = made.suites[name].rewrite
        if suite.rewrite.ref and ran and ran.commit != made.commit:
            yield Notice(
                "inconclusive"
                if made.strict and Doubt.SHARED_CODE not in suite.no_doubt
                else "note",
                f"{name} ran the rewrite at `{suite.rewrite.ref}`, and not this commit's code\n"
                "remove `rewrite.ref`, or answer `shared_code` in the suite's `no_doubt`",
            )


def require_current(project: Project, name: str, run: Run) -> None:
    """A report can stand for a run only if that run is the one that the gate would make."""
    assert run.provenance is not None
    if git.has_uncommitted_changes(project.root):
        raise ConfigError(
            f"{name} cannot speak for uncommitted changes. Commit them, or leave out --from."
        )
    flaw = next(_flaws(project, run.provenance), None) or next(_gaps(project, run), None)
    if flaw:
        raise ConfigError(
            f"{name} cannot be gated on: {flaw}. "
            "Run every suite at this commit, merging any shards, or leave out --from."
        )


def _lock_notices(stored: Lock | None, current: Lock) -> Iterator[Notice]:
    if stored is None:
        yield Notice("failure", f"{LOCK} is missing\nwrite it with `harness lock`, and commit it")
        return
    names = sorted(stored.suites.keys() | current.suites.keys())
    if unlike := [name for name in names if stored.suites.get(name) != current.suites.get(name)]:
        yield Notice(
            "failure",
            f"{LOCK} is out of date for {', '.join(unlike)}\n"
            "undo the change, or accept it with `harness lock` and commit that",
        )


def _flaws(project: Project, made: Provenance) -> Iterator[str]:
    flaws = {
        "it is of another commit": made.commit != git.head(project.root),
        "it was made with uncommitted changes": made.uncommitted_changes,
        f"it was made by version {made.harness} of the harness": made.harness != __version__,
        f"{project.config.name} has changed": made.settings_digest != text_digest(project.config),
        "the rules have changed": made.tolerances_digest != tolerances_digest(project),
        "the frozen/ folder has changed": made.frozen_digest != frozen_digest(project.root),
        "it is one shard of several": made.shard is not None and made.shard.count > 1,
        "it stopped at its first failure": made.stopped_early,
        "it did not check determinism": not made.determinism_checked or made.repeats < 2,
    }
    yield from (words for words, holds in flaws.items() if holds)
    untracked = git.untracked(project.root)
    for name, suite in project.suites.items():
        if name not in made.suites:
            yield f"it lacks the suite {name}"
        elif made.suites[name].baseline != suite.baseline:
            yield "it was made with --live"
        else:
            yield from _missing_code(project, suite.legacy, made.suites[name].legacy, untracked)
            yield from _missing_code(project, suite.rewrite, made.suites[name].rewrite, untracked)


def _missing_code(
    project: Project, side: Side | None, ran: SideRecord | None, untracked: set[str]
) -> Iterator[str]:
    """An untracked file is no uncommitted change. One that git ignores is taken to be built."""
    for name in ran.code if ran and side and side.ref is None else ():
        if name in untracked or not (
            (project.root / name).exists() or git.is_ignored(project.root, name)
        ):
            yield f"it ran {name}, which this commit does not have"


def _gaps(project: Project, run: Run) -> Iterator[str]:
    assert run.provenance is not None
    plan = make_plan(project, Selection())
    yield from _missing_cases(plan, run)
    for name, now in plan.suites.items():
        then = run.provenance.suites[name]
        if (then.corpus_digest, then.fixtures_digest) != (now.corpus_digest, now.fixtures_digest):
            yield f"the cases or fixtures of {name} have changed"


def _missing_cases(plan: Plan, run: Run) -> Iterator[str]:
    counts: Counter[tuple[str, str]] = Counter()
    for result in run.cases:
        counts[result.suite, result.case] += 1
        if result.passed and any(not found.issue or found.hard for found in result.differences):
            yield f"the verdict of {result.name} does not fit its differences"
    for suite, tasks in plan.tasks.items():
        for task in tasks:
            if (count := counts.pop((suite, task.case.id), 0)) != 1:
                yield f"it {'repeats' if count else 'lacks'} the case {suite}/{task.case.id}"
    for suite, case in counts:
        yield f"its case {suite}/{case} is not in the corpus"
