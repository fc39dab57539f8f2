"""Which code a Python side really runs, and whether that code reads a variable."""

import os
import re
import sys
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

from harness.sides.imports import imported_by, imported_names, module_files, module_names
from harness.sides.location import Location, fixed_variables, is_own_code
from harness.sides.runner import Runner

_PYTHON = re.compile(r"\{python}|(.*/)?python[0-9.]*")
_HIDDEN_IMPORTS = re.compile(rb"importlib|runpy|__import__|sys\.path|exec\(")
_INDIRECT = re.compile(
    rb"environ|getenv|expandvars|subprocess|multiprocessing|ctypes|os\.(system|popen|exec|spawn)"
)
# An interpreter, a loader or the C library acts on these, whatever the program says.
_READ_BY_THE_SYSTEM = re.compile(
    r".*(PATH|HOME|_OPTS|_OPTIONS)|(PYTHON|PERL|RUBY|NODE|LD_|DYLD_|LC_).*"
)


def search_path(location: Location) -> list[Path]:
    """The project's folders in which the side's imports are sought, in order."""
    script = _script(location)
    folders = [script.parent if script else location.cwd, *map(Path, location.pythonpath)]
    return list(dict.fromkeys(folders))


def python_files(runner: Runner) -> set[Path] | None:
    """What a function has loaded, or a Python command's text imports; `None` if that is unknown."""
    location, identity = runner.location, runner.driver.identity()
    if identity.prefix is not None:
        return set(map(Path, identity.files))
    script, folders = _script(location), search_path(location)
    mains = [
        f"{name}.__main__" for name in module_names(location.side) if _starts_with_python(location)
    ]
    if not (script or mains):
        return None
    starts = [script] if script else list(module_files(mains[0], folders))
    named = {*starts, *imported_by(starts, folders, location.export or Path("/"))}
    files = {file for file in named if file.is_file()}
    if location.side.service and not files:
        return None  # As in `-m flask`, an installed server loads the side's code by its name.
    files -= {twin for _, _, twin in hidden_modules(files, folders)} - {script}
    return None if any(_HIDDEN_IMPORTS.search(file.read_bytes()) for file in files) else files


def hidden_modules(files: set[Path], folders: list[Path]) -> Iterator[tuple[Path, Path, Path]]:
    """Each folder and file in it that has a namesake later on the path, with that namesake."""
    for folder, later in combinations(folders, 2):
        for file in (file for file in files if file.is_relative_to(folder)):
            name = ".".join(file.relative_to(folder).with_suffix("").parts).removesuffix(
                ".__init__"
            )
            for twin in list(module_files(name, [later]))[-2:]:
                if twin != file and twin.is_file():
                    yield folder, file, twin


def reads_a_variable(runner: Runner, names: set[str]) -> bool | None:
    """Whether the side's code names any of them; `None` if code that we cannot see might."""
    if any(_READ_BY_THE_SYSTEM.fullmatch(name) or name in fixed_variables(0) for name in names):
        return True
    location, python = runner.location, python_files(runner)
    top = location.code_root
    own = {file for file in python or () if is_own_code(file, top)}
    own |= {*location.code_files(), *imported_by(own, search_path(location), top)}
    code = b"\n".join(file.read_bytes() for file in own if file.is_file())
    # A settings library joins a prefix to a field's name, in any letter case.
    if any(_is_spelt_in(code.lower(), name.lower()) for name in names):
        return True
    modules = {part for file in own if file.is_file() for part in file.with_suffix("").parts}
    libraries = imported_names(own) - modules - sys.stdlib_module_names
    return None if not own & (python or set()) or libraries or _INDIRECT.search(code) else False


def _is_spelt_in(code: bytes, name: str) -> bool:
    prefix, _, rest = name.partition("_")
    return name.encode() in code or bool(
        rest and f"{prefix}_".encode() in code and rest.encode() in code
    )


def _starts_with_python(location: Location) -> bool:
    return bool(location.side.command and _PYTHON.fullmatch(location.side.command[0]))


def _script(location: Location) -> Path | None:
    words = [location.fixed(word) for word in (location.side.command or ())[1:]]
    first = next((word for word in words if word in ("-m", "-c") or word[:1] != "-"), "")
    path = location.cwd / first
    return path.resolve() if _starts_with_python(location) and os.path.isfile(path) else None
