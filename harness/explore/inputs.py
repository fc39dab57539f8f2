"""The corpus's cases as inputs that can be changed, and changed inputs as cases."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from harness.config import Suite
from harness.explore.changing import InputPlace
from harness.explore.layouts import CaseLayout, JsonLayout, layout_of
from harness.explore.results import NewCase
from harness.pipeline import Task
from harness.sides import names_in

_LARGEST_FILE = 2**20
_MOST_MEMBERS = 20
_HAS_TAGS = '"$format"'


class Origin(Struct, frozen=True):
    """One text in the corpus."""

    task: Task
    member: str | None
    layout: CaseLayout
    root: InputPlace
    """Inputs that have the same one may lend each other their parts."""


class Input(Struct, frozen=True):
    """A text that a case could hold, beside the data that it is changed as."""

    origin: Origin
    value: Any
    text: str

    def with_value(self, value: Any) -> "Input | None":
        """`None` if no case could hold it."""
        try:
            text = self.origin.layout.write(value)
            text.encode()
        except (ValueError, RecursionError):
            return None
        return Input(self.origin, value, text)

    @property
    def as_new_case(self) -> NewCase:
        return NewCase(self.origin.task.case, self.origin.member, self.text)

    def under_a_new_id(self) -> "Input":
        """So that it can join the corpus. A line that the sides get whole gains no key."""
        layout = self.origin.layout
        if self.origin.task.case.line is None or not isinstance(layout, JsonLayout):
            return self
        line = json.loads(self.text)
        if not isinstance(line, dict) or "id" in layout.fields:
            return self
        if layout.is_passed_whole and "id" not in line:
            return self
        digest = digest_of(self.text)
        is_number = isinstance(line.get("id"), int) and layout.is_passed_whole
        new = {"id": None} | line if "id" not in line else line
        new["id"] = int(digest, 16) if is_number else f"explored-{digest}"
        return Input(self.origin, self.value, json.dumps(new, ensure_ascii=False))


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def inputs_of(root: Path, suite: Suite, task: Task) -> Iterator[Input]:
    """One for a line or a text file, and one for each text file in a folder."""
    names = names_in(suite.templates) | ({"input"} if suite.in_place else set())
    for member, suffix, text in _texts(root, task):
        layout = layout_of(suffix, text, names)
        if suite.has_service:
            from harness.explore.requests import ConversationLayout

            layout = ConversationLayout(text)
        if not (suite.has_service and suffix.lower() == ".har"):
            root_place = (f"{member} {suffix} {_HAS_TAGS in text}",)
            yield Input(Origin(task, member, layout, root_place), layout.read(text), text)


def _texts(root: Path, task: Task) -> Iterator[tuple[str | None, str, str]]:
    if task.case.line is not None:
        yield None, ".json", task.case.line
        return
    path = root / str(task.case.path)
    files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
    for file in files[:_MOST_MEMBERS]:
        with suppress(UnicodeDecodeError, FileNotFoundError):
            text = file.read_bytes().decode() if file.stat().st_size <= _LARGEST_FILE else "\0"
            if "\0" not in text:
                yield (None if file == path else str(file.relative_to(path))), file.suffix, text


def write_case(root: Path, case: NewCase, to: Path) -> None:
    """For a case that is a file or a folder."""
    to.parent.mkdir(parents=True, exist_ok=True)
    if case.member is not None:
        shutil.copytree(root / str(case.origin.path), to, dirs_exist_ok=True)
        to /= case.member
        to.unlink()
    to.write_bytes(case.text.encode())
