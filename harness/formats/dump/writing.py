"""Writing a dump, which is the same bytes for the same tables."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO, NamedTuple

from harness.formats.table import cells
from harness.formats.table.kinds import KindName
from harness.values import batched, dump

VERSION = 1
_BATCH_ROWS = 1024

Fingerprints = dict[str, dict[str, bytes]]
"""A digest of each column of each table."""


class SourceTable(NamedTuple):
    """One table, as an engine reads it."""

    name: str
    columns: dict[str, KindName]
    key: tuple[str, ...]
    rows: Iterable[Sequence[object]]
    """Python's scalars, in an order that the rows alone decide. A date is text, as in a cell."""


def fingerprints_of(tables: Iterable[SourceTable]) -> Fingerprints:
    found: Fingerprints = {}
    for table in tables:
        for _ in _batches(table, found):
            pass
    return found


def write_dump(
    stream: BinaryIO, engine: str, tables: Iterable[SourceTable], seeded: Fingerprints
) -> None:
    """`seeded` is of the tables as they were before the side ran."""
    now: Fingerprints = {}
    stream.write(_line({"version": VERSION, "engine": engine}))
    for table in tables:
        stream.write(_line({"table": table.name, "key": table.key, "columns": table.columns}))
        cell = cells.mixed if "mixed" in table.columns.values() else _cell
        for rows in _batches(table, now):
            stream.write("".join(f"{dump(list(map(cell, row)))}\n" for row in rows).encode())
    written = {name: _changed(seeded.get(name, {}), now.get(name, {})) for name in seeded | now}
    stream.write(
        _line({"written": {name: written[name] for name in sorted(written) if written[name]}})
    )


def _batches(table: SourceTable, found: Fingerprints) -> Iterator[list[Sequence[object]]]:
    """Once all are taken, `found` has the table."""
    digests = [hashlib.sha256() for _ in table.columns]
    for rows in batched(table.rows, _BATCH_ROWS):
        for digest, column in zip(digests, zip(*rows, strict=True), strict=True):
            digest.update(repr(column).encode())
        yield rows
    found[table.name] = {n: each.digest() for n, each in zip(table.columns, digests, strict=True)}


def _changed(before: dict[str, bytes], after: dict[str, bytes]) -> list[str]:
    return [name for name in before | after if before.get(name) != after.get(name)]


def _cell(value: object) -> object:
    return cells.typed(value)[1]


def _line(fields: dict[str, object]) -> bytes:
    return json.dumps(fields).encode() + b"\n"
