"""Where a side runs: its folder, its interpreter, its environment and its code."""

import glob
import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from harness.config import Project, Side
from harness.errors import PrerequisiteError
from harness.sides.placeholders import fill_text, names_in
from harness.sides.workspaces import link_workspaces
from harness.vcs import exports, git

THREAD_CAPS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "POLARS_MAX_THREADS",
    "RAYON_NUM_THREADS",
)
_FIXED_PLACEHOLDERS = {"python", "root"}


def fixed_variables(seed: int) -> dict[str, str]:
    return {
        "PYTHONHASHSEED": str(seed),
        "HARNESS_SEED": str(seed),
        "TZ": "UTC",
        "LC_ALL": "C.UTF-8",
        "LANG": "C.UTF-8",
        "SOURCE_DATE_EPOCH": "1700000000",
        **dict.fromkeys(THREAD_CAPS, "1"),
    }


class Location(Struct, frozen=True, kw_only=True):
    """A side's settings, with the folders and the interpreter that they lead to."""

    side: Side
    root: Path
    """The project's root, or its twin in the export of a `ref`."""
    export: Path | None
    commit: str | None
    python: str
    seed: int

    def fixed(self, template: str) -> str:
        """`template` with the placeholders filled that are the same for every case."""
        known = {"python": self.python, "root": str(self.root)}
        return fill_text(template, lambda name: known.get(name, f"{{{name}}}"))

    @property
    def cwd(self) -> Path:
        """For a `cwd` that changes from case to case, the root."""
        if varies(self.side.cwd):
            return self.root
        return (self.root / self.fixed(self.side.cwd)).resolve()

    @property
    def pythonpath(self) -> list[str]:
        return [str((self.root / self.fixed(entry)).resolve()) for entry in self.side.pythonpath]

    @property
    def import_folders(self) -> list[Path]:
        """Where a function or a `python -m` finds the side's modules, in order."""
        return [self.cwd, *map(Path, self.pythonpath)]

    @property
    def code_root(self) -> Path:
        """The folder that holds the side's code: the export of its `ref`, or else the root."""
        return self.export or self.root

    @property
    def own_variables(self) -> dict[str, str]:
        return {key: self.fixed(text) for key, text in self.side.env.items() if not varies(text)}

    def environment(self, varied: Mapping[str, str]) -> dict[str, str]:
        # Python trusts bytecode cached in the same second, so a quick edit could go unseen.
        unpinned = {"PYTHONDONTWRITEBYTECODE": "1", "PWD": str(self.cwd)}
        env = {
            **git.environment_in(self.root),
            **fixed_variables(self.seed),
            **unpinned,
            **self.own_variables,
            **varied,
        }
        return with_python_path(env, self.pythonpath)

    def program(self, name: str, cwd: Path | None = None) -> str:
        """The executable that a command's first word stands for."""
        if os.sep in name:
            # Beside a `cwd` of its own, a program in the root could be the other side's.
            private = names_in(self.side.cwd) & {"input", "output", "tmp"}
            folders = [cwd or self.cwd, *([self.root] if private else [])]
            found = next(filter(shutil.which, (str(folder / name) for folder in folders)), None)
        else:
            found = shutil.which(name, path=self.own_variables.get("PATH"))
        if found is None and os.sep in name and shutil.which(self.root / name):
            raise PrerequisiteError(
                f"`{name}` is not an executable file in its cwd, {self.side.cwd}. "
                f"Build it there, or name the root's as `{{root}}/{os.path.normpath(name)}`."
            )
        if found is None:
            raise PrerequisiteError(
                f"`{name}` was not found, or is not executable. Install it, or correct `command`."
            )
        return os.path.abspath(found)

    @property
    def adapters(self) -> set[Path]:
        names = self.side.adapters if self.side.ref else ()
        return {Path(os.path.normpath(self.root / name)) for name in names}

    def code_files(self) -> list[Path]:
        """The project's files that the command or `adapters` names, or `sources` matches."""
        named = [self.cwd / word for word in self.named_words()]
        matched = [
            self.root / name
            for pattern in self.side.sources
            for name in glob.glob(pattern, root_dir=self.root, recursive=True)
        ]
        folders = [path for path in matched if path.is_dir()]
        nested = [path for folder in folders for path in folder.rglob("*")]
        files = {Path(os.path.normpath(path)) for path in [*named, *matched, *nested]}
        files |= self.adapters
        return sorted(
            path
            for path in files
            if os.path.isfile(path) and is_own_code(path, self.root) and str(path) != self.python
        )

    def named_words(self, command: Sequence[str] | None = None) -> list[str]:
        """The words of the side's command, or of another, with an option's value for the option."""
        words = map(self.fixed, (self.side.command or ()) if command is None else command)
        return [word.partition("=")[2] if word.startswith("-") else word for word in words]


def locate(project: Project, side: Side) -> Location:
    """Finds a side's folders and interpreter, and exports its `ref` if it has one."""
    root, export, commit = project.root, None, None
    if side.ref is not None:
        commit, top = git.resolve_ref(root, side.ref), git.top_level(root)
        added = [_adapter(root, top, name) for name in side.adapters]
        build = repr((side.build, side.cwd, sorted(side.env.items()))) if side.build else ""
        export = exports.export(root, top, commit, added, build)
        link_workspaces(root, top, export)
        root = export / root.relative_to(top)
    python = _interpreter(project.root, side.interpreter)
    location = Location(
        side=side, root=root, export=export, commit=commit, python=python, seed=project.seed
    )
    # A build may make the folders of `pythonpath`, which are looked for after it.
    require_folders(location, [str(location.cwd), *(() if side.build else location.pythonpath)])
    return location


def require_folders(location: Location, folders: list[str]) -> None:
    ref = location.side.ref
    for folder in folders:
        if not os.path.exists(folder):
            name = os.path.relpath(folder, location.root) + (f" at {ref}" if ref else "")
            raise PrerequisiteError(f"there is no folder {name}. Correct `cwd` or `pythonpath`.")


def _adapter(root: Path, top: Path, name: str) -> Path:
    path = Path(os.path.normpath(root / name))
    if not (path.is_file() and path.is_relative_to(top)):
        raise PrerequisiteError(
            f"the adapter {name} is not a file in the repository. List each file in `adapters`."
        )
    return path.relative_to(top)


def varies(template: str) -> bool:
    return bool(names_in(template) - _FIXED_PLACEHOLDERS)


def is_own_code(path: Path, root: Path) -> bool:
    """Inside `root`, and not an installed package or a cache."""
    foreign = {"site-packages", "dist-packages", "__pycache__", ".harness", ".git"}
    return path.is_relative_to(root) and not foreign & set(path.relative_to(root).parts)


def with_python_path(env: dict[str, str], folders: list[str]) -> dict[str, str]:
    if not folders:
        return env
    return env | {"PYTHONPATH": os.pathsep.join(filter(None, [*folders, env.get("PYTHONPATH")]))}


def _interpreter(root: Path, name: str | None) -> str:
    if name is None:
        return sys.executable
    found = shutil.which(root / os.path.expanduser(name) if os.sep in name else name)
    if found is None:
        raise PrerequisiteError(
            f"the interpreter `{name}` was not found. Create it, or correct `interpreter`."
        )
    return os.path.abspath(found)


def executable_key(path: str) -> str:
    """`python` and `python3` in one folder are one; links from two environments are two."""
    folder, name = os.path.split(path)
    real = os.path.realpath(path) if name.startswith("python") else name
    return f"{os.path.realpath(folder)}:{real}"
