"""A template for each run, and a clone of it for each execution."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from itertools import count

import psycopg

from harness.databases.engine import Engine, Instance, Script
from harness.databases.postgres.seeding import run_script
from harness.databases.postgres.server import ServerSession, first_line, name_for, number_for
from harness.databases.postgres.tables import read_tables
from harness.formats import SourceTable
from harness.system.deadlines import uninterrupted
from harness.values import Unreadable


class PostgresEngine(Engine):
    name = "postgresql"

    def __init__(self, shared: Sequence[Script], seconds: float, url: str, run: str) -> None:
        super().__init__(shared, seconds)
        self._template_lock = number_for(run, url, [script.sql for script in shared])
        self._own_lock, self._numbers = number_for(os.urandom(16)), count(1)
        self._server = ServerSession(url, run)
        self._server.drop_abandoned()
        self._server.hold(self._own_lock)
        self._server.hold(self._template_lock)

    @contextmanager
    def new_database(self, own: Sequence[Script]) -> Iterator[Instance]:
        with self._seeded(self._template, own) as name:
            yield Instance(self._server.url_of(name), name)

    @contextmanager
    def tables(self, instance: Instance) -> Iterator[Iterator[SourceTable]]:
        try:
            with (
                self._server.connect_to(instance.name) as connection,
                closing(read_tables(connection, self.seconds)) as tables,
            ):
                yield tables
        except psycopg.Error as error:
            raise Unreadable(first_line(error)) from None

    def close(self) -> None:
        with uninterrupted():
            self._server.close()

    @cached_property
    def _template(self) -> str:
        """The first job to ask makes it. It gets its name once it is whole."""
        name = name_for(self._template_lock, "template")
        with self._server.taking_turns(number_for(name)):
            if not self._server.has(name):
                with self._seeded("template0", self.shared) as draft:
                    self._server.rename(draft, name)
        return name

    @contextmanager
    def _seeded(self, template: str, scripts: Sequence[Script]) -> Iterator[str]:
        name = name_for(self._own_lock, str(next(self._numbers)))
        try:
            self._server.create(name, template)
            for script in scripts:
                # A session for each, since pg_dump's scripts empty the search path.
                with self._server.connect_to(name) as connection:
                    run_script(connection, script, self.seconds)
            yield name
        finally:
            with uninterrupted():
                self._server.drop(name)
