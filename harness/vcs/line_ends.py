"""Files whose line ends git changed on their way into the repository or out of it."""

from pathlib import Path

from msgspec import Struct

from harness.vcs.git import LITERAL_PATHS, GitError, git, path_batches

_TEXT = {"lf", "crlf", "mixed"}


class Converted(Struct):
    """Files that a clone would get with other line ends than they have here."""

    staged: list[Path] = []
    """Now in git's index as they are here."""
    left: list[Path] = []
    """git goes on converting these, or did not take them."""


def stage_as_they_are(places: list[Path]) -> Converted:
    """git does not read a file again when it is marked `-text`, so it would keep the old copy."""
    found = Converted()
    for place in filter(Path.exists, places):
        folder, name = (place, ".") if place.is_dir() else (place.parent, place.name)
        marked, unmarked = _converted(folder, name)
        try:
            staged = _stage(folder, marked)
        except GitError:
            staged, unmarked = [], unmarked + marked
        found.staged += [folder / each for each in staged]
        found.left += [folder / each for each in unmarked]
    return found


def _converted(folder: Path, name: str) -> tuple[list[str], list[str]]:
    """Those that are marked `-text`, and the others."""
    marked: list[str] = []
    unmarked: list[str] = []
    try:
        rows = git(folder, "ls-files", "--eol", "-z", "--", name, env=LITERAL_PATHS).split("\0")
    except GitError:  # It is in no repository.
        rows = []
    for about, _, path in (row.partition("\t") for row in rows if row):
        stored, here, attribute = (word.partition("/")[2] for word in about.split()[:3])
        same_in_every_clone = here == "crlf" and "eol=crlf" in about
        if stored != here and {stored, here} <= _TEXT and not same_in_every_clone:
            (marked if attribute == "-text" else unmarked).append(path)
    return marked, unmarked


def _stage(folder: Path, names: list[str]) -> list[str]:
    """Those that changed by it: a pointer of Git LFS differs from its file and stays as it is."""
    changed = []
    for some in path_batches(names):
        before = _entries(folder, some)
        git(folder, "add", "--renormalize", "--", *some, env=LITERAL_PATHS)
        changed += [row.partition("\t")[2] for row in sorted(_entries(folder, some) - before)]
    return changed


def _entries(folder: Path, names: list[str]) -> set[str]:
    return set(
        git(folder, "ls-files", "--stage", "-z", "--", *names, env=LITERAL_PATHS).split("\0")
    )
