"""Opening one Parquet or Arrow file, and saying what is wrong with one that cannot be opened."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import arro3.io
from arro3.core import RecordBatch, RecordBatchReader, Table

from harness.formats.table.arrow.parts import PARQUET_MAGIC
from harness.model import Output
from harness.values import Unreadable

_ENCRYPTED = b"PARE"
_ARROW_MAGIC = b"ARROW1"
_STREAM_MAGIC = b"\xff\xff\xff\xff"
_STREAM_END = _STREAM_MAGIC + bytes(4)
_FEATHER_1 = b"FEA1"
_BATCH_CELLS = 1 << 19
_FEWEST_COLUMNS = 16
"""A narrow table is counted as this wide, since its cells may be long."""
_KEPT_BYTES = 1 << 20
_CUT_SHORT = "it is cut short: its end is missing. Close the file before the program ends."
_INSTEAD = "Correct what wrote it, or name its `format` in a rule."


class BatchFile:
    """A file that gives Arrow batches, again and again. `label` names it in an error."""

    noun = "Arrow"

    def __init__(self, output: Output, label: str = "") -> None:
        self.output = output
        self._label = label
        self._kept: list[RecordBatch] | None = None
        with self._errors(), output.open() as stream:
            self._head = stream.read(8)
            stream.seek(max(0, output.size - 8))
            self._require_whole(stream.read())
            self.schema = self._open(1).schema

    def _require_whole(self, tail: bytes) -> None:
        if self._head.startswith(_FEATHER_1):
            raise Unreadable("it is in version 1 of Feather. Write it with `version=2`.")
        if not self._head.startswith((_ARROW_MAGIC, _STREAM_MAGIC)):
            raise self._wrongly_named()
        if not tail.endswith(_STREAM_END if self._is_stream else _ARROW_MAGIC):
            raise Unreadable(_CUT_SHORT)

    @property
    def _is_stream(self) -> bool:
        return self._head.startswith(_STREAM_MAGIC)

    def _wrongly_named(self) -> Unreadable:
        for magic, format in ((PARQUET_MAGIC, "parquet"), (_ARROW_MAGIC, "arrow")):
            if self._head.startswith(magic):
                return Unreadable(
                    f'it is not {self.noun}. Rename it, or set `format = "{format}"`.'
                )
        found = f"starts with {self._head!r}" if self._head else "is empty"
        return Unreadable(f"it is not {self.noun}: it {found}. {_INSTEAD}")

    def _open(self, batch_rows: int) -> RecordBatchReader:
        read = arro3.io.read_ipc_stream if self._is_stream else arro3.io.read_ipc
        return read(self.output.path or self.output.read())

    @cached_property
    def size(self) -> int:
        return self._count_rows()

    def _count_rows(self) -> int:
        """A small file's batches are kept, so that it is decoded only once."""
        kept, size, held = [], 0, 0
        for batch in self.batches():
            size, held = size + batch.num_rows, held + batch.nbytes
            if held <= _KEPT_BYTES:
                kept.append(batch)
        self._kept = kept if held <= _KEPT_BYTES else None
        return size

    def batches(self) -> Iterator[RecordBatch]:
        if self._kept is not None:
            yield from self._kept
            return
        rows = max(1, _BATCH_CELLS // max(_FEWEST_COLUMNS, len(self.schema)))
        with self._errors():
            reader = iter(self._open(rows))
        while True:
            with self._errors():
                batch = next(reader, None)
            if batch is None:
                return
            for start in range(0, batch.num_rows, rows):
                yield batch.slice(start, min(rows, batch.num_rows - start))

    def written(self, table: Table) -> bytes:
        """Another table, in a file of this kind."""
        write = arro3.io.write_ipc_stream if self._is_stream else arro3.io.write_ipc
        write(table, file := io.BytesIO())
        return file.getvalue()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        label = f"its part {self._label}: " if self._label else ""
        try:
            with _without_stderr():
                yield
        except Unreadable as error:
            raise Unreadable(f"{label}{error}") from None
        except BaseException as error:
            # arro3 raises a plain `Exception`, or the `PanicException` that Rust has.
            if type(error).__name__ not in ("Exception", "OSError", "PanicException"):
                raise
            problem = str(error).rpartition("` value: ")[2]
            raise Unreadable(
                f"{label}it cannot be read as {self.noun} ({problem}). {_INSTEAD}"
            ) from None


class ParquetFile(BatchFile):
    noun = "Parquet"

    def _require_whole(self, tail: bytes) -> None:
        if self._head.startswith(_ENCRYPTED):
            raise Unreadable("it is encrypted. Write it without encryption for the comparison.")
        if not self._head.startswith(PARQUET_MAGIC):
            raise self._wrongly_named()
        if self.output.size <= len(self._head) or not tail.endswith(PARQUET_MAGIC):
            raise Unreadable(_CUT_SHORT)

    def _open(self, batch_rows: int) -> RecordBatchReader:
        return arro3.io.read_parquet(self.output.path or self.output.read(), batch_size=batch_rows)

    def _count_rows(self) -> int:
        if self.output.path is not None:
            from harness.formats.table.database import parquet_rows

            if size := parquet_rows(self.output.path):
                return size
        return super()._count_rows()

    def written(self, table: Table) -> bytes:
        arro3.io.write_parquet(table, file := io.BytesIO())
        return file.getvalue()


@contextmanager
def _without_stderr() -> Iterator[None]:
    """Rust prints a panic, which is how arro3 refuses some damaged files, before Python sees it."""
    sys.stderr.flush()
    original, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(nowhere, 2)
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)
        os.close(nowhere)
