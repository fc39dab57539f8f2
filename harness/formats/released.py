"""What a comparison owes to the outputs that release 0.1 compared as bytes.

`confined_rules.py` says which rules reach them, and `Rulebook.by_digest` serves the exceptions that
were stored for them.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from msgspec.structs import replace

from harness.errors import UnreadableError
from harness.formats.built_in import archives_around
from harness.formats.rulebook import Rulebook
from harness.formats.sqlite.logs import Recovered, with_logs_apart
from harness.formats.table.arrow.parts import WithPartsGathered, has_parts
from harness.model import Comparison, Output, Outputs


def as_pinned(
    sides: list[dict[str, Output]], pinned: Mapping[str, str], rulebook: Rulebook
) -> tuple[list[dict[str, Output]], Rulebook]:
    """With the files that are now one output kept apart, where an exception pins one of them.

    `pinned` has, by name, the text of the pins on whole files.
    """
    databases = {
        name
        for side in sides
        for name, output in side.items()
        if isinstance(output, Recovered) and _pins_a_file(name, output, pinned)
    }
    parts = {name for name in pinned if has_parts({name: Output()})}
    for side in sides if parts else ():  # A file that only lies among parts is apart already.
        parts -= side.keys() & WithPartsGathered(side, lambda *_: True).keys()
    apart = [with_logs_apart(side, databases) for side in sides]
    logs = {name for files, side in zip(apart, sides, strict=True) for name in files.keys() - side}
    return apart, rulebook.by_digest(rulebook.digested | databases | logs | parts)


def _pins_a_file(name: str, database: Recovered, pinned: Mapping[str, str]) -> bool:
    written = database.files[""]
    if name in pinned and written != database and written.digest in pinned[name]:
        return True
    return any(name + end in pinned for end in database.files if end)


class FormerBytes:
    """Follows the outputs that release 0.1 compared as bytes through one comparison."""

    def __init__(self, legacy: Outputs, rewrite: Outputs, rulebook: Rulebook) -> None:
        self._legacy = legacy
        self._rewrite = rewrite
        self._rulebook = rulebook
        self._unread: list[str] = []

    @contextmanager
    def passing_if_identical(self, name: str) -> Iterator[None]:
        """Around the reading of an output: identical bytes pass even if they cannot be read."""
        try:
            yield
        except UnreadableError as error:
            if not self._is_paired(name) or self._legacy[name] != self._rewrite[name]:
                raise
            self._unread.append(str(error).removeprefix("legacy ").removeprefix("rewrite "))
            if self._rulebook.reach is not None:
                self._rulebook.reach.look(self._rulebook.for_output(name), ())

    def told_in(self, comparison: Comparison) -> Comparison:
        """With the outputs that passed unread, and those that passed with other bytes."""
        names = [name for name in self._legacy if self._is_paired(name)]
        if not names:
            return comparison
        failing = {found.output for found in comparison.differences}
        failing.update(*map(archives_around, failing), comparison.passed_over)
        equal = (name for name in names if name not in failing and not archives_around(name))
        rewritten = sorted(name for name in equal if self._legacy[name] != self._rewrite[name])
        return replace(comparison, unread=tuple(self._unread), other_bytes=tuple(rewritten))

    def _is_paired(self, name: str) -> bool:
        return name in self._legacy and name in self._rewrite and self._rulebook.was_bytes(name)
