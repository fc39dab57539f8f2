"""A DuckDB database that lasts for one comparison, and spills to a scratch folder."""

import os
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import duckdb
from arro3.core import Array, Table

from harness.formats.table import limits
from harness.model import Output
from harness.system.disk import is_disk_full
from harness.system.machine import memory_bytes
from harness.system.scratch import scratch_folder
from harness.values import Unreadable

_MOST_THREADS = 8
_FETCHED_ROWS = 2048
_SEALED: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_file_cache": False,
    "python_enable_replacements": False,
}


class ScanError(Exception):
    """DuckDB could not read a file by itself, or not exactly. The format's own reader still may."""


class DuckDatabase:
    """The connection that one comparison of large tables runs its queries on."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, folder: Path, megabytes: int) -> None:
        self._megabytes = megabytes
        self._connection = connection
        self._folder = folder
        self._numbers = count()

    def run(self, query: str) -> list[Any]:
        """A query that runs out of memory, as one on very wide rows may, is given more."""
        while True:
            try:
                return self._connection.execute(query).fetchall()
            except duckdb.OutOfMemoryException as error:
                self._megabytes *= 2
                if _is_about_the_disk(error) or self._megabytes > memory_bytes() // 10**6 // 2:
                    raise
                self._connection.execute(f"SET memory_limit = '{self._megabytes}MB'")

    def one(self, query: str) -> Any:
        [row] = self.run(query)
        return row

    def stream(self, query: str) -> Iterator[Any]:
        """Rows one by one, while other queries may run."""
        with closing(self._connection.cursor()) as cursor:
            cursor.execute(query)
            while rows := cursor.fetchmany(_FETCHED_ROWS):
                yield from rows

    def new_name(self) -> str:
        return f"t{next(self._numbers)}"

    def append(self, table: str, arrays: Mapping[str, Array], values: str = "*") -> None:
        """Adds `values`, which are worked out from the arrays, to a table that need not exist."""
        self._connection.register("batch", Table.from_pydict(dict(arrays)))
        self.run(f"CREATE TABLE IF NOT EXISTS {table} AS SELECT {values} FROM batch LIMIT 0")
        self.run(f"INSERT INTO {table} SELECT {values} FROM batch")
        self._connection.unregister("batch")

    def file(self, output: Output) -> str:
        """The SQL for a path to this content, under a name that DuckDB reads nothing into."""
        path = self._folder / self.new_name()
        if output.path is None:
            path.write_bytes(output.read())
        else:
            path.symlink_to(output.path.absolute())
        return _path_in_sql(path)


@contextmanager
def open_database(columns: int) -> Iterator[DuckDatabase]:
    """Raises `Unreadable` if the disk fills, and `ScanError` for what else DuckDB refuses."""
    threads = min(_MOST_THREADS, os.cpu_count() or 1)
    megabytes = limits.engine_megabytes(threads, columns)
    with scratch_folder() as folder:
        bounds = {"threads": threads, "memory_limit": f"{megabytes}MB"}
        config: dict[str, Any] = _SEALED | bounds | {"temp_directory": str(folder / "spill")}
        try:
            with closing(duckdb.connect(config=config)) as connection:
                connection.execute("SET enable_progress_bar = false")
                yield DuckDatabase(connection, folder, megabytes)
        except (duckdb.Error, OSError, RuntimeError) as error:
            raise _explained(error, folder) from None


def _is_about_the_disk(error: Exception) -> bool:
    return is_disk_full(OSError(str(error))) or "max_temp_directory_size" in str(error)


def _explained(error: Exception, folder: Path) -> BaseException:
    if isinstance(error, RuntimeError) and str(error) == "Query interrupted":
        return error.__cause__ or KeyboardInterrupt()  # DuckDB may swallow what a signal raised.
    if _is_about_the_disk(error):
        return Unreadable(
            f"the disk that holds {folder.parent} filled up while the table was compared. "
            "Free about twice the size of both tables there, or set TMPDIR to a larger disk."
        )
    if isinstance(error, duckdb.OutOfMemoryException):
        return MemoryError()
    return ScanError(str(error)) if isinstance(error, duckdb.Error) else error


def parquet_rows(path: Path) -> int | None:
    """From the file's footer alone, if DuckDB can read that."""
    config: dict[str, Any] = _SEALED | {"threads": 1, "temp_directory": ""}
    query = f"SELECT num_rows FROM parquet_file_metadata({_path_in_sql(path.absolute())})"
    try:
        with closing(duckdb.connect(config=config)) as connection:
            found = connection.execute(query).fetchall()
    except (duckdb.Error, UnicodeError, TypeError):
        return None
    return found[0][0] if len(found) == 1 else None


def _path_in_sql(path: Path) -> str:
    """DuckDB takes every path for a glob."""
    literal = "".join(f"[{sign}]" if sign in "*?[" else sign for sign in str(path))
    return "'" + literal.replace("'", "''") + "'"
