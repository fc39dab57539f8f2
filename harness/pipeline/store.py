"""Finished runs, on disk under `.harness/runs/`."""

import fcntl
import os
import shutil
import time
import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from harness.config import read_json
from harness.errors import ConfigError
from harness.model import CaseResult, Provenance
from harness.system.atomic_files import STATE_FOLDER, state_folder, write_whole
from harness.verdict import Run

KEPT_RUNS = 5
_HEAD = "run.json"
_CASES = "cases.msgpack"
_SPOOL = "spool"
_SIZE_BYTES = 8
_encoder = msgspec.msgpack.Encoder()
_decoder = msgspec.msgpack.Decoder(CaseResult)


class _Head(Struct, frozen=True):
    version: int
    provenance: Provenance


class _StoredCases:
    """Holds its folder, so that no other run clears it away while it is in use."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / _CASES
        descriptor = os.open(folder, os.O_RDONLY)
        weakref.finalize(self, os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_SH)

    def __iter__(self) -> Iterator[CaseResult]:
        with self._path.open("rb") as file:
            while header := file.read(_SIZE_BYTES):
                yield _decoder.decode(file.read(int.from_bytes(header)))


class RunWriter:
    """Takes results in any order, straight to disk, and stores them in the order of the cases."""

    def __init__(self, root: Path) -> None:
        name = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.urandom(3).hex()}"
        self.folder = state_folder(root, "runs", name)
        self._cases = _StoredCases(self.folder)
        self._spool = (self.folder / _SPOOL).open("w+b")
        self._places: list[tuple[int, int, int]] = []
        self._size = 0

    def __enter__(self) -> "RunWriter":
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self._spool.close()
        if (self.folder / _HEAD).exists():
            (self.folder / _SPOOL).unlink()
            _clear_old_runs(self.folder.parent)
        else:
            shutil.rmtree(self.folder, ignore_errors=True)

    def add(self, result: CaseResult) -> None:
        written = self._spool.write(_encoder.encode(result))
        self._places.append((result.position, self._size, written))
        self._size += written

    def in_order(self) -> Iterator[CaseResult]:
        self._spool.flush()
        for _, offset, size in sorted(self._places):
            self._spool.seek(offset)
            yield _decoder.decode(self._spool.read(size))

    def finish(self, results: Iterable[CaseResult], provenance: Provenance) -> Run:
        with (self.folder / _CASES).open("wb") as file:
            for body in map(_encoder.encode, results):
                file.write(len(body).to_bytes(_SIZE_BYTES) + body)
        write_whole(self.folder / _HEAD, msgspec.json.encode(_Head(1, provenance)))
        return Run(self._cases, provenance, folder=self.folder)


def last_run(root: Path) -> Run:
    finished = _finished(root / STATE_FOLDER / "runs")
    if not finished:
        raise ConfigError("no run has finished here yet. Start with `harness run`.")
    folder = finished[-1]
    head = read_json(folder / _HEAD, str(folder / _HEAD), _Head, "Use `harness run` again.")
    return Run(_StoredCases(folder), head.provenance, folder=folder)


def _finished(runs: Path) -> list[Path]:
    times = {}
    for head in runs.glob(f"*/{_HEAD}"):
        with suppress(FileNotFoundError):
            times[head.parent] = head.stat().st_mtime_ns
    return sorted(times, key=times.__getitem__)


def _clear_old_runs(runs: Path) -> None:
    finished = _finished(runs)
    for folder in set(runs.iterdir()) - set(finished[-KEPT_RUNS:]):
        with suppress(OSError):
            # A run holds its folder before it makes the spool.
            was_held = folder in finished or (folder / _SPOOL).exists()
            if was_held or time.time() - folder.stat().st_mtime > 3600:
                descriptor = os.open(folder, os.O_RDONLY)
                try:
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
                finally:
                    os.close(descriptor)
