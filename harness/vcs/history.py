"""The commits of a pull request, and the files in them."""

import hashlib
import json
import os
import posixpath
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct

from harness.errors import ConfigError
from harness.system.lfs import is_lfs_pointer
from harness.vcs.git import (
    LITERAL_PATHS,
    GitError,
    environment_in,
    git,
    path_batches,
    resolve,
    top_level,
)

_FETCH = (
    "Fetch the whole history: `fetch-depth: 0` for actions/checkout, `GIT_DEPTH: 0` in GitLab CI, "
    "or `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`."
)


class NotFetchedError(GitError):
    """A commit has only the pointer to a file in Git LFS."""


class Commit(Struct, frozen=True):
    id: str
    parents: tuple[str, ...]
    message: str


def base_from_ci(env: Mapping[str, str]) -> str | None:
    if branch := env.get("GITHUB_BASE_REF"):
        return f"origin/{branch}"
    if env.get("GITHUB_EVENT_NAME") == "merge_group":
        try:
            event = json.loads(Path(env["GITHUB_EVENT_PATH"]).read_bytes())
            return str(event["merge_group"]["base_sha"])
        except (OSError, LookupError, TypeError, ValueError):
            return None
    # GitLab sets the first only in a pipeline for merged results, where the second is too old.
    names = ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA")
    return next(filter(None, map(env.get, names)), None)


class Branch:
    """What HEAD has that a base lacks. Paths are relative to the repository's top."""

    def __init__(self, folder: Path, base: str) -> None:
        try:
            self.top = top_level(folder)
            self.head = resolve(folder, "HEAD")
        except GitError as error:
            raise ConfigError(
                f"the gate needs a git repository with a commit ({str(error).partition('. ')[0]}). "
                "Commit the project, or use `harness run`."
            ) from None
        self.base = base
        shallow = git(folder, "rev-parse", "--is-shallow-repository") == "true"
        try:
            self._base_commit = resolve(folder, base)
        except GitError:
            advice = _FETCH if shallow else "Check its name, or fetch it: `git fetch origin`."
            raise ConfigError(f"the base `{base}` is not in this clone. {advice}") from None
        self.commits = self._commits()
        """Each comes after its parents."""
        merge_base = self.fork_of(self.head)
        if shallow and (merge_base is None or not all(c.parents for c in self.commits)):
            raise ConfigError(f"this shallow clone does not reach back to `{base}`. {_FETCH}")
        if merge_base is None:
            raise ConfigError(f"`{base}` shares no commit with HEAD. Name another --base.")
        self.merge_base = merge_base

    def fork_of(self, commit: str) -> str | None:
        """The newest commit that this one shares with the base."""
        try:
            return git(self.top, "merge-base", self._base_commit, commit)
        except GitError:
            return None

    def changed(self, since: str, *options: str) -> set[str]:
        """The tracked paths that differ between a commit and the work tree."""
        # Unlike the plumbing, `git diff` does not take a newer time stamp for a change.
        plain = ("--name-only", "-z", "--no-renames", "--no-relative", "--ignore-submodules=none")
        return _names(git(self.top, "diff", *plain, *options, since, "--"))

    def earlier_changes(self, paths: Iterable[str]) -> list[str]:
        """The commits up to the merge base that changed one of the paths, newest first."""
        return git(self.top, "rev-list", self.merge_base, "--", *paths, env=LITERAL_PATHS).split()

    def untracked(self) -> set[str]:
        return _names(git(self.top, "ls-files", "-z", "--others", "--exclude-standard"))

    def object_ids(self, commit: str, paths: Iterable[str]) -> dict[str, str]:
        """A path that ends in `/` stands for what is in that folder."""
        found = {}
        for some in path_batches(sorted(paths)):
            for row in _names(
                git(self.top, "ls-tree", "-z", commit, "--", *some, env=LITERAL_PATHS)
            ):
                about, _, path = row.partition("\t")
                found[path] = about.split()[2]
        return found

    def _commits(self) -> list[Commit]:
        form = ("--topo-order", "--reverse", "--no-show-signature", "-z", "--format=%H %P%n%B")
        log = git(self.top, "log", *form, self.head, f"^{self._base_commit}", "--")
        records = (record.partition("\n") for record in log.split("\0") if record)
        return [Commit(ids.split()[0], tuple(ids.split()[1:]), body) for ids, _, body in records]


class Objects:
    """Reads the files of any commit, through two git processes that stay open."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._paths: dict[str, str] = {}
        self._finder, self._reader = (
            subprocess.Popen(
                ["git", "cat-file", mode, "--follow-symlinks"],
                cwd=top,
                env=environment_in(top),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
            for mode in ("--batch-check", "--batch")
        )

    def close(self) -> None:
        for process in (self._finder, self._reader):
            process.communicate()

    def find(self, commit: str, path: str) -> str | None:
        """The id of the file or folder at a path, if the commit has one."""
        path = posixpath.normpath(path)
        if path.startswith(("../", "/")) or "\n" in path:
            return None
        words = _ask(self._finder, f"{commit}:{path}")
        if len(words) == 2 and words[1].isdigit():  # A link that leads nowhere, then its target.
            _content(self._finder, int(words[1]))
        if len(words) != 3 or not words[2].isdigit():
            return None
        self._paths[words[0].decode()] = path
        return words[0].decode()

    def read(self, object_id: str, path: str = "") -> bytes:
        """A file's content, also from Git LFS. It needs its `path` unless `find` was given that."""
        words = _ask(self._reader, object_id)
        if len(words) != 3:
            raise GitError(f"git cannot read the object {object_id}. Fetch again.")
        content = _content(self._reader, int(words[2]))
        if is_lfs_pointer(content):
            return self._from_lfs(object_id, path or self._paths[object_id], content)
        return content

    def _from_lfs(self, object_id: str, path: str, pointer: bytes) -> bytes:
        """From the clone's own store, or else as a checkout would fetch it."""
        digest = pointer.partition(b"oid sha256:")[2][:64].decode("ascii", "replace")
        store = self._top / git(self._top, "rev-parse", "--git-common-dir") / "lfs/objects"
        stored = store / digest[:2] / digest[2:4] / digest
        if digest.isalnum() and stored.is_file():
            content = stored.read_bytes()
        else:
            content = subprocess.run(
                ["git", "cat-file", "--filters", f"--path={path}", object_id],
                cwd=self._top,
                env={
                    **environment_in(self._top),
                    "GIT_LFS_SKIP_SMUDGE": "0",
                    "GIT_TERMINAL_PROMPT": "0",
                },
                stdin=subprocess.DEVNULL,
                capture_output=True,
            ).stdout
        if hashlib.sha256(content).hexdigest() != digest:
            raise NotFetchedError(
                f"an earlier version of {path} is in Git LFS, and could not be fetched. "
                "Fetch it: `git lfs fetch --all origin HEAD`."
            )
        return content


def _ask(process: "subprocess.Popen[bytes]", name: str) -> list[bytes]:
    assert process.stdin is not None
    assert process.stdout is not None
    process.stdin.write(os.fsencode(name) + b"\n")
    process.stdin.flush()
    if not (answer := process.stdout.readline()):
        raise GitError(f"git stopped while it read {name}. Check the clone with `git fsck`.")
    return answer.split()


def _content(process: "subprocess.Popen[bytes]", size: int) -> bytes:
    assert process.stdout is not None
    return process.stdout.read(size + 1)[:-1]


def _names(listing: str) -> set[str]:
    return set(filter(None, listing.split("\0")))
