"""Where to look for files that a side wrote outside `{output}`."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from harness.config import Project, Side
from harness.frozen import SNAPSHOTS
from harness.sides import work_tree_location
from harness.system.atomic_files import STATE_FOLDER
from harness.vcs.git import repository_around

_MOST_FILES = 200_000
_TOOL_FOLDERS = {
    ".git",
    STATE_FOLDER,
    "__pycache__",
    "node_modules",
    ".hypothesis",
    ".idea",
    ".vscode",
}
_MARKS_A_TOOL_FOLDER = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"}
_TOOL_FILE = re.compile(r"\.coverage.*|\.DS_Store|\.harness-.*\.tmp|.*\.sw[a-p]")


def changed_around(project: Project, since: float) -> dict[str, float]:
    """When each file changed: in the repository, just above it, and where a side's settings say."""
    root = project.root
    top = repository_around(root) or root
    sides = [side for suite in project.suites.values() for side in suite.sides.values()]
    outside = {path for side in sides for path in _named_paths(project, side)} | {top.parent}
    files = chain(
        # Snapshots have digests to guard them, and `freeze` touches them itself.
        _files_below(root, but=root / SNAPSHOTS),
        chain.from_iterable(_at(path) for path in outside if not path.is_relative_to(top)),
        _files_below(top, but=root) if top != root else (),
    )
    return _changed(files, since)


def changed_in(folder: Path, since: float) -> dict[str, float]:
    return _changed(_files_below(folder), since)


def _changed(files: Iterator[str], since: float) -> dict[str, float]:
    changed = {}
    for path in islice(files, _MOST_FILES):
        with suppress(OSError):
            if (when := os.lstat(path).st_ctime) > since:
                changed[path] = when
    return changed


def _files_below(top: Path, but: Path | None = None) -> Iterator[str]:
    for parent, folders, names in os.walk(top):
        is_a_tools = parent != str(top) and not _MARKS_A_TOOL_FOLDER.isdisjoint(names + folders)
        if is_a_tools or parent == str(but):
            folders.clear()
            continue
        folders[:] = [name for name in folders if name not in _TOOL_FOLDERS]
        yield from (f"{parent}/{name}" for name in names if not _TOOL_FILE.fullmatch(name))


def _named_paths(project: Project, side: Side) -> set[Path]:
    location = work_tree_location(project, side)
    keywords = side.kwargs.values() if isinstance(side.kwargs, dict) else ()
    texts = (text for text in (*(side.args or ()), *keywords) if isinstance(text, str))
    words = [".", *location.named_words(), *map(location.fixed, (*texts, *side.env.values()))]
    return {Path(os.path.normpath(location.cwd / word)) for word in words if "\0" not in word}


def _at(path: Path) -> list[str]:
    """The file, or those directly in the folder, unless that is one in which everything writes."""
    try:
        if not os.path.isdir(path):
            return [str(path)] if os.path.isfile(path) else []
        if path.stat().st_mode & stat.S_ISVTX or str(path) == os.path.expanduser("~"):
            return []
        with os.scandir(path) as entries:
            return [each.path for each in entries if each.is_file() and each.name[0] != "."]
    except OSError:
        return []
