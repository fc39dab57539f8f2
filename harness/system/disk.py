"""Telling a full disk from the faults that it looks like."""

import errno
import os
import re
import tempfile

_FULL = (errno.ENOSPC, errno.EDQUOT)
_REPORTED = re.compile(
    r"no space left on device|dis[kc] quota exceeded|database or disk is full", re.IGNORECASE
)
# Below this, a write may fail: a disk can refuse one before its last block is gone.
_LITTLE_ROOM = 2**20
_TRIAL_BYTES = 2**16


def is_disk_full(error: OSError) -> bool:
    """`shutil` gathers errors as text, without their numbers."""
    return error.errno in _FULL or (error.errno is None and bool(_REPORTED.search(str(error))))


def require_room(folder: str | os.PathLike[str], complaint: str = "") -> None:
    """Raises `OSError` if a program that has just worked in `folder` may have run out of room.

    `complaint` is what it printed, if it failed: it may have removed its files since.
    """
    if _has_no_room(folder):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), _mount_point(folder))
    if complaint and _REPORTED.search(complaint):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def _has_no_room(folder: str | os.PathLike[str]) -> bool:
    """The figures are quick to get, but root and some file systems can write past them."""
    try:
        disk = os.statvfs(folder)
        if disk.f_bavail * disk.f_frsize < _LITTLE_ROOM or (disk.f_files and not disk.f_favail):
            with tempfile.TemporaryFile(dir=folder) as trial:
                trial.write(os.urandom(_TRIAL_BYTES))
    except OSError as error:
        return is_disk_full(error)
    return False


def _mount_point(folder: str | os.PathLike[str]) -> str:
    """A scratch folder is gone by the time that its name is read."""
    path = os.path.realpath(folder)
    while not os.path.ismount(path):
        path = os.path.dirname(path)
    return path
