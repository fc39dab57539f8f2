"""Bringing both tables into the database, as the views `legacy` and `rewrite`.

Each has `pos`, a column `c0`, `c1` and so on for each compared column, and `ragged`.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from arro3.core import Array, DataType

from harness.formats.table import forms
from harness.formats.table.database import DuckDatabase
from harness.formats.table.forms import Form
from harness.formats.table.layout import AnyTable
from harness.formats.table.reader import Row, Scan
from harness.system.progress import Step, tell
from harness.values import batched, canonical

SIDES = ("legacy", "rewrite")
_BATCH_CELLS = 1 << 18


def load(
    database: DuckDatabase, tables: Iterable[AnyTable], columns: list[str], *, quickly: bool
) -> list[Form]:
    """Gives the form of each column. Unless `quickly`, every cell passes through Python."""
    scans = {table: table.reader.scan() if quickly and table.size else None for table in tables}
    shared = [_shared_form(scans, name) for name in columns]
    for side, table in zip(SIDES, tables, strict=True):
        tell(Step(f"reading the {side} table"))
        positions = [table.columns[name] for name in columns]
        wanted = dict(zip(positions, shared, strict=True))
        if scan := scans[table]:
            source = f"SELECT *, NULL::VARCHAR AS ragged FROM ({scan.select(database, wanted)})"
        else:
            source = _through_python(database, table, wanted)
        values = "".join(f"c{position} AS c{n}, " for n, position in enumerate(positions))
        database.run(f"CREATE VIEW {side} AS SELECT pos, {values}ragged FROM ({source})")
    # Rows have their positions now, and keeping them in order would only cost memory.
    database.run("SET preserve_insertion_order = false")
    return shared


def _shared_form(scans: dict[AnyTable, Scan | None], column: str) -> Form:
    if not (first := next(iter(scans))).kinds:
        return forms.UNTYPED[first.rules.policy.decimal_sign]
    offered = {
        scan.forms[table.columns[column]] if scan else forms.SPELT for table, scan in scans.items()
    }
    return offered.pop() if len(offered) == 1 else forms.SPELT


def _through_python(database: DuckDatabase, table: AnyTable, wanted: dict[int, Form]) -> str:
    name, width, start = database.new_name(), len(table.header), 0
    for rows in _large_batches(table):
        ragged = [None if len(row) == width else _raggedness(row, wanted, width) for row in rows]
        full = (row if len(row) >= width else row + [None] * (width - len(row)) for row in rows)
        columns = list(zip(*full, strict=False)) or [()] * width
        texts = {f"c{n}": forms.spelt(columns[n]) if table.kinds else columns[n] for n in wanted}
        arrays = {c: Array(cells, DataType.large_string()) for c, cells in texts.items()}
        arrays["ragged"] = Array(ragged, DataType.large_string())
        arrays["pos"] = Array(range(start, start + len(rows)), DataType.int64())
        database.append(name, arrays)
        start += len(rows)
        tell(Step(f"reading the {table.side} table", start, table.size))
    return f"SELECT * FROM {name}"


def _large_batches(table: AnyTable) -> Iterator[list[Row]]:
    """The first comes even if it is empty."""
    rows, size = table.rows(), max(1, _BATCH_CELLS // max(1, len(table.header)))
    yield list(islice(rows, size))
    yield from batched(rows, size)


def _raggedness(row: Row, positions: Iterable[int], width: int) -> str | None:
    """Which of the compared cells a row lacks, and the cells that it has past the last column."""
    absent = [b"%d" % n for n, position in enumerate(positions) if position >= len(row)]
    return canonical([absent, row[width:]]) if absent or row[width:] else None
