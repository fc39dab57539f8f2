"""Writing files and folders so that each is replaced whole or not at all."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

STATE_FOLDER = ".harness"


def state_folder(root: Path, *parts: str) -> Path:
    """A folder under `.harness/`, which keeps itself out of git."""
    folder = root.joinpath(STATE_FOLDER, *parts)
    folder.mkdir(parents=True, exist_ok=True)
    ignore = root / STATE_FOLDER / ".gitignore"
    if not ignore.exists():
        write_whole(ignore, b"*\n")
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream that becomes `path` only if the block ends well."""
    if path.is_char_device() or path.is_fifo():
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".harness-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            yield stream
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as stream:
        stream.write(content)


@contextmanager
def staging(root: Path, folder: Path) -> Iterator[Path]:
    """A copy of `folder` to edit, swapped in at one stroke if the block ends well.

    The copy's files are hard links: change one with `write_whole` or delete it, never in place.
    """
    import fcntl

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
