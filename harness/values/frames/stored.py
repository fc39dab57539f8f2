"""The text that stands for a result with frames. Snapshots hold it, so a change needs a version.

    {"version": 1, "result": {"count": 2, "orders": {"(frame)": 0}}}
    {"columns": [["id", "integer"], ["day", "date"]], "rows": 2, "by_position": false}
    [1,"2024-03-01"]
    [2,null]

The first line is the result, with a number in the place of each frame. Then come the frames in
that order, each as a heading and a line for every row.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from .columns import Frame

FRAMES_VERSION = 1
FRAME = "(frame)"
ONE_FRAME, WITH_FRAMES = "result.frame", "result.frames"
"""The names of a result that is a frame, and of one that holds some."""


def stored_text(result: str, frames: Iterable[Frame]) -> str:
    """`result` is JSON on one line."""
    return "".join([f'{{"version": {FRAMES_VERSION}, "result": {result}}}\n', *map(_lines, frames)])


def heading(columns: list[tuple[str, Any]], size: int, by_position: bool) -> str:
    """`columns` has each one's name and kind."""
    fields = {"columns": columns, "rows": size, "by_position": by_position}
    return json.dumps(fields, ensure_ascii=False) + "\n"


def _lines(frame: Frame) -> str:
    kinds = [(name, column.kind) for name, column in frame.columns]
    cells = [column.cells for _, column in frame.columns] or [[""] * frame.size]
    rows = "]\n[".join(map(",".join, zip(*cells)))
    return heading(kinds, frame.size, frame.by_position) + (f"[{rows}]\n" if frame.size else "")


def digests(frame: Frame) -> dict[str, str]:
    """For each name, a short text that changes when a column of that name does."""
    running: dict[str, Any] = {}
    for name, column in frame.columns:
        content = "\n".join([json.dumps(column.kind), *column.cells, ""])
        running.setdefault(name, hashlib.sha256()).update(content.encode("utf-8", "surrogatepass"))
    return {name: f"{frame.size} rows, {each.hexdigest()[:32]}" for name, each in running.items()}
