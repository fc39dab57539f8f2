"""Comparing two files, or two folders of them."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from harness.errors import ConfigError, UnreadableError
from harness.formats.checks import check_outputs
from harness.formats.naming import paired, renamed
from harness.formats.outputs import compare_outputs
from harness.formats.registry import format_named
from harness.formats.rulebook import Rulebook
from harness.formats.scenes import draw, drawable
from harness.formats.sqlite.logs import WithLogsApplied, with_its_logs
from harness.model import Comparison, Output, Outputs, Scene, SideName
from harness.system.file_names import as_label
from harness.values import MAX_FILE_BYTES, Unreadable, require_size

_SIDES: tuple[SideName, ...] = ("legacy", "rewrite")
_TABLE = ".parquet"
"""A folder with this suffix holds the parts of one table."""


class _Files(Mapping[str, Output]):
    """Read when asked for, so that only one pair is in memory at a time."""

    def __init__(self, paths: dict[str, Path], side: SideName, in_folder: bool) -> None:
        self._written_as: dict[str, str] = {}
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
            return renamed(Output.of_file(path), self._written_as.get(name, ""))

    def _from_pipe(self, name: str) -> Output:
        """A shell's `<(…)`, which can be read only once. A pipe in a folder may never end."""
        if name not in self._piped:
            if self.in_folder:
                raise Unreadable("it is a pipe. Remove it, or ignore it in a rule.")
            with self.paths[name].open("rb") as stream:
                content = stream.read(MAX_FILE_BYTES + 1)
            if len(content) > MAX_FILE_BYTES:
                raise Unreadable(
                    "it is a pipe that gives more than the limit of 1 GiB. Write it to a file."
                )
            self._piped[name] = Output(content)
        return self._piped[name]

    def require_sizes(self, rulebook: Rulebook) -> None:
        """Refuses a file past the limit before anything at all is read."""
        for name, path in self.paths.items():
            rules = rulebook.for_output(name)
            if not rules.skipped and os.path.isfile(path):
                with self._naming(path):
                    if (size := path.stat().st_size) > MAX_FILE_BYTES:
                        require_size(size, format_named(rules.format).max_bytes)

    def tell_name(self, name: str) -> None:
        """Lets one file that is compared under `name` be read as its own suffix says."""
        if (own := as_label(self.paths[name].name)) != name:
            self._written_as[name] = own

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
    legacy, rewrite = _both_sides(a, b, rulebook)
    comparison = compare_outputs(legacy, rewrite, rulebook)
    failures = check_outputs(rewrite, rulebook)
    return replace(comparison, differences=comparison.differences + failures)


def draw_paths(a: Path, b: Path, rulebook: Rulebook, found: Comparison) -> tuple[Scene, ...]:
    """Pictures of what `compare_paths` found. A pipe has none, since it cannot be read again."""
    if a.is_fifo() or b.is_fifo() or not (wanted := drawable(found.differences)):
        return ()
    return draw(wanted, *_both_sides(a, b, rulebook))


def _both_sides(a: Path, b: Path, rulebook: Rulebook) -> tuple[Outputs, Outputs]:
    for path in (a, b):
        try:
            path.stat()
        except OSError as error:
            raise ConfigError(f"{path}: {error.strerror}. Check the path.") from None
    single = all(_is_table_folder(path) or not path.is_dir() for path in (a, b))
    if not single and a.is_dir() != b.is_dir():
        raise ConfigError(f"only one of {a} and {b} is a folder. Give two files or two folders.")
    name = as_label(a.name)
    legacy, rewrite = (
        _outputs(path, side, name if single else None, rulebook)
        for path, side in zip((a, b), _SIDES, strict=True)
    )
    return legacy, rewrite


def _outputs(path: Path, side: SideName, name: str | None, rulebook: Rulebook) -> Outputs:
    """`name` is that of the one output, if there is only one."""
    if name is not None and not path.is_dir():
        files = _Files(with_its_logs(name, path), side, in_folder=False)
        if rulebook.format is None:
            files.tell_name(name)
    else:
        folder = name if name is None or name.lower().endswith(_TABLE) else as_label(path.name)
        files = _Files(dict(_below(path, side, f"{folder}/" if folder else "")), side, True)
        if name and folder and folder != name:
            return paired(dict(files), {name: folder})
    files.require_sizes(rulebook)
    return WithLogsApplied(files)


def _is_table_folder(path: Path) -> bool:
    return path.suffix.lower() == _TABLE and path.is_dir()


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
            yield as_label(prefix + path.name), path


def _cannot_read(side: SideName, path: Path, error: OSError) -> UnreadableError:
    return UnreadableError(f"{side} {path}: {error.strerror}. Make it readable, or remove it.")
