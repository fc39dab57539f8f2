"""The table in one Parquet or Arrow file, or in a folder of parts."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from arro3.core import Array, DataType

from harness.formats.table import kinds
from harness.formats.table.arrow.files import BatchFile
from harness.formats.table.arrow.parts import Parts
from harness.formats.table.arrow.scanning import ArrowScan
from harness.formats.table.arrow.sources import Batch, PartFile, sources_of
from harness.formats.table.drafts import written_alone
from harness.formats.table.kinds import ColumnKind
from harness.formats.table.reader import Row, Scan, TableReader
from harness.model import Output
from harness.values import Unreadable


class ArrowReader(TableReader):
    kinds: list[ColumnKind]

    def __init__(self, output: Output, file_type: type[BatchFile]) -> None:
        self.output = output
        self.parts: list[PartFile] = []
        for path, content in (output.files if isinstance(output, Parts) else {"": output}).items():
            file = file_type(content, path)
            self.parts.append(PartFile(path, file, sources_of(file, path)))
        # Spark leaves an empty part, without its partitions, for a task that had no rows.
        self.parts = [part for part in self.parts if part.file.size] or self.parts[:1]
        first = self.parts[0].sources
        self.header = [source.name for source in first]
        self.kinds = _common_kinds(self.parts)
        self.partitions = frozenset(source.name for source in first if source.partition)
        self.size = sum(part.file.size for part in self.parts)

    def arrays(self) -> Iterator[Batch]:
        passed = 0
        for part in self.parts:
            start = 0
            for batch in part.file.batches():
                arrays = [source.array(batch, start) for source in part.sources]
                yield Batch(passed + start, batch.num_rows, part.sources, arrays)
                start += batch.num_rows
            if start != part.file.size:
                raise Unreadable(f"it claims {part.file.size:,} rows and has {start:,}.")
            passed += start

    def batches(self, chosen: Sequence[int] | None = None) -> Iterator[list[Row]]:
        for start, size, sources, arrays in self.arrays():
            if chosen is not None:
                inside = chosen[bisect_left(chosen, start) : bisect_left(chosen, start + size)]
                if not (size := len(inside)):
                    continue
                wanted = Array([position - start for position in inside], DataType.int64())
                arrays = [array.take(wanted) for array in arrays]
            columns = [s.decoding.cells(array) for s, array in zip(sources, arrays, strict=True)]
            yield list(map(list, zip(*columns, strict=True))) or [[] for _ in range(size)]

    def scan(self) -> Scan:
        return ArrowScan(self.parts, self.arrays)

    def write(self, rows: list[Row]) -> bytes:
        return written_alone(self, rows)

    def is_same_as(self, other: TableReader) -> bool:
        return isinstance(other, ArrowReader) and self.output == other.output


def _common_kinds(parts: list[PartFile]) -> list[ColumnKind]:
    first = parts[0]
    common = [source.decoding.kind for source in first.sources]
    for part in parts[1:]:
        if [s.name for s in part.sources] != [s.name for s in first.sources]:
            raise Unreadable(
                f"its parts {first.path} and {part.path} do not have the same columns. "
                "Write every part with one schema."
            )
        for position, source in enumerate(part.sources):
            known, kind = common[position], source.decoding.kind
            if known == kinds.NULL:
                common[position] = kind
            elif kind not in (known, kinds.NULL):
                raise Unreadable(
                    f"`{source.name}` is {kind} in its part {part.path}, and {known} in one before "
                    "that. Write every part with one schema."
                )
    return common
