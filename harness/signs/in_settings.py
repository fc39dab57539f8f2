"""Grounds for doubt that show before anything runs."""

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from harness.config import Project, Suite, list_cases
from harness.errors import HarnessError
from harness.formats import targets
from harness.model import Case, Doubt, Signs, Suspicion
from harness.rules import in_scope
from harness.sides import near_misses
from harness.signs.in_cases import CHANGED_INPUT
from harness.vcs import git
from harness.wording import counted


def signs_in_settings(project: Project, suite: Suite, cases: list[Case]) -> Signs:
    found = [
        *_placeholders(suite),
        *_skipped_files(project, suite, cases),
        *_own_commit(project, suite),
        *_rules(project, suite),
    ]
    if suite.in_place:
        evidence = "neither side changed its copy of any case"
        found.append(Suspicion(Doubt.UNCHANGED_INPUT, evidence, unless=CHANGED_INPUT))
    return Signs(tuple(sorted(found)))


def _placeholders(suite: Suite) -> Iterator[Suspicion]:
    for word in near_misses([side.templates for side in suite.sides.values()]):
        evidence = f"{word} is not a placeholder, and was passed as it is"
        yield Suspicion(Doubt.UNKNOWN_PLACEHOLDER, evidence)


def _skipped_files(project: Project, suite: Suite, cases: list[Case]) -> Iterator[Suspicion]:
    """A file that another suite takes was left out on purpose."""
    missed = _outside(_nearly_matching(project.root, suite), cases)
    for other in project.suites.values() if missed else ():
        with suppress(HarnessError):
            missed = _outside(missed, list_cases(project.root, other))
    if missed:
        evidence = f"`{suite.cases}` misses {counted(len(missed), 'file')}, such as {min(missed)}"
        yield Suspicion(Doubt.SKIPPED_FILES, evidence)


def _nearly_matching(root: Path, suite: Suite) -> Iterator[str]:
    """The files that `cases` would match in any letter case, at any depth below its fixed start."""
    *folders, last = PurePosixPath((suite.cases or "*").lower()).parts or ("*",)
    start = "".join(f"{part}/" for part in takewhile(lambda p: not glob.has_magic(p), folders))
    for entry in suite.corpus if glob.has_magic(suite.cases or "") else ():
        for name in glob.glob("**", root_dir=root / entry, recursive=True):
            lowered = name.lower()
            alike = lowered.startswith(start) and fnmatchcase(os.path.basename(lowered), last)
            if alike and os.path.isfile(root / entry / name):
                yield os.path.normpath(os.path.join(entry, name))


def _outside(files: Iterable[str], cases: list[Case]) -> list[str]:
    taken = {case.path for case in cases}
    return [
        file
        for file in files
        if file not in taken and taken.isdisjoint(map(str, PurePosixPath(file).parents))
    ]


def _own_commit(project: Project, suite: Suite) -> Iterator[Suspicion]:
    refs = [side.ref for side in suite.sides.values() if side.ref]
    calls = [replace(side, ref=None, sources=(), probes={}) for side in suite.sides.values()]
    if suite.baseline != "live" or not refs or calls[0] != calls[-1]:
        return
    with suppress(git.GitError):
        commits = {git.resolve(project.root, side.ref or "HEAD") for side in suite.sides.values()}
        if len(commits) == 1 and not git.has_uncommitted_changes(project.root):
            evidence = f"the sides differ only by `{refs[0]}`, which is the work tree's own commit"
            yield Suspicion(Doubt.SHARED_CODE, evidence)


def _rules(project: Project, suite: Suite) -> Iterator[Suspicion]:
    """A rule that allows an addition, or lasts for an exception, may rightly match nothing."""
    for rule in (rule for rule in project.tolerances.rules if not (rule.allow or rule.issue)):
        covered = tuple(name for name in project.suites if in_scope(name, rule.suite))
        if not covered:
            evidence = f"{rule.origin}: suite `{rule.suite[0]}` matches nothing"
            yield Suspicion(Doubt.UNUSED_RULE, evidence, suites=tuple(project.suites))
        for target in targets(rule) if suite.name in covered else ():
            yield Suspicion(Doubt.UNUSED_RULE, target.unmet, unless=target.fact, suites=covered)
