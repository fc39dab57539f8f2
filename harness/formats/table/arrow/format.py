"""The formats `parquet` and `arrow`."""

from typing import TYPE_CHECKING

from harness.formats.context import Context
from harness.formats.cutting import Holds, cut_binary, cut_rows
from harness.formats.table.drafts import read_lone_draft
from harness.formats.table.format import ANY_SIZE, TableFormat
from harness.formats.table.layout import AnyTable, Table
from harness.model import Output

if TYPE_CHECKING:
    from harness.formats.table.arrow.files import BatchFile


class Arrow(TableFormat):
    places = ("column", "path")
    max_bytes = ANY_SIZE

    def file_type(self) -> type["BatchFile"]:
        from harness.formats.table.arrow.files import BatchFile

        return BatchFile

    def read(self, output: Output, context: Context) -> AnyTable:
        from harness.formats.table.arrow.reader import ArrowReader

        return Table(read_lone_draft(output) or ArrowReader(output, self.file_type()), context)

    def shrink(self, text: str, holds: Holds[str]) -> str:
        return cut_binary(text, holds, self._with_fewer_rows)

    def _with_fewer_rows(self, content: bytes, holds: Holds[bytes]) -> bytes:
        from arro3.core import Array, DataType, Table

        file = self.file_type()(Output(content))
        batches = Table.from_batches(list(file.batches()), schema=file.schema)
        if not file.size:
            return content
        [whole] = batches.combine_chunks().to_batches()

        def keeping(rows: list[int]) -> bytes:
            fewer = whole.take(Array(rows, DataType.int64()))
            return file.written(Table.from_batches([fewer], schema=file.schema))

        return cut_rows(content, list(range(file.size)), keeping, holds)


class Parquet(Arrow):
    def file_type(self) -> type["BatchFile"]:
        from harness.formats.table.arrow.files import ParquetFile

        return ParquetFile
