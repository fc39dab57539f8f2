"""Collecting what an execution wrote."""

import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from pathlib import Path
from typing import BinaryIO

from harness.errors import UnreadableError
from harness.formats import WithLogsApplied, format_of
from harness.model import BLOCK_BYTES, Output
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
    kept = _new_file(keep_in)
    # A file that has another name as well could be changed through that.
    is_only_name = not os.path.islink(path) and os.stat(path).st_nlink == 1
    (os.replace if is_only_name else shutil.copyfile)(path, kept)
    return Output.owning(kept)


def linked_into(folder: Path, output: Output) -> Output:
    """The same content, in a file that lasts as long as `folder` does."""
    if output.path is None:
        return output
    os.link(output.path, kept := _new_file(folder))
    return Output(path=kept)


def _new_file(folder: str | Path) -> Path:
    return Path(folder, f"output-{os.urandom(8).hex()}")


def written_by(write: Callable[[BinaryIO], None], keep_in: str) -> Output:
    """An output that the harness makes. A large one stays in a file in `keep_in`."""
    with (path := _new_file(keep_in)).open("wb") as file:
        write(file)
    if (output := Output.of_file(path)).path is not None:
        return Output.owning(path)
    path.unlink()
    return output


class Tokens(ABC):
    """Puts fixed tokens in the text of outputs, in place of what holds one of `needles`."""

    def __init__(self, scratch: str, needles: list[bytes]) -> None:
        self._scratch = scratch
        self._needles = needles

    @abstractmethod
    def apply(self, content: bytes) -> bytes: ...

    def applied_to(self, output: Output) -> Output:
        if output.path is None:
            content = self.apply(output.read())
            same = content == output.read()
            return output if same else Output(content, field_names=output.field_names)
        if any(b"\0" in block for block in output.blocks()) or not self._may_be_in(output):
            return output
        with output.open() as lines, (path := _new_file(self._scratch)).open("wb") as file:
            while block := b"".join(lines.readlines(BLOCK_BYTES)):
                file.write(self.apply(block))
        return Output.owning(path)

    def _may_be_in(self, output: Output) -> bool:
        pairs = (a + b for a, b in pairwise(chain([b""], output.blocks())))
        return any(needle in pair for pair in pairs for needle in self._needles)


class PathTokens(Tokens):
    """Replaces the paths that differ between executions by fixed tokens."""

    def __init__(self, scratch: str, cwd: str, root: str) -> None:
        places = {root: b"@harness-root@", cwd: b"@harness-cwd@"}
        self._tokens = {os.fsencode(path): token for path, token in places.items() if path != "/"}
        super().__init__(scratch, [os.fsencode(scratch), *self._tokens])
        folders = b"|".join(map(re.escape, sorted(self._tokens, key=len, reverse=True))) or b"(?!)"
        # Whole paths only: a cwd of /app must leave /application and example.invalid/app alone.
        self._pattern = re.compile(
            re.escape(os.fsencode(scratch))
            + rb"/(?:\d+/)?(?P<own>input|output|tmp)|(?<![\w.-])(?:"
            + folders
            + rb")(?![\w\x80-\xff-]|\.\w)"
        )

    def apply(self, content: bytes) -> bytes:
        if not any(needle in content for needle in self._needles) or b"\0" in content:
            return content
        return self._pattern.sub(self._token, content)

    def _token(self, found: re.Match[bytes]) -> bytes:
        return b"@harness-%s@" % found["own"] if found["own"] else self._tokens[found[0]]
