"""Differences as pictures, with addresses for `<img>`, inside which nothing of theirs runs."""

import base64
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from markupsafe import Markup

from harness.formats import Rulebook, format_of, with_members
from harness.model import CaseResult, Difference, Output, SideName
from harness.rules import Tolerances
from harness.values import Unreadable

_TYPES = {
    **{f".{name}": name for name in ("png", "jpeg", "gif", "webp", "avif", "bmp")},
    ".jpg": "jpeg",
    ".svg": "svg+xml",
}
_SIDES: tuple[SideName, ...] = ("legacy", "rewrite")
_ALL_BYTES = 3_000_000
_MOST_A_CASE = 6
_MOST_DRAWN = 40


class Picture(NamedTuple):
    title: str
    sources: list[Markup | None]
    """One for each side and perhaps one of where they differ, or none where they are left out."""


class Gallery:
    def __init__(self, run_folder: Path | None, compared: tuple[Path, Path] | None) -> None:
        self._run_folder = run_folder
        self._compared = compared
        self._room = _ALL_BYTES
        self._drawn = 0

    def pictures(self, result: CaseResult) -> list[Picture]:
        if result.problem:  # Its differences are between two runs of one side, not those kept.
            return []
        scenes: dict[str, Difference] = {}
        for found in result.differences:
            if format_of(found.output).draws(found):
                scenes.setdefault(f"{found.output}, {found.path}", found)
        drawn = {found.output for found in scenes.values()}
        for found in result.differences:
            if _type(found.output) and found.output not in drawn:
                scenes.setdefault(found.output, found)
        shown = list(scenes.items())[:_MOST_A_CASE]
        return [Picture(title, self._sources(result, found)) for title, found in shown]

    def _sources(self, result: CaseResult, found: Difference) -> list[Markup | None]:
        self._drawn += 1
        if self._room <= 0 or self._drawn > _MOST_DRAWN:
            return []
        legacy, rewrite = self._outputs(result, found.output)
        if legacy and rewrite and (format := format_of(found.output)).draws(found):
            with suppress(Unreadable):
                return self._fitting([Output(p) for p in format.pictures(legacy, rewrite, found)])
        kind = _type(found.output)
        return self._fitting([legacy, rewrite], kind) if kind else []

    def _fitting(self, files: list[Output | None], kind: str = "png") -> list[Markup | None]:
        size = sum(file.size for file in files if file)
        if not 0 < size <= self._room:
            return []
        self._room -= size
        return [_address(file, kind) if file else None for file in files]

    def _outputs(self, result: CaseResult, name: str) -> list[Output | None]:
        book = Rulebook(Tolerances())
        outer = next(iter(book.archives_around(name)), name)
        files = self._files(result, outer)
        sides = [{outer: Output.of_file(file)} if file.is_file() else {} for file in files]
        return [with_members(side, book).get(name) for side in sides] or [None, None]

    def _files(self, result: CaseResult, output: str) -> list[Path]:
        if self._compared:
            return [side / output if side.is_dir() else side for side in self._compared]
        if self._run_folder is None:
            return []
        from harness.frozen import kept_folder, safe_name

        parts = [safe_name(part) for part in output.split("/")]
        folders = (kept_folder(self._run_folder, result.suite, result.case, s) for s in _SIDES)
        return [folder.joinpath(*parts) for folder in folders]


def _type(output: str) -> str | None:
    return _TYPES.get(PurePosixPath(output).suffix.lower())


def _address(file: Output, kind: str) -> Markup:
    return Markup(f"data:image/{kind};base64,{base64.b64encode(file.read()).decode()}")
