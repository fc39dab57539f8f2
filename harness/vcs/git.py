"""Asking git about the work tree, and exporting its revisions."""

import os
import subprocess
import tempfile
from pathlib import Path

from harness.errors import PrerequisiteError
from harness.system.atomic_files import state_folder


class GitError(PrerequisiteError):
    """git is missing, or refused."""


def git(folder: Path, *arguments: str, env: dict[str, str] | None = None) -> str:
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env={**os.environ, "GIT_OPTIONAL_LOCKS": "0", **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except FileNotFoundError:
        raise GitError("git was not found. Install it, and put it on PATH.") from None
    if done.returncode:
        raise GitError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return os.fsdecode(done.stdout).removesuffix("\n")


def top_level(folder: Path) -> Path:
    return Path(git(folder, "rev-parse", "--show-toplevel"))


def head(folder: Path) -> str | None:
    """The commit that is checked out, if there is one."""
    try:
        return resolve(folder, "HEAD")
    except GitError:
        return None


def has_uncommitted_changes(folder: Path) -> bool:
    return bool(git(folder, "status", "--porcelain", "--untracked-files=no"))


def resolve(folder: Path, revision: str) -> str:
    try:
        return git(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except GitError as error:
        raise GitError(
            f"the git revision `{revision}` is not here ({error}). Check its name, "
            "or fetch it: `git fetch --tags`, with `--unshallow` in a shallow clone."
        ) from None


def export(root: Path, commit: str) -> Path:
    """A cached copy of the whole repository at `commit`."""
    exports = state_folder(root, "exports")
    target = exports / commit
    if not target.exists():
        with tempfile.TemporaryDirectory(dir=exports) as scratch:
            draft = Path(scratch, "tree")
            check_out(root, commit, draft)
            _make_repository(root, commit, draft / ".git")
            try:
                draft.rename(target)
            except OSError:
                if not target.exists():  # Otherwise another run exported it first.
                    raise
    return target


def _make_repository(root: Path, commit: str, folder: Path) -> None:
    """Or a program that looks for the top of its repository would find the work tree."""
    objects = root / git(root, "rev-parse", "--git-path", "objects")
    tags = git(root, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    for name in ("refs", "objects/info"):
        (folder / name).mkdir(parents=True)
    files = {"HEAD": commit, "packed-refs": tags, "objects/info/alternates": str(objects)}
    for name, text in files.items():
        (folder / name).write_bytes(os.fsencode(text and f"{text}\n"))


def check_out(root: Path, commit: str, target: Path) -> None:
    """Unlike `git archive`, this keeps the files that are marked `export-ignore`."""
    target.mkdir(parents=True)
    top = top_level(root)
    with tempfile.TemporaryDirectory() as scratch:
        own_index = {"GIT_INDEX_FILE": f"{scratch}/index"}
        git(top, "read-tree", "--no-sparse-checkout", commit, env=own_index)
        git(top, "checkout-index", "--all", f"--prefix={target}/", env=own_index)


def untracked(folder: Path) -> set[str]:
    """In the whole repository, as paths from `folder`. What git ignores is left out."""
    return set(git(folder, "ls-files", "-z", "--others", "--exclude-standard", ":/").split("\0"))


def is_ignored(folder: Path, name: str) -> bool:
    try:
        return bool(git(folder, "check-ignore", "--", name))
    except GitError:
        return False
