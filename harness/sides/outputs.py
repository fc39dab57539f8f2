"""Collecting what an execution wrote."""

import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from harness.errors import UnreadableError
from harness.formats import WithLogsApplied, format_of
from harness.model import Output
from harness.sides.file_traits import Traits, traits_in
from harness.system.disk import require_room
from harness.values import MAX_FILE_BYTES


def read_folder(folder: str, keep_in: str, *, links: bool) -> tuple[dict[str, Output], Traits]:
    """The folder is about to be emptied, so large files move to `keep_in`.

    With `links`, the traits are compared, so a link within the folder need not lead to a file.
    """
    try:
        traits = traits_in(folder)
        paths = list(_files(folder, "", folder if links else None))
        # Links first, while the files that they lead to are still there.
        taken = {name: _taken(path, keep_in) for name, path in sorted(paths, key=_links_first)}
        files = dict(WithLogsApplied({name: taken[name] for name, _ in paths}, keep_in))
        absorbed = taken.keys() - files.keys()
        return files, {name: found for name, found in traits.items() if name not in absorbed}
    except (OSError, RecursionError) as error:
        require_room(keep_in, str(error))
        raise UnreadableError(f"left {{output}} unreadable ({error})") from None


def _files(folder: str, prefix: str, links_within: str | None) -> Iterator[tuple[str, str]]:
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        name = prefix + entry.name
        if name.encode(errors="replace").decode() != name:
            raise UnreadableError(f"wrote a file whose name is not UTF-8: {name!a}")
        if entry.is_dir(follow_symlinks=False):
            yield from _files(entry.path, f"{name}/", links_within)
        elif not entry.is_file():
            if links_within and _is_link_within(entry.path, links_within):
                continue
            raise UnreadableError(f"left {name}, which is not a plain file; write only files")
        elif (size := entry.stat().st_size) > MAX_FILE_BYTES and size > format_of(name).max_bytes:
            limit = f"{MAX_FILE_BYTES >> 30} GiB"
            raise UnreadableError(f"wrote {name}, which is past the limit of {limit}; split it")
        else:
            yield name, entry.path


def _links_first(file: tuple[str, str]) -> bool:
    return not os.path.islink(file[1])


def _is_link_within(path: str, folder: str) -> bool:
    return os.path.islink(path) and Path(os.path.realpath(path)).is_relative_to(folder)


def _taken(path: str, keep_in: str) -> Output:
    if (output := Output.of_file(path)).path is None:
        return output
    kept = new_output_file(keep_in)
    # A file that has another name as well could be changed through that.
    is_only_name = not os.path.islink(path) and os.stat(path).st_nlink == 1
    (os.replace if is_only_name else shutil.copyfile)(path, kept)
    return Output.owning(kept)


def linked_into(folder: Path, output: Output) -> Output:
    """The same content, in a file that lasts as long as `folder` does."""
    if output.path is None:
        return output
    os.link(output.path, kept := new_output_file(folder))
    return Output(path=kept)


def new_output_file(folder: str | Path) -> Path:
    """A path in `folder` that nothing has yet."""
    return Path(folder, f"output-{os.urandom(8).hex()}")


def written_by(write: Callable[[BinaryIO], None], keep_in: str) -> Output:
    """An output that the harness makes. A large one stays in a file in `keep_in`."""
    with (path := new_output_file(keep_in)).open("wb") as file:
        write(file)
    if (output := Output.of_file(path)).path is not None:
        return Output.owning(path)
    path.unlink()
    return output
