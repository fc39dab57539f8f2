"""Mending the files of `frozen/` that a merge left with conflict markers."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec import Struct

from harness.config import Project, parse_json
from harness.frozen import (
    LOCK,
    MANIFEST,
    NOISE,
    SNAPSHOTS,
    Lock,
    Manifest,
    Noise,
    Snapshot,
    SnapshotStore,
    current_lock,
    stored_json,
)
from harness.system.atomic_files import write_whole
from harness.system.deadlines import uninterrupted
from harness.upkeep.merged_ledger import merged_entry, merged_lines
from harness.upkeep.merged_lock import merged_lock
from harness.upkeep.three_way import Conflict, ThreeWay, find_conflict
from harness.waivers import EXCEPTIONS
from harness.wording import some_of

T = TypeVar("T", bound=Struct)

_MOST_DEPARTURES = 20


class Mended(NamedTuple):
    """A file without its markers, and what the user has yet to decide or do."""

    content: bytes
    left: tuple[str, ...] = ()


def mend_conflicts(project: Project) -> dict[str, Mended]:
    """By path. If one file cannot be mended, none is written."""
    root = project.root
    mended = {
        conflict.name: mend(project, conflict)
        for pattern, mend in _MENDERS.items()
        for path in sorted(root.glob(pattern))
        if (conflict := find_conflict(root, path.relative_to(root).as_posix()))
    }
    with uninterrupted():
        for name, each in mended.items():
            write_whole(root / name, each.content)
    return mended


def _stored(conflict: Conflict, shape: type[T]) -> tuple[T | None, T, T]:
    return conflict.parsed(partial(parse_json, label=conflict.name, shape=shape))


def _lock(project: Project, conflict: Conflict) -> Mended:
    lock, departures = merged_lock(*_stored(conflict, Lock), current_lock(project))
    left = departures[:_MOST_DEPARTURES]
    if more := len(departures) - len(left):
        left.append(f"and {more:,} more")
    if departures:
        left.append("restore what the merge lost, or accept all of this: harness lock")
    return Mended(stored_json(lock), tuple(left))


def _manifest(project: Project, conflict: Conflict) -> Mended:
    base, ours, theirs = _stored(conflict, Manifest)
    suite = Path(conflict.name).parent.name
    store = SnapshotStore(project.root / SNAPSHOTS, suite, Manifest(1, {}, {}))
    store.manifest.environments.update(theirs.environments | ours.environments)
    unsettled = []
    merge = ThreeWay(base.cases if base else None, ours.cases, theirs.cases)
    for case, choices in sorted(merge.choices().items()):
        snapshots = [snapshot for snapshot in choices if snapshot]
        if snapshots:
            chosen = _settled(store, case, snapshots)
            store.manifest.cases[case] = chosen or snapshots[0]
            unsettled += [] if chosen else [case]
    left = (
        f"{suite}: the branches have different snapshots of {some_of(unsettled)}",
        f'take them again: harness freeze --suite {suite} --reason "…"'
        + ("" if _has_legacy(project, suite) else " --from-rewrite"),
    )
    return Mended(stored_json(store.manifest.trimmed()), left if unsettled else ())


def _settled(store: SnapshotStore, case: str, snapshots: list[Snapshot]) -> Snapshot | None:
    """Of two, the files say which the merge kept, unless the files fit both."""
    if len(snapshots) > 1:
        snapshots = [snapshot for snapshot in snapshots if store.has_files_of(case, snapshot)]
    meanings = {repr((each.conditions, each.content, each.folded)) for each in snapshots}
    return snapshots[0] if len(meanings) == 1 else None


def _has_legacy(project: Project, suite: str) -> bool:
    return suite not in project.suites or project.suites[suite].legacy is not None


def _noise(project: Project, conflict: Conflict) -> Mended:
    """Two measurements do not add up to one. A run refuses ours if it is no longer current."""
    _, ours, _ = _stored(conflict, Noise)
    suite = Path(conflict.name).stem
    left = f"both branches measured the noise; measure it again: harness calibrate --suite {suite}"
    return Mended(stored_json(ours), (left,))


def _pins(project: Project, conflict: Conflict) -> Mended:
    left = (
        "git no longer knows what the branches started from, so a pin that one revoked may be back",
        f"read {conflict.name}, and delete the lines that should not be there",
    )
    return Mended(merged_lines(conflict), left if conflict.texts.base is None else ())


_MENDERS: dict[str, Callable[[Project, Conflict], Mended]] = {
    LOCK: _lock,
    f"{SNAPSHOTS}/*/{MANIFEST}": _manifest,
    f"{NOISE}/*.json": _noise,
    f"{EXCEPTIONS}/*.jsonl": _pins,
    f"{EXCEPTIONS}/*.cases": lambda _, conflict: Mended(merged_lines(conflict)),
    f"{EXCEPTIONS}/*.toml": lambda _, conflict: Mended(merged_entry(conflict)),
}
