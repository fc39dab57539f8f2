"""Whether a `ref` side really runs the code of its revision."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from harness.config import builders_of
from harness.sides.imports import holds_module, module_files, module_names
from harness.sides.location import Location, is_own_code, with_python_path
from harness.vcs import exports, git

_CHILD = Path(__file__).resolve().with_name("child")


class Watch:
    """Learns which files and packages a `ref` side runs."""

    def __init__(self, root: Path, location: Location, scratch: Path) -> None:
        self._location = location
        self._repository = git.top_level(root)
        self._log = scratch / "watched"
        self._ran: set[Path] = set()
        self._ran_python = False
        self._packages: set[str] = set()
        self.installed_instead: str | None = None
        """A package that the revision holds, and that came from the environment."""

    def wire(self, env: dict[str, str]) -> dict[str, str]:
        own = {
            "HARNESS_WATCH_LOG": str(self._log),
            "HARNESS_WATCH_REPOSITORY": f"{self._repository}/",
        }
        return with_python_path(env | own, [str(_CHILD / "watch")])

    def saw_command(self, argv: list[str]) -> None:
        """An absolute path or a program on PATH leads to the work tree in any language."""
        for word in argv:
            if os.path.isabs(word) and os.path.isfile(word) and word != self._location.python:
                in_virtual_environment = Path(word).parent.with_name("pyvenv.cfg").exists()
                if not in_virtual_environment and "node_modules" not in word:
                    self._ran.add(Path(word).resolve())

    def read_log(self) -> None:
        with suppress(FileNotFoundError):
            names = set(map(os.fsdecode, self._log.read_bytes().split(b"\0"))) - {""}
            self._log.unlink()
            self._ran_python = True
            self._ran.update(map(Path, filter(os.path.isabs, names)))
            self._saw_packages({name for name in names if not os.path.isabs(name)})

    def _saw_packages(self, names: set[str]) -> None:
        tops = {self._location.code_root, self._location.root, self._location.cwd}
        for name in sorted(names - self._packages):
            if any(holds_module(top / below, name) for top in tops for below in ("", "src")):
                self.installed_instead = name
        self._packages |= names

    @property
    def work_tree_file(self) -> Path | None:
        """A file of the work tree that the side ran, if there is one."""
        own = (path for path in self._ran if is_own_code(path, self._repository))
        found = min((path for path in own if not path.is_relative_to(_CHILD)), default=None)
        return found and found.relative_to(self._repository)

    @property
    def ignored_its_revision(self) -> bool:
        """It is a Python program, and none of it came from the revision."""
        location = self._location
        export = location.code_root
        ran = (path for path in self._ran - location.adapters if path.is_relative_to(export))
        return self._ran_python and not any(ran) and not self._names_code_of_its_revision

    @property
    def ran_only_adapters(self) -> bool:
        """They are the work tree's files, so the rewrite may be all that they hold."""
        return bool(self._location.side.adapters) and self.ignored_its_revision

    @cached_property
    def _names_code_of_its_revision(self) -> bool:
        return bool({*self._location.code_files()} - self._location.adapters)

    @cached_property
    def missing(self) -> str:
        """What the export lacks that the side may need, as the end of the words for a failure."""
        location, top = self._location, self._repository
        assert location.export is not None
        assert location.commit is not None
        ref = location.side.ref
        for path in self._entry_files():
            name = os.path.relpath(path, location.export)
            if not os.path.exists(path) and os.path.isfile(top / name):
                name = os.path.relpath(path, location.root)
                return f"; {ref} has no {name}: if it only calls that code, list it in `adapters`"
        for tree in exports.trees_of(top, location.commit):
            if tree.git_folder is None:
                return (
                    f"; the submodule {tree.path} of {ref} is empty, since this clone lacks it: "
                    "`git submodule update --init --recursive` gets it"
                )
        return ""

    def _entry_files(self) -> list[Path]:
        location = self._location
        folders = location.import_folders
        functions = [location.side.function or "", *builders_of(location.side)]
        modules = [*(name.partition(":")[0] for name in functions), *module_names(location.side)]
        named = [location.cwd / word for word in location.named_words() if "\0" not in word]
        return named + [file for module in modules for file in module_files(module, folders)]
