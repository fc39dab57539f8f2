"""What `harness gate` demands beyond a passing run: a current lock, and approved loosenings."""

import os
from collections.abc import Iterator

from harness.config import Project
from harness.frozen import (
    LOCK,
    Lock,
    current_lock,
    read_lock,
)
from harness.gate.approval import Approval
from harness.gate.blame import blamed_loosenings
from harness.gate.dependencies import dependency_notices
from harness.gate.hard_places import HardPlaces
from harness.gate.legacy_code import changed_legacy_code
from harness.model import Doubt, Notice, Provenance
from harness.vcs import git
from harness.vcs.history import Branch
from harness.verdict import Run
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
