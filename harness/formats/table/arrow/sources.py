"""Where each column of a table comes from: its file, pandas' account of an index, or a path."""

from typing import Any, NamedTuple
from urllib.parse import unquote

import msgspec
from arro3.core import Array, DataType, Field, RecordBatch

from harness.formats.table import kinds
from harness.formats.table.arrow.files import BatchFile
from harness.formats.table.arrow.types import Decoding, decoding
from harness.values import Unreadable

_FOLDER = "(folder)"
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class Source(NamedTuple):
    """One column of one file. Exactly one of the last three fields says where its values are."""

    name: str
    decoding: Decoding
    field: int | None = None
    numbers: range | None = None
    """Of a `RangeIndex`, which pandas does not store."""
    partition: tuple[str | None] | None = None
    """The one value that a folder such as `year=2024` gives."""

    def array(self, batch: RecordBatch, start: int) -> Array:
        """`start` is the position of the batch in its file."""
        if self.numbers is not None:
            return Array(self.numbers[start : start + batch.num_rows], DataType.int64())
        if self.partition:
            return Array(self.partition * batch.num_rows, DataType.string())
        assert self.field is not None
        return batch.column(self.field)


class PartFile(NamedTuple):
    """One file of a table. Its `path` is empty unless the table is a folder of them."""

    path: str
    file: BatchFile
    sources: list[Source]


class Batch(NamedTuple):
    """Some rows that follow one another, as an array for each column."""

    start: int
    size: int
    sources: list[Source]
    arrays: list[Array]


class _Range(msgspec.Struct):
    name: Any
    start: int
    stop: int
    step: int


class _Column(msgspec.Struct):
    name: Any = None
    field_name: str | None = None


class _Pandas(msgspec.Struct):
    index_columns: list[str | _Range] = []
    columns: list[_Column] = []


def sources_of(file: BatchFile, path: str = "") -> list[Source]:
    """An index leads, and partitions come last. `path` is the file's, inside a folder of parts."""
    fields = map(file.schema.field, range(len(file.schema)))
    stored = [Source(field.name, decoding(field), n) for n, field in enumerate(fields)]
    sources = _with_index_first(stored, file)
    names = {source.name for source in sources}
    text = decoding(Field("", DataType.string()))
    steps = path.split("/")[:-1]
    for step in steps:
        name, is_partition, value = map(unquote, step.partition("="))
        if is_partition and name not in names:
            partition = (None if value == _NULL_PARTITION else value,)
            sources.append(Source(name, text, partition=partition))
    # A writer may keep a column only in the names of folders, as in `2024/part-0.parquet`.
    if unnamed := "/".join(step for step in steps if "=" not in step):
        sources.append(Source(_FOLDER, text, partition=(unnamed,)))
    return sources


def _with_index_first(stored: list[Source], file: BatchFile) -> list[Source]:
    """An index without a name is called what `reset_index` would call it."""
    try:
        pandas = msgspec.json.decode(file.schema.metadata.get(b"pandas", b"{}"), type=_Pandas)
    except msgspec.DecodeError as error:
        raise Unreadable(f"its pandas metadata is damaged ({error}). Write it again.") from None
    by_name = {source.name: source for source in stored}
    given = {column.field_name: column.name for column in pandas.columns}
    index, taken, single = [], set(), len(pandas.index_columns) == 1
    for level, entry in enumerate(pandas.index_columns):
        if isinstance(entry, _Range):
            index += _named_range(entry, file)
        elif source := by_name.get(entry):
            taken.add(source.field)
            if (name := given.get(entry, entry)) is not None:
                index.append(source._replace(name=str(name)))
            elif not single or source.decoding.kind != kinds.INTEGER:
                index.append(source._replace(name="index" if single else f"level_{level}"))
    return index + [source for source in stored if source.field not in taken]


def _named_range(entry: _Range, file: BatchFile) -> list[Source]:
    """One of another length is left from a larger frame, and pandas passes over it too."""
    numbers = range(entry.start, entry.stop, entry.step or 1)
    if entry.name is None or len(numbers) != file.size:
        return []
    return [Source(str(entry.name), decoding(Field("", DataType.int64())), numbers=numbers)]
