"""Replacing a whole folder at one stroke."""

import errno
import fcntl
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.system.atomic_files import state_folder


@contextmanager
def staging(root: Path, folder: Path) -> Iterator[Path]:
    """A copy of `folder` to edit, swapped in at one stroke if the block ends well.

    The copy's files are hard links: change one with `write_whole` or delete it, never in place.
    """
    with (state_folder(root) / "staging.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        draft = state_folder(root) / "staging"
        shutil.rmtree(draft, ignore_errors=True)
        try:
            if folder.exists():
                shutil.copytree(folder, draft, symlinks=True, copy_function=_link_or_copy)
            draft.mkdir(exist_ok=True)
            yield draft
            _swap_in(draft, folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def _swap_in(draft: Path, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    if not folder.exists():
        draft.rename(folder)
    elif not _exchange(draft, folder):
        # Some file systems cannot exchange. A kill here leaves the old state in `.harness/`.
        previous = draft.with_name("previous")
        shutil.rmtree(previous, ignore_errors=True)
        shutil.move(folder, previous)
        shutil.move(draft, folder)
        shutil.rmtree(previous)


def _exchange(first: Path, second: Path) -> bool:
    import ctypes

    libc = ctypes.CDLL(None, use_errno=True)
    paths, swap, at_cwd = (bytes(first), bytes(second)), 2, -100
    if sys.platform == "darwin":
        failed = libc.renamex_np(*paths, swap)
    elif hasattr(libc, "renameat2"):
        failed = libc.renameat2(at_cwd, paths[0], at_cwd, paths[1], swap)
    else:
        return False
    code = ctypes.get_errno()
    if failed and code not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EXDEV):
        raise OSError(code, os.strerror(code), str(second))
    return not failed
