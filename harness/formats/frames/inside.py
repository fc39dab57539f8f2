"""The format `frames`: a result with frames inside it. The rest of it is compared as JSON is."""

from collections.abc import Iterator
from itertools import chain
from random import Random

from msgspec.structs import replace

from harness.diff import Collector, Found, Unknown, Walker, find_values, one_sided, value_at_path
from harness.formats.base import Format
from harness.formats.changes import Change, Edits
from harness.formats.context import Context
from harness.formats.data_changes import in_value
from harness.formats.frames.document import AS_TABLE, DataWithFrames, Inner, reworded
from harness.formats.frames.stored import read_result, replaced, write_result
from harness.formats.json_data import keys_in
from harness.formats.table.changes import in_table
from harness.formats.table.reader import Row
from harness.model import Kind, Output
from harness.rules import PlaceKind
from harness.values import ABSENT, Value


class Frames(Format[DataWithFrames]):
    places: tuple[PlaceKind, ...] = ("column", "path")
    options = AS_TABLE.options

    def read(self, output: Output, context: Context) -> DataWithFrames:
        return DataWithFrames(read_result(output), context)

    def compare(self, legacy: DataWithFrames, rewrite: DataWithFrames, context: Context) -> None:
        paired = dict.fromkeys(path for path in legacy.named if path in rewrite.named)
        Walker(context.collector).compare(legacy.summarised(paired), rewrite.summarised(paired))
        context.collector.differences[:] = map(reworded, context.collector.differences)
        for path in paired:
            _compare_pair(legacy.named[path], rewrite.named[path], context.collector)
        for side, kind in ((legacy, Kind.REMOVED), (rewrite, Kind.ADDED)):
            for frame in (frame for frame in side.frames.values() if frame.path not in paired):
                _report_if_hidden(frame, kind, context.collector)

    def find(self, document: DataWithFrames, kind: PlaceKind, place: str) -> Iterator[Found]:
        if kind != "column":
            yield from find_values(document.with_records(), "$" if kind == "whole" else place)
            return
        for frame in document.frames.values():
            for found in AS_TABLE.find(frame.table, kind, place):
                yield found._replace(
                    path=frame.path_of(found.path),
                    pattern=frame.pattern_of(found.pattern),
                    lineage=(frame.path, *found.lineage),
                )

    def has_place(self, document: DataWithFrames, kind: PlaceKind, place: str) -> bool:
        if kind == "column":
            return any(AS_TABLE.has_place(f.table, kind, place) for f in document.frames.values())
        outlined = document.with_each(lambda frame: [dict.fromkeys(frame.table.columns)])
        return any(find_values(outlined, place)) or super().has_place(document, kind, place)

    def names(self, document: DataWithFrames) -> Iterator[tuple[PlaceKind, str]]:
        yield from keys_in(document.with_each(lambda frame: None))
        for frame in document.frames.values():
            yield from AS_TABLE.names(frame.table)

    def value_at(self, document: DataWithFrames, path: str) -> Value | Unknown:
        for root, frame in document.named.items():
            if path.startswith(f"{root}.("):
                return AS_TABLE.value_at(frame.table, path.removeprefix(f"{root}."))
            if path.startswith(f"{root}["):
                return AS_TABLE.value_at(frame.table, "$" + path.removeprefix(root))
        data = document.summarised()
        return value_at_path(data.value, data.place, path)

    def canonical_form(self, document: DataWithFrames) -> str:
        hidden = (f.digest for f in document.frames.values() if _is_hidden(f))
        return document.summarised().canonical_form() + "".join(hidden)

    def holds_hard(self, document: DataWithFrames) -> bool:
        data = document.with_each(lambda frame: None)
        tables = (frame.table for frame in document.frames.values())
        return data.place.holds_hard(data.value) or any(map(AS_TABLE.holds_hard, tables))

    def has_content(self, document: DataWithFrames) -> bool:
        """What only holds frames is not enough, where the rules ignore all that is in them."""
        if any(f.is_compared and AS_TABLE.has_content(f.table) for f in document.frames.values()):
            return True
        data = document.with_each(lambda frame: [])
        values = (value for _, value in data.place.within(data.value) if value is not ABSENT)
        if not document.frames:
            return data.has_content
        return any(not isinstance(value, dict | list) for value in values)

    def changes(self, document: DataWithFrames, random: Random) -> Edits[bytes]:
        around = in_value(document.data, document.root, random)
        within = (_changes_in(frame, document.data, random) for frame in document.frames.values())
        return write_result(document.data), (c.then(write_result) for c in chain(around, *within))


def _compare_pair(ours: Inner, theirs: Inner, collector: Collector) -> None:
    if ours.is_compared or theirs.is_compared:
        inner = Context(ours.table.rules)
        AS_TABLE.compare(ours.table, theirs.table, inner)
        found = inner.collector
        # `absorb` would give a path the wildcards that only a pattern should have.
        collector.tables += [replace(table, path=ours.path) for table in found.tables]
        collector.differences += [
            replace(each, path=ours.path_of(each.path), pattern=ours.pattern_of(each.pattern))
            for each in found.differences
        ]
        found.tables, found.differences = [], []
        collector.absorb(found, ours.pattern_of)


def _is_hidden(frame: Inner) -> bool:
    """Some of it is compared, though the rules ignore what stands for it among the data."""
    if not (frame.is_compared and frame.place.prepares):
        return False
    return any(at.policy.ignored for at in (frame.place, frame.place.field(frame.label())))


def _report_if_hidden(frame: Inner, kind: Kind, collector: Collector) -> None:
    if _is_hidden(frame):
        value = frame.summary()
        a, b = one_sided(kind, value)
        place, hard = frame.place, AS_TABLE.holds_hard(frame.table)
        collector.add(
            frame.path, place.pattern, kind, a, b, f"table {kind}", place.policy, hard=hard
        )


def _changes_in(frame: Inner, data: Value, random: Random) -> Iterator[Change[Value]]:
    reader = frame.table.reader

    def with_rows(rows: list[Row]) -> Value:
        return replaced(data, lambda value: value is reader, lambda _: reader.with_rows(rows))

    for change in in_table(frame.table, random)[1]:
        yield replace(change, pattern=frame.pattern_of(change.pattern)).then(with_rows)
