"""Scratch folders for executions."""

import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

_OWN_FOLDERS = ("/tmp", "/input", "/output")


class Folders:
    """A clean folder with a `tmp` in it, for one execution after another.

    No path is used twice, so a function that caches by path sees each case afresh. The folder
    itself is emptied and renamed: on many disks, removing one costs more than a quick case does.
    """

    def __init__(self, parent: str) -> None:
        self._parent = parent
        self._count = 0
        self._spare: str | None = None

    def take(self) -> str:
        self._count += 1
        folder, spare, self._spare = f"{self._parent}/{self._count}", self._spare, None
        if spare is None:
            os.makedirs(f"{folder}/tmp")
        else:
            os.rename(spare, folder)
        return folder

    def give_back(self, folder: str, *, reuse: bool) -> None:
        with suppress(OSError):
            if reuse and _emptied(folder):
                self._spare = folder
                return
        remove_tree(folder)


def remove_tree(folder: str | Path) -> None:
    """Also what a program left read-only."""
    shutil.rmtree(folder, ignore_errors=True)
    if os.path.exists(folder):
        for parent, children, _ in os.walk(folder):
            for path in (os.path.join(parent, child) for child in children):
                if not os.path.islink(path):
                    os.chmod(path, 0o700)
        shutil.rmtree(folder, ignore_errors=True)


def _emptied(folder: str) -> bool:
    names = os.listdir(folder)
    for path in (f"{folder}/{name}" for name in names):
        mode = os.lstat(path).st_mode
        if not stat.S_ISDIR(mode):
            os.unlink(path)
        elif mode & stat.S_IRWXU != stat.S_IRWXU or not path.endswith(_OWN_FOLDERS):
            return False
        else:
            for child in (f"{path}/{name}" for name in os.listdir(path)):
                remove = shutil.rmtree if stat.S_ISDIR(os.lstat(child).st_mode) else os.unlink
                remove(child)
    return os.path.isdir(f"{folder}/tmp")
