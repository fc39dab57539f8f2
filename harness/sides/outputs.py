"""Collecting what an execution wrote."""

import os
import re
from collections.abc import Iterator

from harness.errors import UnreadableError
from harness.values import MAX_FILE_BYTES


def read_folder(folder: str) -> dict[str, bytes]:
    try:
        return dict(_files(folder, ""))
    except (OSError, RecursionError) as error:
        raise UnreadableError(f"left {{output}} unreadable ({error})") from None


def _files(folder: str, prefix: str) -> Iterator[tuple[str, bytes]]:
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        name = prefix + entry.name
        if name.encode(errors="replace").decode() != name:
            raise UnreadableError(f"wrote a file whose name is not UTF-8: {name!a}")
        if entry.is_dir(follow_symlinks=False):
            yield from _files(entry.path, f"{name}/")
        elif not entry.is_file():
            raise UnreadableError(f"left {name}, which is not a plain file; write only files")
        elif entry.stat().st_size > MAX_FILE_BYTES:
            limit = f"{MAX_FILE_BYTES >> 30} GiB"
            raise UnreadableError(f"wrote {name}, which is past the limit of {limit}; split it")
        else:
            with open(entry.path, "rb") as file:
                yield name, file.read()


class PathTokens:
    """Replaces the paths that differ between executions by fixed tokens."""

    def __init__(self, scratch: str, cwd: str, root: str) -> None:
        places = {root: b"@harness-root@", cwd: b"@harness-cwd@"}
        self._tokens = {os.fsencode(path): token for path, token in places.items() if path != "/"}
        self._needles = [os.fsencode(scratch), *self._tokens]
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
