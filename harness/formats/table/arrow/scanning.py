"""How a Parquet or Arrow table enters the engine."""

from typing import TYPE_CHECKING

from arro3.core import Array, DataType

from harness.formats.table import forms, kinds
from harness.formats.table.arrow.files import ParquetFile
from harness.formats.table.arrow.sources import Batch, PartFile
from harness.formats.table.arrow.types import Decoding
from harness.formats.table.forms import Form
from harness.formats.table.reader import Scan

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from harness.formats.table.database import DuckDatabase

_PLAIN = {
    kinds.INTEGER: forms.INTEGER,
    kinds.FLOAT: forms.FLOAT,
    kinds.TEXT: forms.TEXT,
    kinds.BOOLEAN: forms.BOOLEAN,
}
"""What DuckDB's own reader of Parquet gives exactly. It rounds some times and decimals."""
_SQL: dict[Form, "Callable[[str], str]"] = {
    forms.INTEGER: "{}::BIGINT".format,
    forms.FLOAT: forms.as_float,
    forms.TEXT: "{}::VARCHAR".format,
    forms.DECIMAL: "if(contains({0}, '.'), rtrim(rtrim({0}, '0'), '.'), {0})".format,
}


class ArrowScan(Scan):
    def __init__(self, parts: list[PartFile], batches: "Callable[[], Iterator[Batch]]") -> None:
        self._parts, self._batches = parts, batches
        columns = zip(*(part.sources for part in parts), strict=True)
        found = [{_form(source.decoding) for source in column} for column in columns]
        self.forms = [each.pop() if len(each) == 1 else forms.SPELT for each in found]

    def select(self, database: "DuckDatabase", wanted: dict[int, Form]) -> str:
        part, *others = self._parts
        plain = all(
            part.sources[n].field is not None and wanted[n] in _PLAIN.values() for n in wanted
        )
        if plain and isinstance(part.file, ParquetFile) and not others:
            return _in_place(part, database, wanted)
        table = database.new_name()
        for batch in self._batches():
            _append(batch, database, table, wanted)
        return f"SELECT * FROM {table}"


def _form(decoding: Decoding) -> Form:
    if decoding.kind == kinds.DECIMAL:
        # With a negative scale, a zero is written as `000`.
        return forms.SPELT if "-" in str(decoding.stored) else forms.DECIMAL
    if decoding.stored == DataType.uint64():
        return forms.SPELT
    return (_PLAIN | forms.MOMENTS).get(decoding.kind, forms.SPELT)


def _in_place(part: PartFile, database: "DuckDatabase", wanted: dict[int, Form]) -> str:
    """Columns go by their position, as DuckDB changes names that differ only by case."""
    names = "".join(f"f{n}, " for n in range(len(part.file.schema)))
    values = "".join(
        f", {_SQL.get(form, str)(f'f{part.sources[n].field}')} AS c{n}"
        for n, form in wanted.items()
    )
    path = database.file(part.file.output)
    file = f"read_parquet({path}, file_row_number = true, hive_partitioning = false)"
    return f"SELECT pos{values} FROM {file} file({names}pos)"


def _append(batch: Batch, database: "DuckDatabase", table: str, wanted: dict[int, Form]) -> None:
    arrays = {"pos": Array(range(batch.start, batch.start + batch.size), DataType.int64())}
    values = ["pos"]
    for n, form in wanted.items():
        decoding, array = batch.sources[n].decoding, batch.arrays[n]
        if form == forms.SPELT:
            array = Array(forms.spelt(decoding.cells(array)), DataType.large_string())
        else:
            array = decoding.cast(array)
        arrays[f"f{n}"] = array.cast(DataType.large_string()) if form == forms.DECIMAL else array
        moment = form in forms.MOMENTS.values()
        value = f"f{n}::HUGEINT * {decoding.unit}" if moment else _SQL.get(form, str)(f"f{n}")
        values.append(f"{value} AS c{n}")
    database.append(table, arrays, ", ".join(values))
