"""Which of a pull request's files are a live legacy side's code."""

import os
import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from glob import escape
from pathlib import Path

from msgspec.structs import replace

from harness.config import Project, Side, Suite
from harness.gate.dependencies import is_dependency_file
from harness.model import Provenance
from harness.sides import files_of_legacy, full_path, module_names, own_names, work_tree_location

_LONGEST_WRAPPER = 2**16


def changed_legacy_code(
    project: Project, made: Provenance, names: Collection[str], top: Path
) -> dict[str, set[str]]:
    """Each suite's share of `names`. By name and not by looking, as a deleted file counts too."""
    watched = {}
    for suite in project.suites.values():
        if suite.baseline != "live" or suite.legacy is None:
            continue
        if suite.legacy.ref is not None:
            # Its code is that of its commit, but its libraries are installed from the work tree.
            listed = filter(is_dependency_file, map(os.path.normpath, suite.legacy.sources))
            globs = [source.split("/") for source in listed]
            globs += [escape(name).split("/") for name in _adapters(project, suite.legacy)]
            watched[suite.name] = {n for n in names if _is_source(project.root, n, globs)}
        else:
            record = made.suites[suite.name].legacy
            files = files_of_legacy(
                project, suite, suite.legacy, record.code if record else (), top
            )
            files |= _started_by_scripts(project, suite, suite.legacy, top)
            # A submodule shows as one changed path, above the files in it.
            files |= {str(folder) for file in files for folder in Path(file).parents}
            sources = [*suite.legacy.sources, *_modules(project, suite.legacy)]
            sources += _named_globs(project, suite, suite.legacy)
            globs = [os.path.normpath(source).split("/") for source in sources]
            watched[suite.name] = {
                name for name in names if name in files or _is_source(project.root, name, globs)
            }
        watched[suite.name] |= _named_by_steps(project, suite) & {*names}
    return watched


def _named_by_steps(project: Project, suite: Suite) -> set[str]:
    """The suite's `setup` and `teardown` decide what both sides get, and what is seen of them."""
    step = Side(setup=suite.setup, teardown=suite.teardown)
    return files_of_legacy(project, suite, step, (), project.root)


def _started_by_scripts(project: Project, suite: Suite, side: Side, top: Path) -> set[str]:
    """What legacy's own shell scripts name, and so on, as a thin wrapper names its program."""
    cwd = work_tree_location(project, side).cwd
    pending = [full_path(project, name) for name in own_names(project, suite, side)]
    found: set[Path] = set()
    shared = _started_by_rewrite(project, suite, side)  # It leads to both sides' code.
    while pending:
        named = _named_in_shell_script(pending.pop(), cwd) - found
        found |= named
        pending += (path for path in named - shared if path.is_relative_to(top))
    programs = tuple(str(path) for path in found - shared if path.suffix == ".py")
    imported = files_of_legacy(project, suite, replace(side, command=programs), (), top)
    return imported | {os.path.relpath(path, project.root) for path in found}


def _started_by_rewrite(project: Project, suite: Suite, legacy: Side) -> set[Path]:
    names = own_names(project, replace(suite, rewrite=legacy), suite.rewrite)
    scripts = {full_path(project, name) for name in names}
    cwd = work_tree_location(project, suite.rewrite).cwd
    return scripts.union(*(_named_in_shell_script(script, cwd) for script in scripts))


def _named_in_shell_script(script: Path, cwd: Path) -> set[Path]:
    if not os.path.isfile(script):
        return set()
    with script.open("rb") as file:
        text = file.read(_LONGEST_WRAPPER).decode(errors="replace")
    if script.suffix != ".sh" and not re.match(r"#!.*\b(ba|da|z)?sh\b", text):
        return set()
    # A variable is taken to hold the script's folder, or the `cwd`.
    words = re.findall(r"[\w./-]+", re.sub(r"(?m)^\s*#.*|\$\w+", "", text))
    paths = (folder / word.lstrip("/") for word in words for folder in (cwd, script.parent))
    return {Path(os.path.normpath(path)) for path in paths if os.path.isfile(path)}


def _adapters(project: Project, side: Side) -> set[str]:
    paths = work_tree_location(project, side).adapters
    return {os.path.relpath(path, project.root) for path in paths | {*map(Path.resolve, paths)}}


def _named_globs(project: Project, suite: Suite, side: Side) -> list[str]:
    """Folders that the command names, and files that it names by the case."""
    names = own_names(project, suite, side)
    inner = (name for name in names if not project.root.is_relative_to(full_path(project, name)))
    return [
        escape(name).replace("{case}", "*")
        for name in inner
        if ("{case}" in name and name != "{case}") or os.path.isdir(project.root / name)
    ]


def _modules(project: Project, side: Side) -> list[str]:
    """Where the file or package of a `python -m NAME` may be."""
    location = work_tree_location(project, side)
    return [
        os.path.relpath(Path(folder, *name.split(".")), project.root) + suffix
        for name in module_names(side)
        for folder in [location.cwd, *map(Path, location.pythonpath)]
        for suffix in ("", ".py")
    ]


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
