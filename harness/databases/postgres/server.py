"""The harness's own databases on a server, and the locks that tell which are in use.

A database is ours if its name ends in a checksum of the rest, and our role owns it. The name is
the mark because nothing else is made in one step with the database. It also holds a number, on
which each session that needs the database keeps an advisory lock. The server frees that lock when
the session ends, however it ends, and no lock is a write to the database that `url` names.
"""

import hashlib
import re
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict

from harness.errors import PrerequisiteError

Connection = psycopg.Connection[tuple[Any, ...]]

_NAME = re.compile(r"harness_([0-7][0-9a-f]{15})_([a-z0-9]+)_[0-9a-f]{8}")
_URL = re.compile(r"(\w+://[^/?]*)[^?]*\??(.*)", re.DOTALL)
_CONNECT_SECONDS = 10
_ENDING_SECONDS = 10
_OURS = """
    SELECT datname FROM pg_database JOIN pg_roles ON pg_roles.oid = datdba
    WHERE rolname = current_user AND starts_with(datname, 'harness_')
"""
# Advisory locks exclude each other only within one database, but pg_locks shows those of all.
_HELD_BY_OTHERS = """
    SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND pid <> pg_backend_pid()
    AND objsubid = 1 AND granted AND (classid::bigint << 32 | objid::bigint) = %s
"""
_NO_TIME_LIMITS = """
    SELECT set_config(name, '0', false) FROM pg_settings
    WHERE name IN ('idle_session_timeout', 'statement_timeout', 'lock_timeout')
"""
_END_SESSIONS = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE usename = session_user AND pid <> pg_backend_pid()
"""


def number_for(*parts: object) -> int:
    """A lock's number, which is the same for the same parts."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8]) >> 1


def name_for(lock: int, label: str) -> str:
    start = f"harness_{lock:016x}_{label}"
    return f"{start}_{hashlib.sha256(start.encode()).hexdigest()[:8]}"


def first_line(error: psycopg.Error) -> str:
    return error.diag.message_primary or str(error).strip().partition("\n")[0]


class ServerSession:
    """One session on the database that `url` names. Raises `PrerequisiteError`."""

    def __init__(self, url: str, run: str) -> None:
        self._url, self._name = url, f"harness {run}"
        _require_sound(url)
        self._session = self._connect(url)
        self._ask(_NO_TIME_LIMITS)

    def url_of(self, name: str) -> str:
        server, query = _URL.findall(self._url)[0]
        kept = "&".join(part for part in query.split("&") if not part.startswith("dbname="))
        return f"{server}/{name}?{kept}" if kept else f"{server}/{name}"

    def connect_to(self, name: str) -> closing[Connection]:
        return closing(self._connect(self.url_of(name)))

    def hold(self, lock: int) -> None:
        """Until this session ends, no run drops a database that has this number in its name."""
        self._ask("SELECT pg_advisory_lock_shared(%s)", lock)

    @contextmanager
    def taking_turns(self, lock: int) -> Iterator[None]:
        self._ask("SELECT pg_advisory_lock(%s)", lock)
        try:
            yield
        finally:
            self._ask("SELECT pg_advisory_unlock(%s)", lock)

    def has(self, name: str) -> bool:
        return (name,) in self._ask(_OURS)

    def create(self, name: str, template: str) -> None:
        self._alter("CREATE DATABASE {} TEMPLATE {}", name, template)

    def rename(self, name: str, new_name: str) -> None:
        self._alter("ALTER DATABASE {} RENAME TO {}", name, new_name)

    def drop(self, name: str) -> None:
        """A side may still be connected, as a warm worker is."""
        try:
            self._alter("DROP DATABASE IF EXISTS {} WITH (FORCE)", name)
        except PrerequisiteError:
            # FORCE may not end another role's process, such as autovacuum. A plain DROP waits.
            self._ask(f"{_END_SESSIONS} AND datname = %s", name)
            self._alter("DROP DATABASE IF EXISTS {}", name)

    def drop_abandoned(self) -> None:
        """For a session that holds no lock."""
        for (name,) in self._ask(_OURS):
            found = _NAME.fullmatch(name)
            if found and name == name_for(lock := int(found[1], 16), found[2]):
                self._drop_if_free(name, lock)

    def end_other_sessions(self) -> None:
        """Of this run alone. A killed job's session lasts until its statement is done."""
        deadline = time.monotonic() + _ENDING_SECONDS
        statement = f"{_END_SESSIONS} AND application_name = %s"
        while self._ask(statement, self._name) and time.monotonic() < deadline:
            time.sleep(0.02)

    def close(self) -> None:
        """The last session to give up a template drops it."""
        with closing(self._session), suppress(PrerequisiteError):
            self._ask("SELECT pg_advisory_unlock_all()")
            self.drop_abandoned()

    def _drop_if_free(self, name: str, lock: int) -> None:
        if self._ask("SELECT pg_try_advisory_lock(%s)", lock) == [(True,)]:
            if not self._ask(_HELD_BY_OTHERS, lock):
                with suppress(PrerequisiteError):  # One that cannot go must not stop a run.
                    self.drop(name)
            self._ask("SELECT pg_advisory_unlock(%s)", lock)

    def _connect(self, url: str) -> Connection:
        defaults: dict[str, Any] = {"connect_timeout": _CONNECT_SECONDS}
        own = {"application_name": self._name, "client_encoding": "UTF8"}
        try:
            settings: dict[str, Any] = defaults | conninfo_to_dict(url) | own
            return psycopg.connect(autocommit=True, **settings)
        except psycopg.Error as error:
            raise PrerequisiteError(
                f"cannot connect to PostgreSQL ({first_line(error)}). "
                "Start it, or correct the `url` of `database`."
            ) from None

    def _alter(self, statement: str, *names: str) -> None:
        self._ask(sql.SQL(statement).format(*map(sql.Identifier, names)))

    def _ask(self, statement: str | sql.Composed, *values: object) -> list[tuple[Any, ...]]:
        try:
            cursor = self._session.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else []
        except psycopg.Error as error:
            raise PrerequisiteError(
                f"PostgreSQL refused the harness ({first_line(error)}). "
                "It needs version 13 or later, and a role that has CREATEDB."
            ) from None


def _require_sound(url: str) -> None:
    """The library's own message would quote the URL, or a piece of its password as the host."""
    try:
        conninfo_to_dict(url)
        is_sound = url.count("@") == _URL.findall(url)[0][0].count("@") < 2
    except (psycopg.Error, UnicodeError):
        is_sound = False
    if not is_sound:
        raise PrerequisiteError(
            "the `url` of `database` is malformed. "
            "Write it as postgresql://USER:PASSWORD@HOST/NAME, "
            "with any of % @ / ? in a name or password escaped, such as %40 for @."
        )
