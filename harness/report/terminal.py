"""Printing: colour and a progress bar on a terminal, plain text in a pipe."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

from harness.report.text import Line, plain

if TYPE_CHECKING:
    from harness.pipeline import Progress


def print_lines(lines: Iterable[Line], stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    if not stream.isatty():
        print(plain(lines), file=stream, flush=True)
        return
    from rich.console import Console
    from rich.text import Text

    console = Console(file=stream, soft_wrap=True)
    for line in lines:
        console.print(Text.assemble(*line))


@contextmanager
def progress_bar() -> Iterator["Progress | None"]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.description}", style="red"),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)

        def update(done: int, failed: int, total: int) -> None:
            label = f"{failed:,} failed" if failed else ""
            bar.update(task, completed=done, total=total, description=label)

        yield update
