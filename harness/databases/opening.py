"""Choosing the engine for a side's `database`."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from harness.config import Database
from harness.databases.engine import Engine, Script
from harness.errors import PrerequisiteError


def open_engine(
    database: Database, shared: Sequence[Script], seconds: float, scratch: Path, run: str
) -> Engine:
    """Sides with equal seeds share a template: in one `scratch`, or on a server in one `run`."""
    if database.is_sqlite:
        from harness.databases.sqlite import SqliteEngine

        return SqliteEngine(shared, seconds, scratch)
    if not database.is_postgres:
        raise PrerequisiteError(
            f"`database` needs the variable {database.variable} to hold "
            '"postgresql://HOST/NAME" or "sqlite". Set it.'
        )
    try:
        from harness.databases.postgres.engine import PostgresEngine
    except ImportError:
        raise PrerequisiteError(
            "PostgreSQL needs the library psycopg. Install regression-harness[postgres]."
        ) from None
    return PostgresEngine(shared, seconds, database.address, run)


def clear_up_after(run: str, databases: Iterable[Database]) -> None:
    """Drops what the jobs of a run left on their servers when they were stopped."""
    for url in {database.address for database in databases if database.is_postgres}:
        # Where the server is out of reach, the next run clears up.
        with suppress(ImportError, PrerequisiteError):
            from harness.databases.postgres.server import ServerSession

            server = ServerSession(url, run)
            server.end_other_sessions()
            server.close()
