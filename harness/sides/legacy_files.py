"""The files that a legacy side names or imports, found without running it."""

import os
import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from harness.config import Project, Side, Suite
from harness.sides.imports import imported_by, module_files, module_names
from harness.sides.location import Location


def files_of_legacy(
    project: Project, suite: Suite, side: Side, loaded: Iterable[str], top: Path
) -> set[str]:
    """Paths from the project's root. `loaded` names the files that the side was seen to load."""
    location = work_tree_location(project, side)
    search = list(map(Path, location.pythonpath))
    ran = [full_path(project, name) for name in loaded]
    # What is there and was not loaded may be the rewrite's; what has gone could not be loaded.
    files = {path for path in imported_by(ran, location.import_folders, top) if not path.exists()}
    for name in own_names(project, suite, side):
        script = full_path(project, name)
        script = script / "__main__.py" if os.path.isdir(script) else script
        if script.suffix in (".py", "") and os.path.isfile(script):
            files |= imported_by([script], [script.parent, *search], top)
    mains = _main_files(project, side) - _main_files(project, suite.rewrite)
    files |= mains | imported_by(mains, location.import_folders, top)
    imported = {os.path.relpath(path, project.root) for path in files}
    return imported | _named_files(project, side, loaded)


def own_names(project: Project, suite: Suite, side: Side) -> set[str]:
    """What both sides' commands name leads to both sides' code, so it tells nothing."""
    return _named_files(project, side, ()) - _named_files(project, suite.rewrite, ())


def _named_files(project: Project, side: Side, loaded: Iterable[str]) -> set[str]:
    location = work_tree_location(project, side)
    # A shell's script is one word of the command, and may name the program.
    named = location.named_words([*(side.command or ()), *chain(*side.steps)])
    words = [part for word in named for part in (word, *re.split(r"[\s;|&]+", word))]
    paths = [location.cwd / word for word in words if word and "\0" not in word]
    paths += [project.root / name for name in loaded]
    spellings = (spelt for path in paths for spelt in (path, os.path.realpath(path)))
    return {os.path.relpath(spelt, project.root) for spelt in spellings}


def _main_files(project: Project, side: Side) -> set[Path]:
    """The files that a `python -m NAME` may start with, those of its packages included."""
    location = work_tree_location(project, side)
    folders = location.import_folders
    names = (f"{name}.__main__" for name in module_names(side))
    return {file for name in names for file in module_files(name, folders)}


def work_tree_location(project: Project, side: Side) -> Location:
    return Location(side=side, root=project.root, export=None, commit=None, python="", seed=0)


def full_path(project: Project, name: str) -> Path:
    return Path(os.path.normpath(project.root / name))
