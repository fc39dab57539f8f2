"""The format `database`."""

from functools import partial

from harness.formats.context import Context
from harness.formats.dump.reading import Dump
from harness.formats.table.reader import TableReader
from harness.formats.table_set.document import TableSet
from harness.formats.table_set.format import TableSetFormat
from harness.model import Output


class DumpedTables(TableSet):
    def __init__(self, dump: Dump, context: Context) -> None:
        super().__init__({name: partial(_open, dump, name) for name in dump.readers}, context)
        self.dump = dump

    def is_written(self, name: str, columns: list[str]) -> bool:
        """Whether the rules look at any of these columns, which the side changed or dropped."""
        if name not in self.names:
            return not self.rules_of(name).policy.ignored
        if name not in self.compared:
            return False
        table = self.table(name)
        return any(column in table.compared or column not in table.columns for column in columns)


class DatabaseDump(TableSetFormat):
    def read_tables(self, output: Output, context: Context) -> TableSet:
        return DumpedTables(Dump(output), context)

    def compare(self, legacy: TableSet, rewrite: TableSet, context: Context) -> None:
        dumps = [side.dump for side in (legacy, rewrite) if isinstance(side, DumpedTables)]
        one_engine = len({dump.engine for dump in dumps}) < 2
        for reader in (reader for dump in dumps for reader in dump.readers.values()):
            reader.kinds_count = one_engine
        super().compare(legacy, rewrite, context)


def _open(dump: Dump, table: str, context: Context) -> TableReader:
    return dump.readers[table]
