"""Writing files and folders so that each is replaced whole or not at all."""

import os
import shutil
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
