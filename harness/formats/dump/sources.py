"""What the rest of the harness asks of a dump, and of a SQLite file that is to become one."""

from collections.abc import Iterator

from harness.formats.dump.writing import SourceTable
from harness.formats.reading import Reading
from harness.formats.rulebook import Rulebook
from harness.model import DATABASE_OUTPUT, Output, SideName


def sqlite_tables(output: Output) -> Iterator[SourceTable]:
    """Raises `Unreadable`."""
    from harness.formats.sqlite.database import SqliteFile, quoted

    database = SqliteFile(output)
    for name in database.table_names():
        columns, key = database.columns(name)
        order = ", ".join(
            f"{quoted(each)} COLLATE BINARY" for each in dict.fromkeys((*key, *columns))
        )
        rows = database.query(f"SELECT * FROM main.{quoted(name)} NOT INDEXED ORDER BY {order}")
        yield SourceTable(name, dict.fromkeys(columns, "mixed"), key, rows)


def is_as_seeded(output: Output, side: SideName, rulebook: Rulebook) -> bool:
    """Whether the side left alone all that the rules look at in its database."""
    from harness.formats.dump.format import DumpedTables
    from harness.formats.dump.reading import Dump

    with Reading(rulebook.for_output(DATABASE_OUTPUT), side) as reading:
        tables = DumpedTables(Dump(output), reading.context)
        return not any(tables.is_written(*each) for each in tables.dump.written.items())
