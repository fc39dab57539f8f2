"""One execution's private folders, and the values of its placeholders."""

import json
import os
import shutil
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from harness.errors import did_you_mean
from harness.model import Case
from harness.sides.location import Location
from harness.sides.placeholders import as_text

_FIXED_TIME = (1_700_000_000, 1_700_000_000)


class InputError(Exception):
    """The case cannot give what a placeholder asks for."""


class CaseFolder:
    """The private folder of one execution. `lookup` gives a placeholder's value."""

    def __init__(
        self, folder: str, root: Path, location: Location, case: Case, contract: bool
    ) -> None:
        self.folder = folder
        self.tmp = f"{folder}/tmp"
        self.output: str | None = None
        self._in_place = False
        self._input_times: dict[Path, float] | None = None
        self._root = root
        self._location = location
        self._case = case
        self._contract = json.loads(case.line or "") if contract else None
        own_seed = self._contract.get("seed") if self._contract else None
        self.seed: int = location.seed if own_seed is None else own_seed

    def lookup(self, name: str) -> Any:
        match name.partition("."):
            case ("json", _, field):
                return _field(self._json, field)
            case ("input", _, _):
                return self._input
            case ("text", _, _):
                return self._text
            case ("output", _, _):
                return self.output or self.make_output(in_place=False)
            case _:
                location = self._location
                known = {"case": self._case.id, "seed": self.seed, "python": location.python}
                return known.get(name, str(location.root))

    def make_output(self, *, in_place: bool) -> str:
        self.output = f"{self.folder}/output"
        os.makedirs(self.output, exist_ok=True)
        if in_place:
            self._in_place = True
            self._copy_case(self.output, unwrap=True)
        return self.output

    def updated_the_wrong_copy(self) -> bool:
        return self._input_times is not None and self._input_times != _times(f"{self.folder}/input")

    @cached_property
    def _source(self) -> Path:
        if self._case.path is None:
            raise InputError("a placeholder asks for the input, but the suite has no `corpus`")
        return self._root / self._case.path

    @cached_property
    def _input(self) -> str:
        os.makedirs(f"{self.folder}/input", exist_ok=True)
        copy = self._copy_case(f"{self.folder}/input", unwrap=False)
        if self._in_place:
            self._input_times = _times(f"{self.folder}/input")
        return copy

    @cached_property
    def _text(self) -> str:
        if self._contract is not None:
            return as_text(self._json)
        if self._case.line is not None:
            return self._case.line
        try:
            return self._read(Path.read_bytes).decode("utf-8-sig")  # type: ignore[no-any-return]
        except UnicodeDecodeError:
            raise InputError("the case is not UTF-8 text; pass it as {input}") from None

    @cached_property
    def _json(self) -> Any:
        if self._contract is not None:
            return self._contract.get("input")
        try:
            return json.loads(self._text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"the case is not JSON ({error}); pass it as {{text}}") from None

    def _copy_case(self, folder: str, *, unwrap: bool) -> str:
        if self._case.line is not None:
            line = json.dumps(self._json, ensure_ascii=False) if self._contract else self._case.line
            target = Path(folder, "case.json")
            target.write_bytes(f"{line}\n".encode(errors="backslashreplace"))
            os.utime(target, _FIXED_TIME)
            return str(target)
        target = (
            Path(folder) if unwrap and self._source.is_dir() else Path(folder, self._source.name)
        )
        self._read(lambda source: _copy(source, target))
        return str(target)

    def _read(self, reader: Callable[[Path], Any]) -> Any:
        try:
            return reader(self._source)
        except IsADirectoryError:
            raise InputError("the case is a folder; pass it as {input}") from None
        except (FileNotFoundError, PermissionError) as error:
            raise InputError(f"the case cannot be read ({error.strerror})") from None


def _copy(source: Path, target: Path) -> None:
    """Links are followed, so nothing in the copy leads back to the corpus."""
    if source.is_dir():
        target.mkdir(exist_ok=True)
        for child in sorted(source.iterdir()):
            _copy(child, target / child.name)
    else:
        shutil.copyfile(source, target)
        if os.access(source, os.X_OK):
            target.chmod(0o755)
    os.utime(target, _FIXED_TIME)


def _times(folder: str) -> dict[Path, float]:
    """Of files alone: a reader's lock file changes the time on its folder."""
    return {path: path.stat().st_mtime for path in Path(folder).rglob("*") if path.is_file()}


def _field(value: Any, field: str) -> Any:
    if not field:
        return value
    if isinstance(value, dict) and field in value:
        return value[field]
    key, _, rest = field.partition(".")
    if isinstance(value, dict) and key in value:
        return _field(value[key], rest)
    if isinstance(value, list) and key.isdecimal() and int(key) < len(value):
        return _field(value[int(key)], rest)
    hint = did_you_mean(key, value) if isinstance(value, dict) else ""
    raise InputError(f"the case has no field `{key}` for a {{json.…}} placeholder{hint}")
