"""`frozen/lock.json`: the cases, fixtures and revisions that a verdict stands on."""

from collections import defaultdict
from pathlib import Path

from msgspec import Struct

from harness.config import (
    Project,
    Selection,
    Suite,
    case_matches,
    list_cases,
    narrow,
    read_json,
    select_suites,
)
from harness.errors import PrerequisiteError
from harness.frozen.digests import (
    SuiteFixtures,
    lfs_pointer_of,
    measure_case,
    only_line_ends_differ,
)
from harness.frozen.seeds import SuiteSeeds
from harness.frozen.stored import keep_line_ends, sort_in_place, write_json
from harness.model import Case, SideName
from harness.system.conflicts import holds_conflict
from harness.system.lfs import not_fetched
from harness.vcs import git

LOCK = "frozen/lock.json"
MOVING_REF = "is a branch, which moves with every commit"
_LINE_ENDS = "only the line ends of {} differ from the lock, as after a checkout with core.autocrlf"


class LockedSuite(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    cases: dict[str, str]
    fixtures: dict[str, str] = {}
    refs: dict[SideName, str] = {}
    seeds: dict[str, str] = {}

    def __post_init__(self) -> None:
        sort_in_place(self.cases, self.fixtures, self.seeds)


class Lock(Struct, frozen=True, forbid_unknown_fields=True):
    version: int
    suites: dict[str, LockedSuite]


def read_lock(root: Path) -> Lock | None:
    if not (root / LOCK).exists():
        return None
    return read_json(root / LOCK, LOCK, Lock, "Restore it from git, or delete it and lock again.")


def current_lock(project: Project) -> Lock:
    """What `harness lock` would write now."""
    return updated_lock(project, Selection(), None)


def updated_lock(project: Project, selection: Selection, old: Lock | None) -> Lock:
    """The old lock, with the selected cases as they are now."""
    suites = select_suites(project, selection)
    before = old.suites if old else {}
    listed = {suite.name: list_cases(project.root, suite) for suite in suites}
    known = {name: with_missing(name, cases, before.get(name)) for name, cases in listed.items()}
    chosen = narrow(known if selection.cases else listed, selection)
    locked = {name: entry for name, entry in before.items() if name in project.suites}
    for name in chosen:
        entry = _lock_suite(project, project.suites[name], listed[name], selection)
        locked[name] = _with_unselected(name, entry, before.get(name), selection)
    return Lock(1, dict(sorted(locked.items())))


def write_lock(project: Project, lock: Lock) -> list[str]:
    """Returns what the user should know about line ends, and about a `ref` that will move."""
    notes = keep_line_ends(project.root, [project.suites[name] for name in lock.suites])
    if lock != read_lock(project.root):  # An earlier release's order is no reason for a diff.
        write_json(project.root / LOCK, lock)
    refs = {side.ref for name in lock.suites for side in project.suites[name].sides.values()}
    return notes + [
        f"`{ref}` {MOVING_REF}, and the lock then fails. Set `ref` to a tag or a commit."
        for ref in sorted(filter(None, refs))
        if git.is_branch(project.root, ref)
    ]


def with_missing(suite: str, cases: list[Case], locked: LockedSuite | None) -> list[Case]:
    """The cases, then one for each that the lock has and the corpus has lost."""
    if locked is None:
        return cases
    present = {case.id for case in cases}
    return cases + [Case(suite, name, missing=True) for name in locked.cases if name not in present]


def ref_commits(root: Path, suite: Suite) -> dict[SideName, str]:
    names: tuple[SideName, ...] = ("legacy", "rewrite")
    refs = {name: side.ref for name in names if (side := suite.side(name))}
    return {name: git.resolve_ref(root, ref) for name, ref in refs.items() if ref}


def _lock_suite(
    project: Project, suite: Suite, cases: list[Case], selection: Selection
) -> LockedSuite:
    cases = [case for case in cases if _is_selected(suite.name, case.id, selection)]
    fixtures = SuiteFixtures(project.root, suite)
    for pointer in filter(None, (lfs_pointer_of(project.root, case, fixtures) for case in cases)):
        raise PrerequisiteError(not_fetched(pointer))
    files = {name: digest for case in cases for name, digest in fixtures.of(case.id).items()}
    seeds = SuiteSeeds(project.root, suite)
    return LockedSuite(
        {case.id: measure_case(project.root, case)[0] for case in cases},
        files,
        ref_commits(project.root, suite),
        dict(each for case in cases for each in seeds.of(case).items()),
    )


def _with_unselected(
    suite: str, new: LockedSuite, old: LockedSuite | None, selection: Selection
) -> LockedSuite:
    if old is None or not selection.cases:
        return new
    kept = {
        key: value for key, value in old.cases.items() if not _is_selected(suite, key, selection)
    }
    fixtures, seeds = old.fixtures | new.fixtures, old.seeds | new.seeds
    return LockedSuite(kept | new.cases, fixtures, new.refs, seeds)


def _is_selected(suite: str, case_id: str, selection: Selection) -> bool:
    return any(case_matches(suite, case_id, pattern) for pattern in selection.cases or ("*",))


class LockCheck:
    """Says how each case of a suite departs from the lock."""

    def __init__(self, root: Path, suite: Suite, lock: Lock, fixtures: SuiteFixtures) -> None:
        self._root = root
        self._locked = lock.suites.get(suite.name, LockedSuite({}))
        self._fixtures = fixtures if suite.fixtures else None
        self._moved = _moved_ref(root, suite, self._locked)
        self._under: dict[str, dict[str, str]] = defaultdict(dict)
        for name, digest in self._locked.fixtures.items():
            for place in (Path(name), *Path(name).parents):
                self._under[str(place)][name] = digest

    def problem(self, case: Case, digest: str, seeds: dict[str, str]) -> str:
        locked = self._locked.cases.get(case.id)
        if case.missing:
            return "the case is in the lock, but no longer in the corpus"
        if locked is None:
            return "the case is not in the lock"
        if locked != digest:
            is_file = case.path is not None and case.line is None
            if is_file and only_line_ends_differ(self._root / str(case.path), locked):
                return _LINE_ENDS.format("the case")
            if is_file and _has_markers(self._root / str(case.path)):
                return "a merge left conflict markers in the case; resolve them before you lock it"
            return "the case has changed since it was locked"
        return self._moved or self._seed_problem(seeds) or self._fixture_problem(case)

    def _seed_problem(self, now: dict[str, str]) -> str:
        then = self._locked.seeds
        for name in (name for name in now if now[name] != then.get(name)):
            if name not in then:
                return f"the seed {name} is not in the lock"
            if only_line_ends_differ(self._root / name, then[name]):
                return _LINE_ENDS.format(name)
            return f"the seed {name} has changed since it was locked"
        return ""

    def _fixture_problem(self, case: Case) -> str:
        if self._fixtures is None:
            return ""
        now = self._fixtures.of(case.id)
        places = self._fixtures.places(case.id)
        then = {name: digest for place in places for name, digest in self._under[place].items()}
        if now == then:
            return ""
        name = min(name for name in now.keys() | then.keys() if now.get(name) != then.get(name))
        if name not in then:
            return f"the fixture {name} is not in the lock"
        if name not in now:
            return f"the fixture {name} is in the lock, but gone"
        if only_line_ends_differ(self._root / name, then[name]):
            return _LINE_ENDS.format(name)
        return f"the fixture {name} has changed since it was locked"


def _has_markers(path: Path) -> bool:
    return path.is_file() and holds_conflict(path.read_bytes())


def _moved_ref(root: Path, suite: Suite, locked: LockedSuite) -> str:
    try:
        now = ref_commits(root, suite)
    except git.GitError:
        return ""  # Running the side reports this, as a missing prerequisite.
    for side in sorted(now.keys() | locked.refs.keys()):
        if now.get(side) != locked.refs.get(side):
            commits = (refs.get(side, "no commit")[:10] for refs in (now, locked.refs))
            moved = "the {} side's `ref` is {} now, and {} in the lock".format(side, *commits)
            ref = suite.sides[side].ref if side in now.keys() & locked.refs.keys() else None
            return f"{moved}: `{ref}` {MOVING_REF}" if ref and git.is_branch(root, ref) else moved
    return ""
