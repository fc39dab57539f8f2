"""Which program a side's settings start, found without running it."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from harness.config import Project, Side
from harness.gate.loosening.state import Program
from harness.sides import module_names, work_tree_location

_LAUNCHER = re.compile(
    r"|(python|pypy)[0-9.]*|(ba|da|z)?sh|env|uv|poetry|node|npx|deno|bun|java|ruby|perl|php|Rscript"
)


def program_of(project: Project, side: Side | None, had: Callable[[str], bool]) -> Program | None:
    """`had` says whether the commit has a path. One that is here now may be a build's."""
    if side is None:
        return None
    location = work_tree_location(project, side)

    def first_of(paths: list[Path]) -> str:
        names = (os.path.relpath(os.path.realpath(path), project.root) for path in paths)
        found = (n for n in names if n != "." and (os.path.exists(project.root / n) or had(n)))
        return next(found, "")

    search = [location.cwd, *map(Path, location.pythonpath)]
    if side.function:
        module, _, name = side.function.partition(":")
        file = first_of(_module_files(module, search, "__init__.py"))
        return Program(file=file or module, function=name)
    for module in module_names(side):
        if file := first_of(_module_files(module, search, "__main__.py")):
            return Program(file=file)
    tool, *words = location.named_words() or [""]
    if _LAUNCHER.fullmatch(os.path.basename(tool)):
        tool = ""
        # A shell's script is one word of the command, and may name the program.
        words = [part for word in words for part in (word, *re.split(r"[\s;|&]+", word))]
    elif os.sep in tool:
        return Program(file=os.path.relpath(location.cwd / tool, project.root))
    file = first_of([location.cwd / word for word in words if word and "\0" not in word])
    return Program(tool=tool, file=file) if tool or file else None


def _module_files(module: str, folders: list[Path], in_package: str) -> list[Path]:
    places = (folder.joinpath(*module.split(".")) for folder in folders)
    return [file for place in places for file in (place / in_package, Path(f"{place}.py"))]
