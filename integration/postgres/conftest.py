"""A PostgreSQL server of the tests' own, on loopback."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psycopg
import pytest

PASSWORD = "made-up-pass-71c4"
_BUILT_IN = {"postgres", "template0", "template1", "shop"}


@dataclass
class Postgres:
    port: int
    log: Path
    programs: Path
    password: str = PASSWORD

    def url(self, name="shop", role="tester"):
        """Of a role that may create databases and no more, as on a shared server."""
        return f"postgresql://{role}:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    @property
    def env(self):
        return {"SHOP": self.url()}

    def ask(self, statement, name="postgres", role="postgres"):
        with psycopg.connect(self.url(name, role), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def databases(self):
        """Those that were not there at the start."""
        return {name for (name,) in self.ask("select datname from pg_database")} - _BUILT_IN


def _programs():
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    assert any(found), "prerequisite missing: PostgreSQL's initdb"
    return Path(next(filter(None, found))).resolve().parent


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _await_start(server, process):
    for _ in range(1200):
        assert process.poll() is None, server.log.read_text()
        try:
            return server.ask("select 1")
        except psycopg.OperationalError:
            time.sleep(0.05)
    raise AssertionError(server.log.read_text())


@pytest.fixture(scope="session")
def _server():
    programs, user = _programs(), {}
    with tempfile.TemporaryDirectory() as folder:
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
        Path(folder, "password").write_text(PASSWORD)
        options = ["-Upostgres", "--auth=scram-sha-256", "--pwfile=password", "--no-sync"]
        initdb = [programs / "initdb", "data", "--encoding=UTF8", "--locale=C", *options]
        subprocess.run(initdb, cwd=folder, check=True, stdout=subprocess.DEVNULL, **user)
        server = Postgres(_free_port(), Path(folder, "log"), programs)
        settings = ["--fsync=off", "--log_statement=ddl", "--timezone=Asia/Tokyo"]
        start = [programs / "postgres", "-Ddata", "-h127.0.0.1", f"-p{server.port}", "-k", ""]
        with (
            server.log.open("wb") as log,
            subprocess.Popen([*start, *settings], cwd=folder, stderr=log, **user) as process,
        ):
            try:
                _await_start(server, process)
                server.ask(f"create role tester login createdb password '{PASSWORD}'")
                server.ask(f"create role reader login password '{PASSWORD}'")
                server.ask("create database shop")
                yield server
            finally:
                process.send_signal(signal.SIGINT)


@pytest.fixture
def postgres(_server):
    """No test may leave a database behind."""
    yield _server
    left = _server.databases()
    for name in left:
        _server.ask(f'drop database "{name}" with (force)')
    assert not left
