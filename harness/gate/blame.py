"""Each loosening since the merge base, with the commits that made it."""

from collections import Counter, defaultdict
from contextlib import closing
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from harness.config import Project
from harness.gate.loosening.compare import UNKNOWN_PAST, loosenings
from harness.gate.loosening.state import Loosening, State
from harness.gate.states import States
from harness.vcs.history import Branch, Commit, Objects
from harness.waivers import Pin

UNCOMMITTED = ""
"""Stands for the work tree among the ids of commits."""

Blame = dict[tuple[str, ...], frozenset[str]]


class Blamed(NamedTuple):
    loosening: Loosening
    commits: frozenset[str]


def blamed_loosenings(
    project: Project, branch: Branch, legacy_code: dict[str, set[str]]
) -> tuple[State, list[Blamed]]:
    """The state at the merge base, and what is looser now."""
    with closing(Objects(branch.top)) as objects:
        states = States(project, branch, objects, legacy_code)
        history = _History(branch, states)
        now = states.in_work_tree(branch.changed(branch.head) | branch.untracked())
        base = history.shared(branch.merge_base)
        found = loosenings(base, now, explain=True)
        blame = history.blame(now) if found else {}
    blamed = [Blamed(each, blame.get(each.subject, frozenset([UNCOMMITTED]))) for each in found]
    return base or State(), blamed


class _Point(Struct, frozen=True):
    """What is known after one commit."""

    state: State | None
    """The last that could be loaded."""
    fork: str | None
    blame: Blame = {}
    """For what is looser here than where this commit's line of work left the base."""
    unread: frozenset[str] = frozenset()
    """The commits since then, whose states could not be loaded."""


class _History:
    """A commit is to blame if it loosened the thing, and it has stayed looser ever since."""

    def __init__(self, branch: Branch, states: States) -> None:
        self._branch = branch
        self._states = states
        self.shared = lru_cache(maxsize=3)(self._shared)

    def blame(self, work_tree: State) -> Blame:
        commits = [*self._branch.commits, Commit(UNCOMMITTED, (self._branch.head,), "")]
        children = Counter(parent for commit in commits for parent in commit.parents)
        points: dict[str, _Point] = {}
        for commit in commits:
            parents = [points.get(p) or _Point(self.shared(p), p) for p in commit.parents]
            state = self._states.at(commit.id) if commit.id else work_tree
            points[commit.id] = self._after(commit.id, state, parents or [_Point(None, None)])
            children.subtract(commit.parents)
            for parent in (parent for parent in commit.parents if not children[parent]):
                points.pop(parent, None)  # A large corpus makes each state large.
        return points[UNCOMMITTED].blame

    def _shared(self, commit: str | None) -> State | None:
        return self._states.with_evidence(commit, self._states.at(commit)) if commit else None

    def _after(self, commit: str, state: State | None, parents: list[_Point]) -> _Point:
        first = parents[0]
        fork = self._branch.fork_of(commit) if len(parents) > 1 else first.fork
        inherited: dict[tuple[str, ...], frozenset[str]] = defaultdict(frozenset)
        for parent in parents if len(parents) > 1 else ():
            for subject, commits in parent.blame.items():
                inherited[subject] |= commits
        inherited = dict(inherited) if len(parents) > 1 else first.blame
        unread = frozenset([commit]).union(*(parent.unread for parent in parents))
        if state is None or state.problem:
            return _Point(first.state, fork, inherited, unread if first.state else frozenset())
        state = _with_known_cases(state, first.state)
        if len(parents) == 1 and _is_unchanged(state, first.state):
            return _Point(first.state, fork, inherited)
        before = [parent.state for parent in parents]
        before += _with_each_others_pins(before) if len(parents) > 1 else []
        own = set.intersection(*(_subjects(each, state) for each in before))
        own |= {UNKNOWN_PAST} if own else set()
        looser = _subjects(self.shared(fork), state)
        return _Point(state, fork, _shared_out(looser, own, inherited, unread))


def _is_unchanged(state: State, before: State | None) -> bool:
    """Equal settings are not enough, as `true` equals 1. The same files give the same object."""
    return before is not None and state.tolerances is before.tolerances and state == before


def _with_each_others_pins(parents: list[State | None]) -> list[State | None]:
    """A merge that only joins the pins of two branches accepts nothing of its own."""
    pins: dict[int, Counter[Pin]] = defaultdict(Counter)
    for issue, entry in (each for state in parents if state for each in state.ledger.items()):
        if entry.status != "revoked":
            pins[issue] |= Counter(entry.pins)

    def joined(state: State) -> State:
        entries = state.ledger.items()
        ledger = {n: replace(entry, pins=tuple(pins[n].elements())) for n, entry in entries}
        return replace(state, ledger=ledger)

    return [state and joined(state) for state in parents]


def _subjects(old: State | None, new: State) -> set[tuple[str, ...]]:
    return {found.subject for found in loosenings(old, new)}


def _shared_out(
    looser: set[tuple[str, ...]], own: set[tuple[str, ...]], inherited: Blame, these: frozenset[str]
) -> Blame:
    """A rule that a commit only narrowed or respelt stays the work of those who loosened it."""
    gone = (inherited[subject] for subject in inherited.keys() - looser if subject[0] == "rule")
    respelt = frozenset[str]().union(*gone)
    blame = {}
    for subject in looser:
        before = inherited.get(subject, frozenset())
        if subject in own:
            blame[subject] = before | these
        else:
            blame[subject] = before or (respelt if subject[0] == "rule" else None) or these
    return blame


def _with_known_cases(state: State, before: State | None) -> State:
    """Until a commit locks a suite, its cases count as they were."""
    earlier = before.evidence if before else {}
    evidence = {
        name: replace(each, locked=earlier[name].locked)
        if each.locked is None and name in earlier
        else each
        for name, each in state.evidence.items()
    }
    return replace(state, evidence=evidence)
