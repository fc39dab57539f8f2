"""Comparing two files, or two folders of them."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from harness.errors import ConfigError, UnreadableError
from harness.formats.checks import check_outputs
from harness.formats.outputs import compare_outputs
from harness.formats.rulebook import Rulebook
from harness.formats.sqlite.logs import WithLogsApplied, with_its_logs
from harness.model import Comparison, Output, SideName
from harness.values import MAX_FILE_BYTES, Unreadable, require_size


class _Files(Mapping[str, Output]):
    """Read when asked for, so that only one pair is in memory at a time."""

    def __init__(self, paths: dict[str, Path], side: SideName, in_folder: bool) -> None:
        self.in_folder = in_folder
        self.paths = paths
        self.side = side
        self._piped: dict[str, Output] = {}

    def __getitem__(self, name: str) -> Output:
        path = self.paths[name]
        with self._naming(path):
            if path.is_fifo():
                return self._from_pipe(name)
            if not path.is_file():
                raise Unreadable("it is not a regular file. Remove it, or ignore it in a rule.")
            require_size(path.stat().st_size)
            return Output.of_file(path)

    def _from_pipe(self, name: str) -> Output:
        """A shell's `<(…)`, which can be read only once. A pipe in a folder may never end."""
        if name not in self._piped:
            if self.in_folder:
                raise Unreadable("it is a pipe. Remove it, or ignore it in a rule.")
            with self.paths[name].open("rb") as stream:
                self._piped[name] = Output(stream.read(MAX_FILE_BYTES + 1))
        return self._piped[name]

    def require_sizes(self, rulebook: Rulebook) -> None:
        """Refuses a file past the limit before anything at all is read."""
        for name, path in self.paths.items():
            if not rulebook.for_output(name).skipped and os.path.isfile(path):
                with self._naming(path):
                    require_size(path.stat().st_size)

    @contextmanager
    def _naming(self, path: Path) -> Iterator[None]:
        try:
            yield
        except Unreadable as error:
            raise UnreadableError(f"{self.side} {path}: {error}") from None
        except OSError as error:
            raise _cannot_read(self.side, path, error) from None

    def __contains__(self, name: object) -> bool:
        return name in self.paths

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)


def compare_paths(a: Path, b: Path, rulebook: Rulebook) -> Comparison:
    """Checks are included. Two files are one output, under the name of the first."""
    for path in (a, b):
        try:
            path.stat()
        except OSError as error:
            raise ConfigError(f"{path}: {error.strerror}. Check the path.") from None
    if a.is_dir() != b.is_dir():
        raise ConfigError(f"only one of {a} and {b} is a folder. Give two files or two folders.")
    folders = a.is_dir()

    def files(path: Path, side: SideName) -> _Files:
        paths = dict(_below(path, side)) if folders else with_its_logs(_label(a.name), path)
        found = _Files(paths, side, folders)
        found.require_sizes(rulebook)
        return found

    legacy, rewrite = map(WithLogsApplied, [files(a, "legacy"), files(b, "rewrite")])
    comparison = compare_outputs(legacy, rewrite, rulebook)
    failures = check_outputs(rewrite, rulebook)
    return replace(comparison, differences=comparison.differences + failures)


def _below(
    folder: Path, side: SideName, prefix: str = "", above: tuple[Path, ...] = ()
) -> Iterator[tuple[str, Path]]:
    """Links are followed, since a linked folder that was passed over would never be compared."""
    try:
        real, entries = folder.resolve(), sorted(folder.iterdir())
        folders = {path for path in entries if path.is_dir()}
    except OSError as error:
        raise _cannot_read(side, folder, error) from None
    if real in above:
        raise UnreadableError(f"{side} {folder}: it links to a folder that holds it. Remove it.")
    for path in entries:
        if path in folders:
            yield from _below(path, side, f"{prefix}{path.name}/", (*above, real))
        else:
            yield _label(prefix + path.name), path


def _label(name: str) -> str:
    """A file name that is not UTF-8 is spelt with escapes, so that a report can hold it."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _cannot_read(side: SideName, path: Path, error: OSError) -> UnreadableError:
    return UnreadableError(f"{side} {path}: {error.strerror}. Make it readable, or remove it.")
