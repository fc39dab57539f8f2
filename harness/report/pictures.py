"""Outputs that are pictures, as addresses for `<img>`, inside which nothing of theirs runs."""

import base64
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from markupsafe import Markup

from harness.model import CaseResult, SideName

_TYPES = {
    **{f".{name}": name for name in ("png", "jpeg", "gif", "webp", "avif", "bmp")},
    ".jpg": "jpeg",
    ".svg": "svg+xml",
}
_SIDES: tuple[SideName, ...] = ("legacy", "rewrite")
_ALL_BYTES = 2_000_000
_MOST_A_CASE = 6


class Picture(NamedTuple):
    output: str
    sources: list[Markup | None]
    """One for each side, or none at all where they are left out."""


class Gallery:
    def __init__(self, run_folder: Path | None, compared: tuple[Path, Path] | None) -> None:
        self._run_folder = run_folder
        self._compared = compared
        self._room = _ALL_BYTES

    def pictures(self, result: CaseResult) -> list[Picture]:
        if result.problem:  # Its differences are between two runs of one side, not those kept.
            return []
        outputs = dict.fromkeys(found.output for found in result.differences)
        drawn = [name for name in outputs if _type(name)][:_MOST_A_CASE]
        return [Picture(name, self._sources(self._files(result, name), name)) for name in drawn]

    def _files(self, result: CaseResult, output: str) -> list[Path]:
        if self._compared:
            return [side / output if side.is_dir() else side for side in self._compared]
        if self._run_folder is None:
            return []
        from harness.frozen import kept_folder, safe_name

        parts = [safe_name(part) for part in output.split("/")]
        folders = (kept_folder(self._run_folder, result.suite, result.case, s) for s in _SIDES)
        return [folder.joinpath(*parts) for folder in folders]

    def _sources(self, files: list[Path], output: str) -> list[Markup | None]:
        size = sum(file.stat().st_size for file in files if file.is_file())
        if not 0 < size <= self._room:
            return []
        self._room -= size
        return [_address(file, output) if file.is_file() else None for file in files]


def _type(output: str) -> str | None:
    return _TYPES.get(PurePosixPath(output).suffix.lower())


def _address(file: Path, output: str) -> Markup:
    encoded = base64.b64encode(file.read_bytes()).decode()
    return Markup(f"data:image/{_type(output)};base64,{encoded}")
