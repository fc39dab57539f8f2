"""A command's scratch folder, which goes with all its processes however the command ends."""

import fcntl
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from harness.system.deadlines import uninterrupted
from harness.system.folders import remove_tree
from harness.system.strays import SCRATCH_PREFIX, end_strays

_LOCK = "harness-scratch.lock"
_CLEAR = "import sys; sys.path[:] = sys.argv[2:]; import harness.system.scratch as s; s.main()"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """When it ends, no file in it and no process that was started in it is left.

    If this process is killed, its janitor sees to that. If both are, the next command does.
    """
    folder = os.path.realpath(tempfile.mkdtemp(prefix=SCRATCH_PREFIX, dir=parent))
    try:
        with _janitor(folder), _in_use(folder):
            try:
                _clear_abandoned(Path(folder).parent)
                yield Path(folder)
            finally:
                _clear(folder)
    finally:
        remove_tree(folder)


def main() -> None:
    """The main function of a janitor whose command was killed."""
    _clear(sys.argv[1])


def _clear(folder: str) -> None:
    with uninterrupted():
        end_strays(folder)
        remove_tree(folder)


@contextmanager
def _janitor(folder: str) -> Iterator[None]:
    """A shell waits for the pipe from this process to close, so Python starts only if needed."""
    clear = [sys.executable, "-P", "-c", _CLEAR, folder, *map(os.path.abspath, sys.path)]
    with subprocess.Popen(
        ["/bin/sh", "-c", 'read -r line; exec "$@"', "janitor", *clear],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as janitor:
        try:
            yield
        finally:
            janitor.kill()


@contextmanager
def _in_use(folder: str) -> Iterator[None]:
    """The lock gets its name once it is held, so a folder that is just being made is safe."""
    draft = Path(folder, f"{_LOCK}.new")
    with draft.open("wb") as lock:
        with suppress(OSError):  # Where there are no locks, no folder is taken for abandoned.
            fcntl.flock(lock, fcntl.LOCK_EX)
            draft.rename(Path(folder, _LOCK))
        yield


def _clear_abandoned(parent: Path) -> None:
    for folder in parent.glob(f"{SCRATCH_PREFIX}????????"):
        with suppress(OSError):
            if folder.lstat().st_uid == os.geteuid() and not folder.is_symlink():
                with (folder / _LOCK).open("r+b") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    _clear(str(folder))
