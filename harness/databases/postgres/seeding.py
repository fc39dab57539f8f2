"""Running a seed file, which may be as `pg_dump` writes one."""

import math
import re

import psycopg

from harness.databases.engine import Script, SeedError
from harness.databases.postgres.server import Connection, first_line

# What pg_dump writes for psql and not for the server: rows after a COPY, and two commands.
_FOR_PSQL = re.compile(
    r"^(?P<copy>COPY\b[^;\n]*\bFROM\s+stdin\b[^\n]*;)[ \t]*\r?\n(?P<rows>.*?)^\\\.\r?$"
    r"|^\\(?:un)?restrict \w+\r?$",
    re.MULTILINE | re.DOTALL | re.IGNORECASE,
)


def run_script(connection: Connection, script: Script, seconds: float) -> None:
    """Raises `SeedError`."""
    text, start = script.sql, 0
    try:
        connection.execute(f"SET statement_timeout = {milliseconds(seconds)}".encode())
        for found in _FOR_PSQL.finditer(text):
            connection.execute(text[start : found.start()].encode())
            if found["copy"]:
                start = found.start()
                with connection.cursor().copy(found["copy"].encode()) as copy:
                    copy.write(found["rows"])
            start = found.end()
        connection.execute(text[start:].encode())
        connection.commit()
    except psycopg.Error as error:
        offset = error.diag.statement_position
        line = text.count("\n", 0, start + int(offset) - 1) + 1 if offset else None
        where = f" at line {line}" if line else ""
        raise SeedError(f"the seed {script.name} failed{where}: {first_line(error)}") from None


def milliseconds(seconds: float) -> int:
    """As PostgreSQL takes a time limit."""
    return min(math.ceil(seconds * 1000), 2**31 - 1)
