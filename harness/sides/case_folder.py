"""One execution's private folders, and the values of its placeholders."""

import filecmp
import json
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from harness.errors import did_you_mean
from harness.model import Case
from harness.sides.location import Location
from harness.sides.placeholders import as_text
from harness.values import python_as_json, restore_call

_OWN_NAMES = {"input", "output", "tmp", "stdin", "reply"}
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
        self.provided: dict[str, object] = {}
        """The values of this execution's `{port}` and `{database}`, set by what provides them."""
        self._copies: dict[str, set[str]] = {}
        """For each folder that the case was copied to, the files that the copy had."""
        self.root = root
        self._location = location
        self.case = case
        self._contract = json.loads(case.line or "") if contract else None
        own_seed = self._contract.get("seed") if self._contract else None
        self.seed: int = location.seed if own_seed is None else own_seed

    def lookup(self, name: str) -> Any:
        match name.partition("."):
            case ("json", _, field):
                return _field(self._json, field)
            case ("*json", _, field):
                return _to_spread(self._json, field, list)
            case ("**json", _, field):
                return _to_spread(self._json, field, dict)
            case ("input", _, _):
                return self._input
            case ("text", _, _):
                return self._text
            case ("output", _, _):
                return self.output or self.make_output(in_place=False)
            case ("root", _, _):
                return str(self._location.root)
            case _:
                known = {"case": self.case.id, "seed": self.seed, "tmp": self.tmp}
                known |= {"python": self._location.python, **self.provided}
                return known.get(name, f"{{{name}}}")

    def lookup_exact(self, name: str) -> Any:
        """For a value that becomes text, which can keep the digits that a float would lose."""
        kind, _, field = name.partition(".")
        if kind == "*json":
            return _to_spread(self._exact_json, field, list)
        return _field(self._exact_json, field) if kind == "json" else self.lookup(name)

    def make_output(self, *, in_place: bool) -> str:
        self.output = f"{self.folder}/output"
        os.makedirs(self.output, exist_ok=True)
        if in_place:
            self._copy_case(self.output, unwrap=True)
        return self.output

    def written_in(self, copy: Literal["input", "output"]) -> list[str]:
        """The files that were made or written to since the case was copied there."""
        folder = f"{self.folder}/{copy}"
        now = _file_times(folder) if folder in self._copies else {}
        known = {path for path in self._copies.get(folder, ()) if now.get(path) == _FIXED_TIME[1]}
        return sorted(path[len(folder) + 1 :] for path in now.keys() - known)

    def stray(self) -> str:
        """A file such as `{output}.json`, which lands beside that folder and not in it."""
        names = set(os.listdir(self.folder)) - _OWN_NAMES if self.output else ()
        return f"{min(names)} beside the folder {{output}}" if names else ""

    def lost_from(self, copy: Literal["input", "output"]) -> list[str]:
        folder = f"{self.folder}/{copy}"
        lost = (path for path in self._copies.get(folder, ()) if not os.path.lexists(path))
        return [path[len(folder) + 1 :] for path in lost]

    def changed_files(self) -> tuple[str, ...]:
        """Under `in_place`. A file that was only written again as it was is no change."""
        changed = [name for name in self.written_in("output") if not self._is_as_copied(name)]
        return (*changed, *self.lost_from("output"))

    def _is_as_copied(self, name: str) -> bool:
        now = Path(f"{self.output}/{name}")
        if self.case.line is not None:
            return name == "case.json" and now.is_file() and now.read_bytes() == self._line_bytes
        source = (self._source if self._source.is_dir() else self._source.parent) / name
        return source.is_file() and now.is_file() and filecmp.cmp(source, now)

    @cached_property
    def _source(self) -> Path:
        if self.case.path is None:
            raise InputError("a placeholder asks for the input, but the suite has no `corpus`")
        return self.root / self.case.path

    @cached_property
    def _input(self) -> str:
        os.makedirs(f"{self.folder}/input", exist_ok=True)
        return self._copy_case(f"{self.folder}/input", unwrap=False)

    @cached_property
    def _text(self) -> str:
        if self._contract is not None:
            return as_text(self._exact_json)
        if self.case.line is not None:
            return self.case.line
        try:
            return self._read(Path.read_bytes).decode("utf-8-sig")  # type: ignore[no-any-return]
        except UnicodeDecodeError:
            raise InputError("the case is not UTF-8 text; pass it as {input}") from None

    @cached_property
    def _json(self) -> Any:
        try:
            return restore_call(self._parsed(float))
        except (ValueError, RecursionError) as error:
            raise InputError(f"the case is not a call as `capture` writes it: {error}") from None

    @cached_property
    def _exact_json(self) -> Any:
        return self._parsed(_float_if_exact)

    def _parsed(self, parse_float: Callable[[str], object]) -> Any:
        if self._contract is not None:
            return json.loads(self.case.line or "", parse_float=parse_float).get("input")
        try:
            return json.loads(self._text, parse_float=parse_float)
        except (ValueError, RecursionError) as error:
            raise InputError(f"the case is not JSON ({error}); pass it as {{text}}") from None

    @property
    def _line_bytes(self) -> bytes:
        line = python_as_json(self._exact_json) if self._contract else self.case.line
        return f"{line}\n".encode(errors="backslashreplace")

    def _copy_case(self, folder: str, *, unwrap: bool) -> str:
        copy = self._write_case(folder, unwrap=unwrap)
        self._copies[folder] = set(_file_times(folder))
        return copy

    def _write_case(self, folder: str, *, unwrap: bool) -> str:
        if self.case.line is not None:
            target = Path(folder, "case.json")
            target.write_bytes(self._line_bytes)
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


def _float_if_exact(text: str) -> float | Decimal:
    with suppress(ArithmeticError):
        if Decimal(repr(float(text))) != Decimal(text):
            return Decimal(text)
    return float(text)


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


def _file_times(folder: str) -> dict[str, float]:
    """Of files alone: a reader's lock file changes the time on its folder."""
    times = {}
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                times[entry.path] = entry.stat(follow_symlinks=False).st_mtime
            elif entry.name != "__pycache__":
                times |= _file_times(entry.path)
    return times


def _to_spread(case: Any, field: str, kind: type) -> Any:
    value = _field(case, field)
    if not isinstance(value, kind):
        what = f"the case's field `{field}`" if field else "the case"
        need = (
            "a list, which a {*json…} placeholder" if kind is list else "an object, which `kwargs`"
        )
        raise InputError(f"{what} is not {need} needs")
    return value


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
