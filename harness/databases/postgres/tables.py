"""Reading every table. Values come as the server's own text, so none loses a digit."""

from collections.abc import Callable, Generator
from contextlib import closing
from decimal import Decimal

from psycopg import postgres, sql

from harness.databases.postgres.seeding import milliseconds
from harness.databases.postgres.server import Connection
from harness.formats import KindName, SourceTable

Reader = Callable[[str], object]

# A seed or a side may have given the database other defaults.
_SETTINGS = """
    BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
    SET search_path = pg_catalog; SET row_security = off; SET statement_timeout = 0;
    SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET IntervalStyle = 'iso_8601';
    SET extra_float_digits = 3; SET bytea_output = 'hex';
"""
_TABLES = """
    SELECT nspname, relname, relkind = 'p', ARRAY(
        SELECT attname::text
        FROM pg_constraint, unnest(conkey) WITH ORDINALITY AS part(number, position), pg_attribute
        WHERE contype = 'p' AND conrelid = t.oid AND attrelid = t.oid AND attnum = number
        ORDER BY position)
    FROM pg_class t JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE relkind IN ('r', 'p') AND NOT relispartition AND relpersistence <> 't'
    AND nspname NOT IN ('pg_catalog', 'information_schema')
    ORDER BY nspname, relname
"""


def _moment(text: str) -> str:
    return text.replace(" ", "T", 1).replace("+00", "Z")


_KINDS: dict[str, tuple[KindName, Reader]] = {
    "int2": ("integer", int),
    "int4": ("integer", int),
    "int8": ("integer", int),
    "float4": ("float", float),
    "float8": ("float", float),
    "numeric": ("decimal", Decimal),
    "bool": ("boolean", "t".__eq__),
    "bytea": ("binary", lambda text: bytes.fromhex(text[2:])),
    "date": ("date", str),
    "time": ("time", str),
    "timestamp": ("timestamp", _moment),
    "timestamptz": ("timestamp with zone", _moment),
}
_BY_OID = {postgres.types[name].oid: kind for name, kind in _KINDS.items()}
_OTHER: tuple[KindName, Reader] = ("text", str)


def read_tables(connection: Connection, seconds: float) -> Generator[SourceTable, None, None]:
    """A table that is locked for longer than `seconds` is an error."""
    connection.execute(f"{_SETTINGS} SET lock_timeout = {milliseconds(seconds)}".encode())
    for schema, name, is_partitioned, key in connection.execute(_TABLES).fetchall():
        # Without ONLY, a table would also give the rows of those that inherit from it.
        source = sql.SQL("{}" if is_partitioned else "ONLY {}").format(sql.Identifier(schema, name))
        empty = connection.execute(sql.SQL("SELECT * FROM {} LIMIT 0").format(source))
        kinds = {each.name: _BY_OID.get(each.type_code, _OTHER) for each in empty.description or ()}
        columns = {column: kind for column, (kind, _) in kinds.items()}
        with closing(_rows(connection, source, key, [read for _, read in kinds.values()])) as rows:
            yield SourceTable(_name(schema, name), columns, tuple(key), rows)


def _name(schema: str, table: str) -> str:
    """No two tables get one name, though one in `public` may be called `audit.log`."""
    parts = [table] if schema == "public" else [schema, table]
    return ".".join(sql.Identifier(p).as_string() if {*p} & {*'."'} else p for p in parts)


def _rows(
    connection: Connection, source: sql.Composed, key: list[str], readers: list[Reader]
) -> Generator[list[object], None, None]:
    whole_row = sql.SQL('ROW(t.*)::text COLLATE "C"')
    order = sql.SQL(", ").join(map(sql.Identifier, key)) if key else whole_row
    query = sql.SQL("COPY (SELECT * FROM {} t ORDER BY {}) TO STDOUT").format(source, order)
    with connection.cursor().copy(query) as copy:
        for row in copy.rows():
            pairs = zip(readers, row, strict=False)
            yield [None if text is None else read(text) for read, text in pairs]
