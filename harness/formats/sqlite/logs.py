"""Taking a database and the files that SQLite keeps beside it as one output."""

import os
import shutil
import tempfile
from collections.abc import Container, Mapping
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from harness.errors import UnreadableError
from harness.formats.regrouping import Regrouped
from harness.model import Output, Outputs

MAGIC = b"SQLite format 3\0"
LOGS = ("-wal", "-journal")
"""Without these a database lacks what was committed last, or holds what never was."""
SQLITE_SIDE_FILES = (*LOGS, "-shm")


class Recovered(Output):
    """A database that is up to date, and the files that it was made from."""

    def __init__(self, database: Output, files: dict[str, Output]) -> None:
        super().__init__(b"" if database.path else database.read(), database.path)
        self._database = database  # Its file may last only as long as it does.
        self.files = files
        """By what their names add to the database's: nothing, `-wal` and so on."""


class WithLogsApplied(Regrouped):
    """One side's outputs, with each database brought up to date in a copy, and no side files.

    A large copy is kept in the folder `keep_in` for as long as its output is in use.
    """

    def __init__(self, outputs: Mapping[str, Output], keep_in: str | None = None) -> None:
        owners = {name.rpartition("-")[0] for name in outputs if name.endswith(SQLITE_SIDE_FILES)}
        databases = {
            name: Recovered(_with_logs_applied(name, outputs, keep_in), _files_of(name, outputs))
            for name in sorted(owners)
            if name in outputs and _is_database(outputs[name].open())
        }
        taken = {name + end for name in databases for end in SQLITE_SIDE_FILES}
        super().__init__(outputs, databases, taken)


def with_its_logs(name: str, path: Path) -> dict[str, Path]:
    """One file under a name, with the logs that lie beside it if it is a database."""
    logs = {name + end: Path(f"{path.resolve()}{end}") for end in LOGS}
    logs = {label: log for label, log in logs.items() if os.path.isfile(log)}
    readable = logs and path.is_file() and os.access(path, os.R_OK)
    return {name: path} | (logs if readable and _is_database(path.open("rb")) else {})


def with_logs_apart(outputs: Outputs, databases: Container[str]) -> dict[str, Output]:
    """With these databases and their side files as they were written."""
    files = dict(outputs)
    for name, output in outputs.items():
        if name in databases and isinstance(output, Recovered):
            files |= {name + end: file for end, file in output.files.items()}
    return files


def _files_of(name: str, outputs: Outputs) -> dict[str, Output]:
    return {end: outputs[name + end] for end in ("", *SQLITE_SIDE_FILES) if name + end in outputs}


def _is_database(stream: BinaryIO) -> bool:
    with stream:
        return stream.read(len(MAGIC)) == MAGIC


def _with_logs_applied(name: str, outputs: Mapping[str, Output], keep_in: str | None) -> Output:
    database = outputs[name]
    logs = {end: outputs[name + end] for end in LOGS if name + end in outputs}
    if not any(log.size for log in logs.values()):
        return database
    import sqlite3

    try:
        with tempfile.TemporaryDirectory(dir=keep_in) as folder:
            copy = Path(folder, "copy")
            for end, content in {"": database, **logs}.items():
                with content.open() as source, open(f"{copy}{end}", "wb") as target:
                    shutil.copyfileobj(source, target)
            with closing(sqlite3.connect(copy)) as connection:
                connection.execute("PRAGMA journal_mode = DELETE")
            return _kept(copy)
    except (sqlite3.Error, OSError) as error:
        raise UnreadableError(
            f"{name}: what its `{next(iter(logs))}` file holds cannot be applied to a copy of it "
            f"({error}). Close the database before the program ends."
        ) from None


def _kept(copy: Path) -> Output:
    """The same content, outside the folder that is about to be removed."""
    if (small := Output.of_file(copy)).path is None:
        return small
    path = copy.rename(copy.parent.with_name(f"database-{os.urandom(8).hex()}"))
    return Output.owning(path)
