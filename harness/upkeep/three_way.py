"""Merging what two branches made of one stored file, entry by entry."""

from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from harness.errors import ConfigError
from harness.system.conflicts import MergeTexts, conflict_line, split_conflicts
from harness.vcs.git import GitError, git

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Conflict(NamedTuple):
    """A file that has markers. `name` is its path from the project's root."""

    name: str
    texts: MergeTexts

    def parsed(self, parse: Callable[[str], V]) -> tuple[V | None, V, V]:
        """The base, ours and theirs."""
        base, ours, theirs = self.texts
        try:
            return parse(base) if base else None, parse(ours), parse(theirs)
        except ConfigError as error:
            raise self.refusal(str(error).removeprefix(f"{self.name}: ")) from None

    def refusal(self, why: str) -> ConfigError:
        return ConfigError(
            f"{self.name} cannot be mended: {why}\nNothing was written. Take one branch's file, "
            f"as in `git checkout --theirs {self.name}`, and repeat the other's commands."
        )


def find_conflict(root: Path, name: str) -> Conflict | None:
    """git's index has all three texts until the file is added. After that, markers have two."""
    text = (root / name).read_text("utf-8-sig", "replace")
    if conflict_line(text) is None:
        return None
    base, ours, theirs = (_blob(root, f":{stage}:./{name}") for stage in (1, 2, 3))
    if ours is None or theirs is None:
        base, ours, theirs = split_conflicts(text)
        base = _remembered_base(root, name) if base is None else base
    else:
        base = base or ""
    conflict = Conflict(name, MergeTexts(base, ours, theirs))
    if conflict_line(ours + theirs):
        raise conflict.refusal("its markers are incomplete, or those of two merges.")
    return conflict


def _remembered_base(root: Path, name: str) -> str | None:
    """The index keeps a note of a conflict that was added, until the next checkout or merge."""
    try:
        noted = git(root, "ls-files", "--resolve-undo", "--", f":(literal){name}")
    except GitError:
        return None
    blobs = {stage: blob for _, blob, stage, *_ in map(str.split, noted.splitlines())}
    if "1" in blobs:
        return _blob(root, blobs["1"])
    return "" if blobs else None


def _blob(root: Path, revision: str) -> str | None:
    try:
        return git(root, "cat-file", "blob", revision).removeprefix("\ufeff") + "\n"
    except GitError:
        return None


class ThreeWay(Generic[K, V]):
    """Two branches' entries. With no base, an entry that one of them lacks counts as added."""

    def __init__(
        self, base: Mapping[K, V] | None, ours: Mapping[K, V], theirs: Mapping[K, V]
    ) -> None:
        agreed = {key: value for key, value in ours.items() if theirs.get(key) == value}
        self.base = agreed if base is None else base
        self._sides = ours, theirs

    def choices(self) -> dict[K, list[V | None]]:
        """One value for each key, or two where both branches changed it. `None` is its absence."""
        ours, theirs = self._sides
        return {key: self._choices(key) for key in (*ours, *theirs)}

    def _choices(self, key: K) -> list[V | None]:
        ours, theirs = (side.get(key) for side in self._sides)
        if ours == theirs:
            return [ours]
        return [value for value in (ours, theirs) if value != self.base.get(key)]
