"""`harness gate --from`: whether a report can stand for a run of this commit."""

from collections import Counter
from collections.abc import Iterator

from harness.config import Project, Selection, Side
from harness.errors import ConfigError
from harness.frozen import (
    frozen_digest,
    text_digest,
    tolerances_digest,
)
from harness.model import Provenance, SideRecord
from harness.pipeline import Plan, make_plan
from harness.vcs import git
from harness.verdict import Run
from harness.version import __version__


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
