"""A search for a smaller input: its progress and its result."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from harness.report.searches import place_line, search_progress, value_lines
from harness.report.text import Line
from harness.triage.shrink import Shrunk
from harness.wording import counted, shortened, visible

_MOST_LINES = 12
_ENDINGS = {
    "budget": "The budget ran out; a larger --budget may cut more.",
    "interrupted": "Interrupted; this is the smallest so far.",
}


def shrink_progress() -> AbstractContextManager[Callable[[Shrunk], None]]:
    return search_progress("running both sides", _sizes)


def shrink_lines(best: Shrunk, to: Path) -> Iterator[Line]:
    found = best.difference
    yield place_line(found)
    yield from value_lines(found)
    yield []
    lines = list(_content(best))
    yield from lines[:_MOST_LINES]
    if len(lines) > _MOST_LINES:
        yield [("│ …", "dim")]
    yield []
    yield [(f"{_sizes(best)}. Wrote {visible(str(to))}", "bold")]
    if best.ending != "done":
        yield [(_ENDINGS[best.ending], "yellow")]
    if best.other_causes:
        others = counted(best.other_causes, "other cause")
        yield [(f"The whole case has {others}; choose one with --path.", "dim")]


def _sizes(best: Shrunk) -> str:
    tries = "1 try" if best.tries == 1 else f"{best.tries:,} tries"
    return f"{best.first_size:,} -> {counted(best.size, 'byte')} in {tries}"


def _content(best: Shrunk) -> Iterator[Line]:
    for name, content in best.files.items():
        if len(best.files) > 1:
            yield [(f"┌ {visible(name)}", "dim")]
        for line in content[:2000].decode(errors="backslashreplace").removesuffix("\n").split("\n"):
            yield [("│ ", "dim"), (visible(shortened(line, 160)), "")]
