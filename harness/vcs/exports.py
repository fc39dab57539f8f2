"""Cached copies of the repository at a commit, for a side with a `ref` to run in."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from harness.system.atomic_files import state_folder, write_whole
from harness.system.scratch import scratch_folder
from harness.vcs.git import GitError, git, git_folder_of, write_tree

_MADE = ".git/harness-made"
_WRITTEN = ".git/harness-written"


class Tree(Struct, frozen=True):
    """The repository at a commit, or one of its submodules at the commit that it names."""

    path: Path
    """From the top of the work tree."""
    commit: str
    git_folder: Path | None
    """`None` for a submodule that this clone does not use. It stays empty, as it is there."""


def export(root: Path, top: Path, commit: str, added: Sequence[Path] = (), build: str = "") -> Path:
    """`added` are files of the work tree, from its `top`, that the commit does not have.

    Each `build` gets a copy of its own, in which it finds nothing that another has made.
    """
    trees = [tree for tree in trees_of(top, commit) if tree.git_folder]
    exports = state_folder(root, "exports")
    target = exports / (_name(top, trees, added) + (build and f"-{_digest(build)}"))
    if not target.exists():
        with scratch_folder(exports) as scratch:
            draft = scratch / "tree"
            for tree in trees:
                _write(tree, top / tree.path, draft / tree.path)
            for name in added:
                _add(top, name, draft, commit)
            (draft / _MADE).touch()
            try:
                draft.rename(target)
            except OSError:
                if not target.exists():  # Otherwise another run exported it first.
                    raise
    return target


def made_at(export: Path) -> float:
    """By the clock of files: none of the revision's is later. 0 if that is not known."""
    try:
        return (export / _MADE).stat().st_ctime
    except OSError:
        return 0.0


def note_written(export: Path, paths: Iterable[str]) -> list[str]:
    """Remembers that a side wrote these. Returns all that were ever noted and are still there."""
    record = export / _WRITTEN
    known = set(record.read_bytes().split(b"\0")) if record.exists() else set()
    names = known | {os.fsencode(os.path.relpath(path, export)) for path in paths}
    if names != known:
        write_whole(record, b"\0".join(sorted(names)))
    return list(filter(os.path.lexists, (str(export / os.fsdecode(name)) for name in names)))


def trees_of(top: Path, commit: str) -> list[Tree]:
    """The repository itself comes first, and each submodule after the one that holds it."""
    trees = [Tree(Path(), commit, git_folder_of(top))]
    for tree in trees:
        trees.extend(_submodules(top, tree))
    return trees


def _name(top: Path, trees: list[Tree], added: Sequence[Path]) -> str:
    """Another for each set of submodules and added files, since an export never changes."""
    submodules = [str(tree.path) for tree in trees[1:]]
    files = [(str(name), (top / name).stat().st_mode, (top / name).read_bytes()) for name in added]
    if not submodules and not files:
        return trees[0].commit
    return f"{trees[0].commit}-{_digest((submodules, files))}"


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _add(top: Path, name: Path, draft: Path, commit: str) -> None:
    """Never in place of the revision's own file, which could be the code under test."""
    twin = draft / name
    if not os.path.lexists(twin) and twin.resolve().is_relative_to(draft):
        twin.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(top / name, twin)
    elif not twin.is_file() or twin.read_bytes() != (top / name).read_bytes():
        raise GitError(
            f"the revision {commit[:10]} has its own {name}, and an adapter replaces nothing. "
            "Give the adapter another name, or take it out of `adapters`."
        )


def _submodules(top: Path, parent: Tree) -> Iterator[Tree]:
    if parent.git_folder is None:
        return
    for row in _ask(parent.git_folder, "ls-tree", "-r", "-d", "-z", parent.commit).split("\0"):
        about, _, name = row.partition("\t")
        if about.startswith("160000 "):
            path, commit = parent.path / name, about.split()[2]
            places = [top / path / ".git", *_kept_clones(parent.git_folder, parent.commit, name)]
            clones = [place for place in places if place.exists()]
            found = next((clone for clone in clones if _has(clone, commit)), None)
            if clones and found is None:
                raise GitError(
                    f"the submodule {path} lacks the revision's commit {commit[:10]}. Fetch it: "
                    "`git submodule foreach --recursive git fetch`, with `--unshallow` if it is "
                    "shallow. For actions/checkout, set `fetch-depth: 0`."
                )
            if found is None and not _is_empty_folder(top / path):
                raise GitError(
                    f"the revision has a submodule, {path}, that this clone lacks. Check the "
                    "revision out once and run `git submodule update --init --recursive`. "
                    f"If the side does not use it, make {path} an empty folder."
                )
            yield Tree(path, commit, found)


def _is_empty_folder(path: Path) -> bool:
    """As git leaves a submodule that is not initialised, so that both sides lack it alike."""
    return path.is_dir() and not any(path.iterdir())


def _kept_clones(git_folder: Path, commit: str, path: str) -> list[Path]:
    """git keeps a submodule's clone under its name, also once it has been moved or removed."""
    try:
        settings = _ask(git_folder, "config", "-z", "--list", "--blob", f"{commit}:.gitmodules")
    except GitError:
        return []
    pairs = (setting.partition("\n") for setting in settings.split("\0"))
    keys = [key for key, _, value in pairs if key.endswith(".path") and value == path]
    common = _ask(git_folder, "rev-parse", "--git-common-dir")
    own = _ask(git_folder, "rev-parse", "--absolute-git-dir")
    names = [key.removeprefix("submodule.").removesuffix(".path") for key in keys]
    return [git_folder.parent / base / "modules" / name for base in (own, common) for name in names]


def _has(git_folder: Path, commit: str) -> bool:
    try:
        _ask(git_folder, "cat-file", "-e", f"{commit}^{{commit}}")
    except GitError:
        return False
    return True


def _ask(git_folder: Path, *arguments: str) -> str:
    """A work tree is named, since that of a removed submodule is gone."""
    place = {"GIT_DIR": str(git_folder), "GIT_WORK_TREE": str(git_folder.parent)}
    return git(git_folder.parent, *arguments, env=place)


def _write(tree: Tree, work_tree: Path, target: Path) -> None:
    assert tree.git_folder is not None
    write_tree(tree.git_folder, work_tree if work_tree.is_dir() else target, tree.commit, target)
    _make_repository(tree.git_folder, tree.commit, target / ".git")


def _make_repository(source: Path, commit: str, folder: Path) -> None:
    """Or a program that looks for the top of its repository would find the work tree."""
    objects = source.parent / _ask(source, "rev-parse", "--git-path", "objects")
    tags = _ask(source, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    for name in ("refs", "objects/info"):
        (folder / name).mkdir(parents=True)
    files = {"HEAD": commit, "packed-refs": tags, "objects/info/alternates": str(objects)}
    for name, text in files.items():
        (folder / name).write_bytes(os.fsencode(text and f"{text}\n"))
