"""The repository's files that Python files import, read from their text."""

import ast
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from harness.config import Side
from harness.sides.location import is_own_code

_IMPORT_LINE = re.compile(rb"(?m)^[ \t]*((?:from [\w.]+ +)?import +(?:\([^)]*\)|[\w., *]+))")


def imported_by(scripts: Iterable[Path], folders: Sequence[Path], top: Path) -> set[Path]:
    """Every file that an import could stand for, since one that was deleted counts too."""
    found, pending = set(), list(scripts)
    while pending:
        file = pending.pop()
        for path in _candidates(file, folders):
            if path not in found and is_own_code(path, top):
                found.add(path)
                pending.append(path)
    return found


def module_names(side: Side) -> list[str]:
    """Each NAME of a `python -m NAME`."""
    return [name for flag, name in pairwise(side.command or ()) if flag == "-m" and name]


def holds_module(folder: str | Path, name: str) -> bool:
    return any(map(os.path.isfile, module_files(name, [Path(folder)])))


def _candidates(file: Path, folders: Sequence[Path]) -> Iterator[Path]:
    for node in _nodes(file):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from module_files(alias.name, folders)
        elif isinstance(node, ast.ImportFrom):
            within = file.parents[node.level - 1 : node.level] if node.level else folders
            for alias in node.names:
                yield from module_files(f"{node.module or ''}.{alias.name}", within)


def _nodes(file: Path) -> Iterable[ast.AST]:
    """Python 2, or a Python newer than ours, does not parse whole; its lines of imports do."""
    try:
        text = file.read_bytes()
    except OSError:
        return ()
    lines = (found[1] for found in _IMPORT_LINE.finditer(re.sub(rb"\\\r?\n\s*", b" ", text)))
    return _parsed(text) or [node for line in lines for node in _parsed(line)]


def _parsed(text: bytes) -> list[ast.AST]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError):
        return []


def module_files(name: str, folders: Sequence[Path]) -> Iterator[Path]:
    """Importing `a.b` runs `a` too."""
    for place in folders:
        for part in filter(None, name.split(".")):
            place = place / part
            yield from (place.with_suffix(".py"), place / "__init__.py")


def imported_names(files: Iterable[Path]) -> set[str]:
    """The top-level modules that these files import by absolute name."""
    nodes = [node for file in files for node in _nodes(file)]
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [
        node.module or "" for node in nodes if isinstance(node, ast.ImportFrom) and not node.level
    ]
    return {name.partition(".")[0] for name in names}
