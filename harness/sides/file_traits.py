"""What the comparison of content does not see of files: the content of `(files)`."""

import hashlib
import json
import os
import re
import stat
from collections.abc import Iterator

from harness.model import BLOCK_BYTES, Output, Outputs

UMASK = 0o022
"""That of a side whose files are observed, so that a snapshot holds on any machine."""
_PLAIN_FILE = 0o666 & ~UMASK
_PLAIN_FOLDER = 0o777 & ~UMASK
_LINE_END = re.compile(rb"\r?\n")

Traits = dict[str, dict[str, str]]


def traits_in(folder: str) -> Traits:
    """Of each file and link in the folder, and of each folder that is empty or not a plain one."""
    traits: Traits = {}
    for name, entry in _entries(folder, ""):
        mode = entry.stat(follow_symlinks=False).st_mode
        if stat.S_ISLNK(mode):
            traits[name] = {"kind": f"link to {os.readlink(entry)}"}
        elif not stat.S_ISDIR(mode):
            kind = "executable" if mode & stat.S_IXUSR else "not executable"
            traits[name] = {"kind": "file", "permissions": f"{kind} ({stat.filemode(mode)[1:]})"}
        else:
            mode &= ~stat.S_ISGID  # A folder inherits that from wherever the scratch folder is.
            found = {} if os.listdir(entry) else {"kind": "empty folder"}
            if stat.S_IMODE(mode) != _PLAIN_FOLDER:
                found["permissions"] = stat.filemode(mode)[1:]
            traits |= {f"{name}/": found} if found else {}
    return traits


def describe_files(traits: Traits, outputs: Outputs) -> bytes:
    """A result, which is no file, is listed only where it has a CRLF."""
    for name, output in outputs.items():
        ends = _line_ends(output)
        if ends and (name in traits or ends != "LF"):
            traits.setdefault(name, {})["line_ends"] = ends
    return f"{json.dumps(traits, indent=2, sort_keys=True)}\n".encode() if traits else b""


def give_plain_modes(folder: str) -> None:
    """For a copy of a case, which was made under the harness's own umask."""
    for _, entry in _entries(folder, ""):
        os.chmod(entry, _PLAIN_FOLDER if entry.stat().st_mode & stat.S_IXUSR else _PLAIN_FILE)


def _entries(folder: str, prefix: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    with os.scandir(folder) as listing:
        entries = list(listing)
    for entry in entries:
        yield prefix + entry.name, entry
        if entry.is_dir(follow_symlinks=False):
            yield from _entries(entry.path, f"{prefix}{entry.name}/")


def _line_ends(output: Output) -> str:
    """Empty for what is not text."""
    has_cr = False
    for block in output.blocks():
        if b"\0" in block:
            return ""
        has_cr |= b"\r" in block
    if not has_cr:
        return "LF"
    kinds, pattern = set(), hashlib.sha256()
    with output.open() as stream:
        while block := stream.read(BLOCK_BYTES) + stream.readline():
            ends = _LINE_END.findall(block)
            kinds.update(ends)
            pattern.update(b"".join(ends))
    if len(kinds) > 1:
        return f"CRLF and LF mixed (pattern {pattern.hexdigest()[:8]})"
    return "CRLF" if b"\r\n" in kinds else "LF"
