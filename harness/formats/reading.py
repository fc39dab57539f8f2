"""Running a comparator so that whatever goes wrong names the side and the output."""

import gc
from decimal import DecimalException
from types import TracebackType
from typing import Any

from harness.errors import HarnessError, UnreadableError
from harness.formats.base import Context, Format
from harness.formats.registry import comparator_for
from harness.formats.rulebook import OutputRules
from harness.model import SideName
from harness.rules import Purpose
from harness.values import Unreadable, require_size

_LARGE_BYTES = 200_000


class Reading:
    def __init__(self, rules: OutputRules, side: SideName | None = None) -> None:
        self.comparator = comparator_for(rules.format)
        self.context = Context(rules)
        self.side = side
        """The side to blame, if there is only one."""
        self._paused = False

    def read(self, content: bytes, side: SideName) -> Any:
        if len(content) > _LARGE_BYTES and gc.isenabled():
            # Parsed data has no cycles, and looking for them in it makes large files slow.
            self._paused = True
            gc.disable()
        outer, self.side, self.context.side = self.side, side, side
        require_size(len(content))
        document = self.comparator.read(content, self.context)
        self.side = outer
        return document

    def __enter__(self) -> "Reading":
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._paused:
            gc.enable()
        if isinstance(error, Exception) and not isinstance(error, HarnessError):
            raise unreadable(self.context.rules, self.side, self._problem(error)) from error

    def _problem(self, error: Exception) -> str:
        instead = 'Set `format = "text"` or `format = "bytes"` for this output.'
        third_party = not isinstance(self.comparator, Format)
        if isinstance(error, Unreadable) or (third_party and isinstance(error, ValueError)):
            return str(error)
        if isinstance(error, DecimalException):
            return f"a number's exponent is past the limit of 18 digits. {instead}"
        if isinstance(error, RecursionError):
            return f"it nests too deep. {instead}"
        if isinstance(error, MemoryError):
            return "there is not enough memory to compare it. Write it as several files."
        return f"the {self.context.rules.format} comparator failed with {error!r}. {instead}"


def unreadable(rules: OutputRules, side: SideName | None, problem: str) -> UnreadableError:
    book = rules.book
    if book.purpose is not Purpose.BASELINE:
        side = book.side
    return UnreadableError(f"{side + ' ' if side else ''}{rules.name}: {problem}")
