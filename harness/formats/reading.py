"""Running a format so that whatever goes wrong names the side and the output."""

import gc
from decimal import DecimalException
from types import TracebackType
from typing import Any

from harness.errors import HarnessError, UnreadableError
from harness.formats.built_in import BUILT_IN, row_by_suffix
from harness.formats.context import Context
from harness.formats.memory import release, with_reserve
from harness.formats.registry import format_named, format_of
from harness.model import Output, SideName
from harness.rules import OutputRules, Purpose
from harness.values import Unreadable

_LARGE_BYTES = 200_000


class Reading:
    """A block in which one output is read and compared."""

    def __init__(self, rules: OutputRules, side: SideName | None = None) -> None:
        self.format = format_named(rules.format)
        self.context = Context(rules)
        self.side = side
        """The side to blame, if there is only one."""
        self.documents: list[Any] = []
        self._paused = False

    def require_size(self, output: Output, side: SideName) -> None:
        """Refuses an output that is past its format's limit, without parsing it."""
        outer, self.side = self.side, side
        self.format.reader_of(output).require_size(output)
        self.side = outer

    def read(self, output: Output, side: SideName) -> Any:
        self.require_size(output, side)
        if output.size > _LARGE_BYTES and gc.isenabled():
            # Parsed data has no cycles, and looking for them in it makes large files slow.
            self._paused = True
            gc.disable()
        if not self.documents:
            self.context.field_names = output.field_names
        outer, self.side, self.context.side = self.side, side, side
        try:
            document = with_reserve(self.format.reader_of(output).read, output, self.context)
        except Unreadable:
            self._require_same_format(output)
            raise
        self.side = outer
        self.documents.append(document)
        return document

    def _require_same_format(self, output: Output) -> None:
        """Advice on an encoding would mislead where a file is of another format altogether."""
        name, reader = output.written_as, self.format.reader_of(output)
        rows = row_by_suffix(name), row_by_suffix(self.context.output)
        by_suffix = "." in name and rows[0].suffixes and reader is format_of(self.context.output)
        if by_suffix and reader is not format_of(name) and any(row.was_bytes for row in rows):
            raise Unreadable(
                f"it was written as {name}, which cannot be read as {reader.name}. Only CSV, "
                "Parquet, Arrow and returned frames are compared across formats."
            )

    def compare(self, legacy: Any, rewrite: Any) -> None:
        with_reserve(self.format.compare, legacy, rewrite, self.context)

    def __enter__(self) -> "Reading":
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if isinstance(error, MemoryError):
            self.documents.clear()
            release(error)
        if self._paused:
            gc.enable()
        if isinstance(error, Exception) and not isinstance(error, HarnessError):
            raise unreadable(self.context.rules, self.side, self._problem(error)) from error

    def _problem(self, error: Exception) -> str:
        instead = 'Set `format = "text"` or `format = "bytes"` for this output.'
        third_party = self.format.name not in BUILT_IN
        if isinstance(error, Unreadable) or (third_party and isinstance(error, ValueError)):
            return str(error)
        if isinstance(error, DecimalException):
            return f"a number's exponent is past the limit of 18 digits. {instead}"
        if isinstance(error, RecursionError):
            return f"it nests too deep. {instead}"
        if isinstance(error, MemoryError):
            return "there is not enough memory to compare it. Allow more, or split the file."
        return f"the {self.format.name} comparator failed with {error!r}. {instead}"


def unreadable(rules: OutputRules, side: SideName | None, problem: str) -> UnreadableError:
    if rules.purpose is not Purpose.BASELINE:
        side = rules.side
    return UnreadableError(f"{side + ' ' if side else ''}{rules.name}: {problem}")
