"""Which of a pull request's files are a live legacy side's code."""

import os
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from glob import escape
from itertools import pairwise
from pathlib import Path

from harness.config.settings import Project, Side, Suite
from harness.execute.site import Site
from harness.gate.imports import imported_by, module_files
from harness.results import Provenance


def changed_legacy_code(
    project: Project, made: Provenance, changed: Iterable[Path], top: Path
) -> dict[str, set[str]]:
    """By name and not by looking, since a deleted file counts too. A `ref` has its commit."""
    names = [os.path.relpath(path, project.root) for path in changed]
    watched = {}
    for suite in project.suites.values():
        if suite.baseline == "live" and suite.legacy and suite.legacy.ref is None:
            record = made.suites[suite.name].legacy
            files = _code_files(project, suite, suite.legacy, record.code if record else (), top)
            # A submodule shows as one changed path, above the files in it.
            files |= {str(folder) for file in files for folder in Path(file).parents}
            sources = [*suite.legacy.sources, *_modules(project, suite.legacy)]
            sources += _named_globs(project, suite, suite.legacy)
            globs = [os.path.normpath(source).split("/") for source in sources]
            watched[suite.name] = {
                name for name in names if name in files or _is_source(project.root, name, globs)
            }
    return watched


def _named_files(project: Project, side: Side, loaded: Iterable[str]) -> set[str]:
    site = _site(project, side)
    # A shell's script is one word of the command, and may name the program.
    words = [part for word in site.named_words() for part in (word, *re.split(r"[\s;|&]+", word))]
    paths = [site.cwd / word for word in words if word and "\0" not in word]
    paths += [project.root / name for name in loaded]
    spellings = (spelt for path in paths for spelt in (path, os.path.realpath(path)))
    return {os.path.relpath(spelt, project.root) for spelt in spellings}


def _code_files(
    project: Project, suite: Suite, side: Side, loaded: Iterable[str], top: Path
) -> set[str]:
    site = _site(project, side)
    search = list(map(Path, site.pythonpath))
    ran = [_full(project, name) for name in loaded]
    # What is there and was not loaded may be the rewrite's; what has gone could not be loaded.
    files = {path for path in imported_by(ran, [site.cwd, *search], top) if not path.exists()}
    for name in _own_names(project, suite, side):
        script = _full(project, name)
        script = script / "__main__.py" if os.path.isdir(script) else script
        if script.suffix in (".py", "") and os.path.isfile(script):
            files |= imported_by([script], [script.parent, *search], top)
    mains = _main_files(project, side) - _main_files(project, suite.rewrite)
    files |= mains | imported_by(mains, [site.cwd, *search], top)
    imported = {os.path.relpath(path, project.root) for path in files}
    return imported | _named_files(project, side, loaded)


def _own_names(project: Project, suite: Suite, side: Side) -> set[str]:
    """What both sides' commands name leads to both sides' code, so it tells nothing."""
    return _named_files(project, side, ()) - _named_files(project, suite.rewrite, ())


def _named_globs(project: Project, suite: Suite, side: Side) -> list[str]:
    """Folders that the command names, and files that it names by the case."""
    names = _own_names(project, suite, side)
    inner = (name for name in names if not project.root.is_relative_to(_full(project, name)))
    return [
        escape(name).replace("{case}", "*")
        for name in inner
        if ("{case}" in name and name != "{case}") or os.path.isdir(project.root / name)
    ]


def _full(project: Project, name: str) -> Path:
    return Path(os.path.normpath(project.root / name))


def _main_files(project: Project, side: Side) -> set[Path]:
    """The files that a `python -m NAME` may start with, those of its packages included."""
    site = _site(project, side)
    folders = [site.cwd, *map(Path, site.pythonpath)]
    names = (f"{name}.__main__" for name in _module_names(side))
    return {file for name in names for file in module_files(name, folders)}


def _module_names(side: Side) -> list[str]:
    return [name for flag, name in pairwise(side.command or ()) if flag == "-m" and name]


def _modules(project: Project, side: Side) -> list[str]:
    """Where the file or package of a `python -m NAME` may be."""
    site = _site(project, side)
    return [
        os.path.relpath(Path(folder, *name.split(".")), project.root) + suffix
        for name in _module_names(side)
        for folder in [site.cwd, *map(Path, site.pythonpath)]
        for suffix in ("", ".py")
    ]


def _site(project: Project, side: Side) -> Site:
    return Site(side=side, root=project.root, export=None, commit=None, python="", seed=0)


def _is_source(root: Path, name: str, globs: list[list[str]]) -> bool:
    if not globs or "__pycache__" in name:
        return False
    parts = name.split("/")
    return any(_matches(parts, glob, root / name) for glob in globs)


def _matches(parts: list[str], glob: list[str], path: Path) -> bool:
    """A glob that matches a folder takes in all that is in it."""
    if not glob or glob == ["."]:
        return parts[:1] != [".."]
    if not parts:
        return path.is_dir()
    if glob[0] == "**":
        deeper = parts[0] != ".." and len(parts) > 1 and _matches(parts[1:], glob, path)
        return deeper or _matches(parts, glob[1:], path)
    same = glob[0] == ".." if parts[0] == ".." else fnmatchcase(parts[0], glob[0])
    return same and _matches(parts[1:], glob[1:], path)
