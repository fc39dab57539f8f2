"""Sending a run to the terminal and to the files that were asked for."""

import importlib
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NoReturn, TypeVar

import typer

from harness.cli.options import check_destination
from harness.errors import ConfigError
from harness.report.terminal import print_lines
from harness.report.text import Line, refusal_lines, run_lines
from harness.system.atomic_files import replacing
from harness.verdict import Run, UnsoundCasesError

T = TypeVar("T")
Writer = Callable[[Run, BinaryIO], None]

_MODULES = {"json": "json_report", "junit": "junit", "markdown": "markdown", "html": "html_report"}


class Reports:
    """Made before the work starts, so that a bad destination costs no run."""

    def __init__(self, **destinations: str | None) -> None:
        self._destinations = {kind: to for kind, to in destinations.items() if to is not None}
        places = list(self._destinations.values())
        if len(set(places)) < len(places):
            raise ConfigError("two reports have one destination. Give each a file of its own.")
        for kind, place in self._destinations.items():
            check_destination(f"--{kind}", place)

    def finish(self, run: Run, lines: Iterable[Line] | None = None, **writers: Writer) -> NoReturn:
        usual = {kind: _writer(kind) for kind in self._destinations.keys() - writers.keys()}
        lines = run_lines(run) if lines is None else lines
        self.finish_with(run, run.exit_code, lines, usual | writers)

    def finish_with(
        self,
        found: T,
        exit_code: int,
        lines: Iterable[Line],
        writers: Mapping[str, Callable[[T, BinaryIO], None]],
    ) -> NoReturn:
        """Prints, writes and exits. When a report takes stdout, the text goes to stderr."""
        takes_stdout = "-" in self._destinations.values()
        try:
            for kind, place in self._destinations.items():
                _write(writers[kind], found, place)
        finally:
            print_lines(lines, sys.stderr if takes_stdout else sys.stdout)
        raise typer.Exit(exit_code)


@contextmanager
def refusals_reported() -> Iterator[None]:
    """For commands that write frozen evidence, and write none of it if a case is unsound."""
    try:
        yield
    except UnsoundCasesError as refusal:
        print_lines(refusal_lines(refusal.run))
        raise typer.Exit(refusal.run.exit_code) from None


def _writer(kind: str) -> Writer:
    writer: Writer = importlib.import_module(f"harness.report.{_MODULES[kind]}").write
    return writer


def _write(writer: Callable[[T, BinaryIO], None], found: T, place: str) -> None:
    if place == "-":
        writer(found, sys.stdout.buffer)
        sys.stdout.flush()
    else:
        with replacing(Path(place)) as stream:
            writer(found, stream)
