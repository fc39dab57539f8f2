"""A progress bar for the steps of one long comparison."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from harness.system.progress import Step, watching
from harness.wording import visible

if TYPE_CHECKING:
    from rich.progress import Progress


@contextmanager
def steps_shown() -> Iterator[None]:
    """Only on a terminal. Nothing is drawn, or loaded, until some work says that it is long."""
    bar = _StepBar()
    try:
        with watching(bar.show if sys.stderr.isatty() else lambda step: None):
            yield
    finally:
        bar.show(None)


class _StepBar:
    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._label = ""

    def show(self, step: Step | None) -> None:
        if self._bar is not None and (step is None or step.label != self._label):
            self._bar.stop()
            self._bar = None
        if step is None:
            return
        if self._bar is None:
            self._bar, self._label = _started(step), step.label
        self._bar.update(self._bar.task_ids[0], completed=step.done, total=step.total)


def _started(step: Step) -> "Progress":
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
    )
    bar.add_task(visible(step.label), total=step.total)
    bar.start()
    return bar
