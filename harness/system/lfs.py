"""Git LFS, which leaves a small pointer in place of a file that was not fetched."""

import os
import stat
from contextlib import suppress

POINTER_START = b"version https://git-lfs.github.com/spec/v1"
_LARGEST_POINTER = 1024


def is_lfs_pointer(start: bytes) -> bool:
    """`start` is a file's content, or its first bytes."""
    return start.startswith(POINTER_START)


def not_fetched(name: str) -> str:
    return f"{name} is a Git LFS pointer, not the file itself. Fetch it: git lfs pull"


def find_lfs_pointer(path: str) -> str | None:
    """The file if it is a pointer, or the first such file in a folder."""
    with suppress(OSError):
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            inside = (f"{path}/{name}" for name in sorted(os.listdir(path)))
            return next(filter(None, map(find_lfs_pointer, inside)), None)
        if len(POINTER_START) < status.st_size < _LARGEST_POINTER:
            with open(path, "rb") as file:
                return path if is_lfs_pointer(file.read()) else None
    return None
