"""The format of any output that holds several tables."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from random import Random

from msgspec.structs import replace

from harness.diff import UNKNOWN, WHOLE, Found, Unknown
from harness.formats.base import Format
from harness.formats.changes import Change, Edits
from harness.formats.context import Context
from harness.formats.table import changes
from harness.formats.table.drafts import TableDraft, drafted, read_drafts, written
from harness.formats.table.format import TableFormat, require_whole_column
from harness.formats.table.layout import ROW
from harness.formats.table.reader import Row, TableReader
from harness.formats.table_set.comparing import ONE_TABLE, ORDER, SetComparer, summary, table_form
from harness.formats.table_set.document import TableSet
from harness.formats.table_set.paths import in_table, split_table
from harness.model import Difference, Output
from harness.rules import Key, Option, PlaceKind, Rule, in_scope, parse_path
from harness.values import ABSENT, Value, canonical


class TableSetFormat(Format[TableSet]):
    """All of such a format but `read_tables`."""

    places: tuple[PlaceKind, ...] = ("table", "column")
    options: tuple[Option, ...] = TableFormat.options
    noun = "table"
    """What reports call one of its tables."""

    @abstractmethod
    def read_tables(self, output: Output, context: Context) -> TableSet:
        """One side. Raises `Unreadable`."""

    def read(self, output: Output, context: Context) -> TableSet:
        if (drafts := read_drafts(output)) is None:
            return self.read_tables(output, context)
        return TableSet({name: partial(_given, draft) for name, draft in drafts.items()}, context)

    def compare(self, legacy: TableSet, rewrite: TableSet, context: Context) -> None:
        SetComparer(legacy, rewrite, context.collector, self.noun).compare()

    def places_under(self, rules: list[Rule]) -> tuple[PlaceKind, ...]:
        return tuple(dict.fromkeys((*self.places, *ONE_TABLE.places_under(rules))))

    def narrowed(self, document: TableSet, tables: tuple[str, ...]) -> TableSet:
        return document.narrowed(tables)

    def find(self, document: TableSet, kind: PlaceKind, place: str) -> Iterator[Found]:
        if kind == "whole" and not document.is_narrowed:
            rows = [row for name in document.names for row in document.table(name).rows()]
            yield Found(WHOLE, WHOLE, rows)
            return
        for name in document.names:
            for found in ONE_TABLE.find(document.table(name), kind, place):
                path, pattern = in_table(name, found.path), in_table(name, found.pattern)
                yield found._replace(path=path, pattern=pattern, lineage=(name, *found.lineage))

    def has_place(self, document: TableSet, kind: PlaceKind, place: str) -> bool:
        if kind == "table":
            return any(in_scope(name, (place,)) for name in document.names)
        return any(ONE_TABLE.has_place(document.table(n), kind, place) for n in document.names)

    def names(self, document: TableSet) -> Iterator[tuple[PlaceKind, str]]:
        for name in document.names:
            yield "table", name
            yield from ONE_TABLE.names(document.table(name))

    def value_at(self, document: TableSet, path: str) -> Value | Unknown:
        if not (split := split_table(path)):
            return document.compared if path == ORDER else document.traits.get(path[1:-1], UNKNOWN)
        name, within = split
        if name not in document.names:
            return ABSENT
        if within == "$":
            return summary(document, name)
        traits = {f"({trait})": value for trait, value in document.traits_of(name).items()}
        return (
            traits[within] if within in traits else ONE_TABLE.value_at(document.table(name), within)
        )

    def place_of(self, found: Difference, asked: str) -> tuple[PlaceKind, str] | None:
        match parse_path(found.path).steps if split_table(found.path) else ():
            case (Key(table), _, Key(column), *_):
                require_whole_column(asked, column, in_table(table, ROW))
                return "column", column
        return None

    def table_of(self, found: Difference) -> str | None:
        return split[0] if (split := split_table(found.path)) else None

    def canonical_form(self, document: TableSet) -> str:
        names = document.compared if document.ordered else sorted(document.compared)
        traits = {} if document.rules.policy.ignored else document.traits
        return canonical([traits, *([name, table_form(document, name)] for name in names)])

    def holds_hard(self, document: TableSet) -> bool:
        return any(ONE_TABLE.holds_hard(document.table(name)) for name in document.compared)

    def has_content(self, document: TableSet) -> bool:
        """A blank sheet beside those that the rules ignore is not enough."""
        tables = [document.table(name) for name in document.compared]
        if len(tables) == len(document.names) and not any(table.header for table in tables):
            return not document.rules.policy.ignored and all(map(ONE_TABLE.has_content, tables))
        return any(table.compared for table in tables)

    def changes(self, document: TableSet, random: Random) -> Edits[bytes]:
        edits = {name: changes.in_table(document.table(name), random) for name in document.names}
        drafts = {name: drafted(document.reader(name), rows) for name, (rows, _) in edits.items()}

        def with_table(name: str) -> Callable[[list[Row]], bytes]:
            return lambda rows: written(drafts | {name: drafted(document.reader(name), rows)})

        def all_changes() -> Iterator[Change[bytes]]:
            for name, (_, own) in edits.items():
                yield Change(
                    f"{self.noun} dropped", in_table(name), partial(_without, drafts, name)
                )
                for change in own:
                    moved = replace(change, pattern=in_table(name, change.pattern))
                    yield moved.then(with_table(name))

        return written(drafts), all_changes()


def _given(reader: TableReader, context: Context) -> TableReader:
    return reader


def _without(drafts: dict[str, TableDraft], dropped: str) -> bytes:
    return written({name: draft for name, draft in drafts.items() if name != dropped})
