"""Getting our code into Python processes that run the user's, to log their calls or their lines."""

import importlib.util
import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from harness.errors import PrerequisiteError
from harness.sides.imports import module_files, module_names
from harness.sides.location import Location, is_own_code, with_python_path
from harness.vcs import git

Hook = Mapping[str, Mapping[str, object]]
"""The name of a module in `child/hooks/`, with the arguments of its `start`."""

_HARNESS = Path(__file__).resolve().parents[1]
_PYTHON = re.compile(r"(?:python|pypy)[\d.]*t?")


def with_hook(env: dict[str, str], hook: Hook) -> dict[str, str]:
    folder = _HARNESS / "sides" / "child" / "hooks"
    return with_python_path(env | {"HARNESS_HOOK": json.dumps(hook)}, [str(folder)])


def capturing_hook(location: Location, log: Path) -> Hook:
    """Logs the calls of the side's function."""
    function = location.side.function or ""
    folders = location.import_folders
    name = function.partition(":")[0]
    candidates = (file for folder in folders for file in list(module_files(name, [folder]))[-2:])
    settings = {
        "function": function,
        "files": [os.path.realpath(file) for file in candidates if file.is_file()][:1],
        "log": str(log),
        "storing": str(_HARNESS / "values" / "typed_calls.py"),
    }
    return {"capturing": settings}


def measuring_hook(location: Location, log: Path) -> Hook:
    """Logs the arcs that are run in the side's own code."""
    spec = importlib.util.find_spec("coverage")
    if spec is None:
        raise PrerequisiteError("coverage.py is missing. Install it beside the harness.")
    own = OwnCode(location)
    installed = [f"*-packages/{name}{end}" for name in own.packages for end in ("/*", ".py")]
    # coverage.py's globs have no escape.
    include = [re.sub(r"[][*]", "?", str(own.top)) + "/*", *installed]
    return {"measuring": {"lent": spec.origin, "log": str(log), "include": include}}


class OwnCode:
    """A side's files in the repository, and the installed package that it starts in."""

    def __init__(self, location: Location) -> None:
        side = location.side
        self.top = (location.export or _repository(location.root)).resolve()
        # The `-m flask` of a service names only what serves its code.
        names = [side.function] if side.function else [] if side.service else module_names(side)
        self.packages = {re.split("[.:]", name)[0] for name in names}

    def __contains__(self, file: Path) -> bool:
        if not os.path.isfile(file) or file.is_relative_to(_HARNESS):
            return False
        package = re.search(r"/(?:site|dist)-packages/([^/.]+)", str(file))
        return package[1] in self.packages if package else is_own_code(file, self.top)


def is_python(location: Location) -> bool:
    """Whether the side is a function, or its program is Python or a script for Python."""
    side = location.side
    if not side.command:
        return side.function is not None
    with suppress(PrerequisiteError, OSError):
        program = location.program(location.fixed(side.command[0]))
        with open(program, "rb") as file:
            is_script = re.match(rb"#!.*python", file.readline(500)) is not None
        return is_script or bool(_PYTHON.fullmatch(os.path.basename(program)))
    return side.command[0] == "{python}"


def _repository(root: Path) -> Path:
    try:
        return git.top_level(root)
    except git.GitError:
        return root
