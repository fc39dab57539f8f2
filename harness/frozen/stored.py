"""What every file in `frozen/` has in common."""

import os
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from harness.config import Suite
from harness.system.atomic_files import write_whole

FROZEN = "frozen"


def today() -> str:
    return datetime.now(UTC).date().isoformat()


def write_json(path: Path, value: object) -> None:
    write_whole(path, msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def keep_line_ends(root: Path, suites: Iterable[Suite]) -> None:
    """Marks what has a digest `-text`, so that git checks it out byte for byte."""
    entries = [entry for suite in suites for entry in (*suite.corpus, *suite.fixtures)]
    wanted = dict.fromkeys(line for entry in (FROZEN, *entries) for line in _marks(root, entry))
    path = root / ".gitattributes"
    content = path.read_bytes() if path.exists() else b""
    present = set(map(bytes.strip, content.splitlines()))
    missing = [line for line in wanted if line not in present]
    if missing:
        separator = b"\n" if content and not content.endswith(b"\n") else b""
        write_whole(path, content + separator + b"".join(line + b"\n" for line in missing))


def _marks(root: Path, entry: str) -> list[bytes]:
    name = os.path.relpath(root / entry, root)
    if name.split("/")[0] == "..":
        return []
    start, per_case, _ = name.partition("{case}")
    if per_case:
        name = os.path.dirname(start) or "."
    pattern = "/" + re.sub(r"([*?\[\\])", r"\\\1", name).replace(" ", "[[:space:]]")
    if not (root / name).is_file():
        pattern = "/**" if name == "." else f"{pattern}/**"
    return [f"{pattern} -text".encode()]
