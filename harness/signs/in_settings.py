"""Grounds for doubt that show before anything runs."""

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import pairwise, takewhile
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from harness.config import TOLERANCES, Project, Suite, list_cases
from harness.errors import HarnessError
from harness.formats import targets
from harness.frozen import FROZEN, SNAPSHOTS, SnapshotStore
from harness.model import Case, Doubt, Signs, Suspicion
from harness.rules import in_scope
from harness.sides import unknown_placeholders
from harness.signs.in_cases import CHANGED_INPUT, USED_A_FIXTURE
from harness.vcs import git
from harness.verdict import NO_CHANGE_SINCE, OWN_COMMIT
from harness.wording import counted

_CUT_OVER = "the rewrite is the very same call as legacy; after a cut-over, remove the legacy side"
_NO_CODE = (TOLERANCES, FROZEN, ".schemas", ".gitattributes", ".gitignore")


def signs_in_settings(project: Project, suite: Suite, cases: list[Case]) -> Signs:
    found = [
        *_placeholders(suite),
        *_skipped_files(project, suite, cases),
        *_one_call(project, suite),
        *_unused_pipe(suite),
        *_rules(project, suite),
    ]
    if suite.in_place:
        evidence = "neither side changed its copy of any case"
        found.append(Suspicion(Doubt.UNCHANGED_INPUT, evidence, unless=CHANGED_INPUT))
    if suite.fixtures:
        evidence = "no side sent a request to its `fixtures` in any case"
        found.append(Suspicion(Doubt.UNUSED_FIXTURES, evidence, unless=USED_A_FIXTURE))
    return Signs(tuple(sorted(found))).joined(_unchanged_code(project, suite))


def _placeholders(suite: Suite) -> Iterator[Suspicion]:
    for word in unknown_placeholders(suite):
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
    for entry in suite.corpus if suite.cases and glob.has_magic(last) else ():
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


def _one_call(project: Project, suite: Suite) -> Iterator[Suspicion]:
    if suite.baseline == "snapshot" and _is_one_call(suite) and not _refs(suite):
        # `freeze` refuses two sides that are one call, so these were frozen when they were two.
        snapshots = SnapshotStore(project.root / SNAPSHOTS, suite.name).manifest.cases.values()
        if any(snapshot.conditions.legacy_call for snapshot in snapshots):
            yield Suspicion(Doubt.SHARED_CODE, _CUT_OVER)


def _unused_pipe(suite: Suite) -> Iterator[Suspicion]:
    """Up to it, the sides are one program."""
    commands = [side.command or () for side in suite.sides.values()]
    shared = takewhile(lambda words: words[0] == words[-1], zip(*commands, strict=False))
    for before, word in pairwise(words[0] for words in shared):
        if word in ("|", "&&", ";") and not before.startswith("-") and before != "{}":
            evidence = (
                f'no shell acts on `{word}`, so what follows it never ran; use ["sh", "-c", "…"]'
            )
            yield Suspicion(Doubt.SHARED_CODE, evidence)


def _is_one_call(suite: Suite) -> bool:
    calls = [replace(side.alone, ref=None) for side in suite.sides.values()]
    return len(calls) == 2 and calls[0] == calls[1]


def _refs(suite: Suite) -> list[str]:
    return [side.ref for side in suite.sides.values() if side.ref]


def _unchanged_code(project: Project, suite: Suite) -> Signs:
    """A `ref` at this very commit may follow the work tree for ever, which is a doubt.

    An earlier one is only noted, or every pull request that touches no code would fail.
    """
    refs = _refs(suite)
    if not (refs and suite.baseline == "live" and _is_one_call(suite)):
        return Signs()
    try:
        commits = [git.resolve_ref(project.root, ref) for ref in refs]
        if _code_differs(project, suite, commits):
            return Signs()
    except git.GitError:
        return Signs()
    if set(commits) != {git.head(project.root)}:
        return Signs(facts=(NO_CHANGE_SINCE + refs[0],))
    evidence = f"the sides differ only by `{refs[0]}`, {OWN_COMMIT}"
    return Signs((Suspicion(Doubt.SHARED_CODE, evidence),))


def _code_differs(project: Project, suite: Suite, commits: list[str]) -> bool:
    """Between two commits, or one and the work tree. Manual, corpus and our files are no code."""
    listed = git.git(project.root, "diff", "--name-only", "--no-renames", "-z", *commits, "--")
    top = git.top_level(project.root)
    own = [project.root / name for name in (project.config.name, *_NO_CODE, *suite.corpus)]
    own += [top / ".github", top / ".gitlab-ci.yml"]
    return not all(
        path.suffix in (".md", ".rst") or any(map(path.is_relative_to, own))
        for path in (top / name for name in listed.split("\0") if name)
    )


def _rules(project: Project, suite: Suite) -> Iterator[Suspicion]:
    """A rule that allows an addition, or lasts for an exception, may rightly match nothing."""
    for rule in (rule for rule in project.tolerances.rules if not (rule.allow or rule.issue)):
        covered = tuple(name for name in project.suites if in_scope(name, rule.suite))
        if not covered:
            evidence = f"{rule.origin}: suite `{rule.suite[0]}` matches nothing"
            yield Suspicion(Doubt.UNUSED_RULE, evidence, suites=tuple(project.suites))
        for target in targets(rule) if suite.name in covered else ():
            yield Suspicion(Doubt.UNUSED_RULE, target.unmet, unless=target.fact, suites=covered)
