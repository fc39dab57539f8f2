"""Asking git about the work tree, and writing out its revisions."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from harness.errors import PrerequisiteError
from harness.system.disk import require_room

LITERAL_PATHS = {"GIT_LITERAL_PATHSPECS": "1"}
"""The environment in which git takes no path for a pattern."""
_PATHS_AT_ONCE = 500
_PLACE_VARIABLES = {
    *("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE"),
    *("GIT_INDEX_FILE", "GIT_PREFIX"),
}


class GitError(PrerequisiteError):
    """git is missing, or refused."""


def repository_around(folder: Path) -> Path | None:
    """The nearest folder that has a `.git`, from this one upwards. It does not start git."""
    above = (folder, *folder.absolute().parents)
    return next((each for each in above if (each / ".git").exists()), None)


def environment_in(folder: Path) -> dict[str, str]:
    """This process's environment, for a program that is to find the repository around `folder`.

    A hook is told where git's files are, in terms that hold only in the folder where it starts.
    They are kept only where there is no other way to the repository.
    """
    if _PLACE_VARIABLES.isdisjoint(os.environ) or repository_around(folder) is None:
        return dict(os.environ)
    return {name: value for name, value in os.environ.items() if name not in _PLACE_VARIABLES}


def git(folder: Path, *arguments: str, env: dict[str, str] | None = None) -> str:
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env={**environment_in(folder), "GIT_OPTIONAL_LOCKS": "0", **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except FileNotFoundError:
        raise GitError("git was not found. Install it, and put it on PATH.") from None
    if done.returncode:
        raise GitError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return os.fsdecode(done.stdout).removesuffix("\n")


def path_batches(paths: list[str]) -> list[list[str]]:
    """The paths, in parts that each fit on a command line."""
    starts = range(0, len(paths), _PATHS_AT_ONCE)
    return [paths[start : start + _PATHS_AT_ONCE] for start in starts]


def top_level(folder: Path) -> Path:
    return Path(git(folder, "rev-parse", "--show-toplevel"))


def git_folder_of(folder: Path) -> Path:
    return Path(git(folder, "rev-parse", "--absolute-git-dir"))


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


def resolve_ref(folder: Path, ref: str) -> str:
    """A CI checkout has no local branches, so a name that is not here is origin's."""
    try:
        return resolve(folder, ref)
    except GitError:
        name = re.split("[~^]", ref)[0]
        if _is_here(folder, name) or not _is_here(folder, f"refs/remotes/origin/{ref}"):
            raise
    return resolve(folder, f"refs/remotes/origin/{ref}")


def is_branch(folder: Path, ref: str) -> bool:
    """Whether a `ref` that resolves is counted from a branch or from HEAD, and so moves."""
    name = re.split("[~^]", ref)[0]
    if not _is_here(folder, name):
        return _is_here(folder, f"refs/remotes/origin/{name}")
    full = git(folder, "rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name)
    return full.startswith(("refs/heads/", "refs/remotes/", "HEAD"))


def _is_here(folder: Path, revision: str) -> bool:
    try:
        return bool(resolve(folder, revision))
    except GitError:
        return False


def check_out(root: Path, commit: str, target: Path) -> None:
    """The files of the repository that `root` is in, without those of its submodules."""
    write_tree(git_folder_of(root), top_level(root), commit, target)


def write_tree(git_folder: Path, work_tree: Path, commit: str, target: Path) -> None:
    """Unlike `git archive`, this keeps the files that are marked `export-ignore`.

    Nothing is written to `work_tree`. It is where git runs the repository's filters.
    """
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        env = {
            "GIT_DIR": str(git_folder),
            "GIT_WORK_TREE": str(work_tree),
            "GIT_INDEX_FILE": f"{scratch}/index",
        }
        try:
            git(work_tree, "read-tree", "--no-sparse-checkout", commit, env=env)
            git(work_tree, "checkout-index", "--all", f"--prefix={target}/", env=env)
        except GitError as error:
            require_room(scratch, str(error))
            require_room(target)
            raise


def untracked(folder: Path) -> set[str]:
    """In the whole repository, as paths from `folder`. What git ignores is left out."""
    return set(git(folder, "ls-files", "-z", "--others", "--exclude-standard", ":/").split("\0"))


def is_ignored(folder: Path, name: str) -> bool:
    try:
        return bool(git(folder, "check-ignore", "--", name))
    except GitError:
        return False
