"""What `explore` and `shrink` print alike: their progress, and the difference that they found."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from harness.model import Difference
from harness.report import phrases
from harness.report.columns import Line
from harness.wording import shortened, visible

T = TypeVar("T")
_SECONDS_BETWEEN_LINES = 5


@contextmanager
def search_progress(first: str, describe: Callable[[T], str]) -> Iterator[Callable[[T], None]]:
    """One line that changes on a terminal, and a new one now and then in a log."""
    if sys.stderr.isatty():
        from rich.console import Console

        with Console(stderr=True).status(first) as status:
            yield lambda state: status.update(describe(state))
        return
    printed = time.monotonic()

    def log(state: T) -> None:
        nonlocal printed
        if time.monotonic() - printed > _SECONDS_BETWEEN_LINES:
            printed = time.monotonic()
            print(describe(state), file=sys.stderr, flush=True)

    yield log


def place_line(found: Difference) -> Line:
    place = visible(shortened(f"{found.output}  {found.path}", 200))
    return [("✗ ", "bold red"), (f"{place}  ", "cyan"), (visible(phrases.what_happened(found)), "")]


def value_lines(found: Difference) -> Iterator[Line]:
    legacy, rewrite = phrases.both_values(found, 76)
    yield [("    legacy   ", "dim"), (legacy, "red")]
    yield [("    rewrite  ", "dim"), (rewrite, "green")]
