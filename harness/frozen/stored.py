"""What every file in `frozen/` has in common."""

import os
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from harness.config import Suite
from harness.frozen.digests import sha256
from harness.system.atomic_files import write_whole
from harness.vcs.line_ends import stage_as_they_are
from harness.wording import counted

FROZEN = "frozen"
_STAGED = "git held other line ends for {}. What is here is now staged: commit that too."
_LEFT = (
    "warning: git holds other line ends for {}, so a clone will not match. Give them `-text` "
    "in the nearest .gitattributes, run `git add --renormalize` on them, and commit."
)


def today() -> str:
    return datetime.now(UTC).date().isoformat()


def stored_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(_scattered(msgspec.to_builtins(value)))) + b"\n"


def write_json(path: Path, value: object) -> None:
    write_whole(path, stored_json(value))


def _scattered(table: dict[str, Any]) -> dict[str, Any]:
    """A file's cases, fixtures and seeds in the order of their names' digests.

    git cannot merge two lines that were added at one place. In the order of their names,
    `case-41` and `case-42` always would be.
    """
    for holder in table["suites"].values() if "suites" in table else [table]:
        for part in ("cases", "fixtures", "seeds"):
            if isinstance(entries := holder.get(part), dict):
                names = sorted(entries, key=lambda name: sha256(name.encode()))
                holder[part] = {name: entries[name] for name in names}
    return table


def sort_in_place(*tables: dict[str, Any]) -> None:
    """Undoes the order of a stored file, so that what is read lists its entries by name."""
    for table in tables:
        entries = sorted(table.items())
        table.clear()
        table.update(entries)


def keep_line_ends(root: Path, suites: Sequence[Suite]) -> list[str]:
    """Stops git from converting the line ends of files with a digest. Returns notes to print."""
    entries = [entry for suite in suites for entry in (*suite.corpus, *suite.fixtures)]
    seeds = (entry for suite in suites for each in suite.databases for entry in each.seeds)
    entries += [entry for entry in seeds if not entry.startswith("{input}")]
    places = list(dict.fromkeys(_place(root, entry) for entry in (FROZEN, *entries)))
    _mark(root, [name for name in places if name.split("/")[0] != ".."])
    # A line's digest leaves out its end.
    lines = {_place(root, e) for suite in suites for e in suite.corpus if e.endswith(".jsonl")}
    converted = stage_as_they_are([root / name for name in places if name not in lines])
    told = ((converted.staged, _STAGED), (converted.left, _LEFT))
    return [
        words.format(f"{counted(len(files), 'file')}, such as {os.path.relpath(files[0], root)}")
        for files, words in told
        if files
    ]


def _mark(root: Path, names: list[str]) -> None:
    wanted = [_attribute_line(root, name) for name in names]
    path = root / ".gitattributes"
    content = path.read_bytes() if path.exists() else b""
    present = set(map(bytes.strip, content.splitlines()))
    missing = [line for line in wanted if line not in present]
    if missing:
        separator = b"\n" if content and not content.endswith(b"\n") else b""
        write_whole(path, content + separator + b"".join(line + b"\n" for line in missing))


def _place(root: Path, entry: str) -> str:
    """The file or folder that holds all that an entry stands for."""
    start, per_case, _ = os.path.relpath(root / entry, root).partition("{case}")
    return (os.path.dirname(start) or ".") if per_case else start


def _attribute_line(root: Path, name: str) -> bytes:
    pattern = "/" + re.sub(r"([*?\[\\])", r"\\\1", name).replace(" ", "[[:space:]]")
    if not (root / name).is_file():
        pattern = "/**" if name == "." else f"{pattern}/**"
    return f"{pattern} -text".encode()
