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
    """git's index has all three texts until the file is added. After that, only markers do."""
    text = (root / name).read_text("utf-8-sig", "replace")
    if conflict_line(text) is None:
        return None
    base, ours, theirs = (_staged(root, name, stage) for stage in (1, 2, 3))
    if ours is None or theirs is None:
        return Conflict(name, split_conflicts(text))
    return Conflict(name, MergeTexts(base, ours, theirs))


def _staged(root: Path, name: str, stage: int) -> str | None:
    try:
        return git(root, "cat-file", "blob", f":{stage}:./{name}").removeprefix("\ufeff") + "\n"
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
