"""SQLite, where a database is a file and a clone is a copy of it."""

import hashlib
import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from harness.databases.engine import Engine, Instance, Script, SeedError
from harness.formats import SourceTable, WithLogsApplied, sqlite_tables
from harness.model import Output
from harness.system.folders import remove_tree
from harness.values import Unreadable

_FILE = "database.sqlite"


class SqliteEngine(Engine):
    name = "sqlite"

    def __init__(self, shared: Sequence[Script], seconds: float, scratch: Path) -> None:
        super().__init__(shared, seconds)
        self._scratch = scratch.resolve()
        seeds = hashlib.sha256(repr([script.sql for script in shared]).encode()).hexdigest()
        self._template = scratch / f"template-{seeds}"

    @contextmanager
    def new_database(self, own: Sequence[Script]) -> Iterator[Instance]:
        folder = Path(tempfile.mkdtemp(prefix="database-", dir=self._scratch))
        path = folder / _FILE
        try:
            if not self._template.exists():
                path.touch()
                self._seed(path, self.shared)
                path.rename(self._template)
            shutil.copyfile(self._template, path)
            self._seed(path, own)
            yield Instance(str(path), folder.name)
        finally:
            remove_tree(folder)

    @contextmanager
    def tables(self, instance: Instance) -> Iterator[Iterator[SourceTable]]:
        path = Path(instance.address)
        if not path.is_file():
            raise Unreadable("the file is gone")
        files = {
            each.name: Output.of_file(each)
            for each in path.parent.glob(f"{_FILE}*")
            if each.is_file()
        }
        yield sqlite_tables(WithLogsApplied(files, str(self._scratch))[_FILE])

    def _seed(self, path: Path, scripts: Sequence[Script]) -> None:
        for script in scripts:
            with closing(sqlite3.connect(path, isolation_level=None)) as connection:
                timer = threading.Timer(self.seconds, connection.interrupt)
                timer.start()
                try:
                    connection.execute("PRAGMA synchronous = OFF")
                    connection.executescript(script.sql)
                    connection.commit()
                except (sqlite3.Error, ValueError) as error:
                    why = error if timer.is_alive() else "it ran past the suite's `timeout`"
                    raise SeedError(f"the seed {script.name} failed: {why}") from None
                finally:
                    timer.cancel()
                    timer.join()
