"""A search for a smaller input: its progress and its result."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.report import phrases
from harness.report.text import Line
from harness.triage.shrink import Shrunk
from harness.wording import counted, shortened, visible

_SECONDS_BETWEEN_LINES = 5
_MOST_LINES = 12
_ENDINGS = {
    "budget": "The budget ran out; a larger --budget may cut more.",
    "interrupted": "Interrupted; this is the smallest so far.",
}


@contextmanager
def shrink_progress() -> Iterator[Callable[[Shrunk], None]]:
    """One line that changes on a terminal, and a new one now and then in a log."""
    if sys.stderr.isatty():
        from rich.console import Console

        with Console(stderr=True).status("running both sides") as status:
            yield lambda best: status.update(_sizes(best))
        return
    printed = time.monotonic()

    def log(best: Shrunk) -> None:
        nonlocal printed
        if time.monotonic() - printed > _SECONDS_BETWEEN_LINES:
            printed = time.monotonic()
            print(_sizes(best), file=sys.stderr, flush=True)

    yield log


def shrink_lines(best: Shrunk, to: Path) -> Iterator[Line]:
    found = best.difference
    place = visible(shortened(f"{found.output}  {found.path}", 200))
    yield [("✗ ", "bold red"), (f"{place}  ", "cyan"), (visible(phrases.what_happened(found)), "")]
    legacy, rewrite = phrases.both_values(found, 76)
    yield [("    legacy   ", "dim"), (legacy, "red")]
    yield [("    rewrite  ", "dim"), (rewrite, "green")]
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
