"""One side's result that holds frames among other data."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from harness.diff import Prepared, Trail, spell
from harness.formats.context import Context
from harness.formats.frames.alone import OneFrame
from harness.formats.frames.ruling import frame_rules, root_of_data
from harness.formats.frames.stored import FrameReader, is_reader, replaced
from harness.formats.inner_paths import path_below
from harness.formats.table.layout import Table
from harness.model import Difference, Kind, Output, SideName
from harness.rules import Place
from harness.values import Repeated, Unreadable, Value, canonical

AS_TABLE = OneFrame()
_STAND_IN = re.compile(r'\["\(table [0-9a-f]{64}[a-z ]*\)"]$')
_LAST_STEP = re.compile(rf"\.\*$|{_STAND_IN.pattern}")


class Located(NamedTuple):
    """A frame that was found in a result, before its rules are worked out."""

    reader: FrameReader
    place: Place
    path: str
    is_named: bool
    """False in a set, where a position says nothing of which frame it is."""


class Inner:
    """A frame at its place in the result."""

    def __init__(self, table: Table[FrameReader], place: Place, path: str) -> None:
        self.table, self.place, self.path = table, place, path

    @property
    def is_compared(self) -> bool:
        return bool(self.table.compared) or not self.table.rules.policy.ignored

    def path_of(self, own: str) -> str:
        return path_below(self.path, own)

    def pattern_of(self, own: str) -> str:
        return path_below(self.place.pattern, own)

    def label(self) -> str:
        """The key that stands for it, where it is not paired."""
        # Equal digests would hide the frame's ids from the renaming.
        whose = f" of {self.table.context.side}" if self.table.rules.has_ids else ""
        return f"(table {self.digest}{whose})"

    def summary(self) -> Value:
        return {"rows": b"%d" % self.table.size, "sha256": self.digest}

    @cached_property
    def digest(self) -> str:
        table = self.table
        form = canonical([table.compared, table.ordered]) + AS_TABLE.canonical_form(table)
        return Output(form.encode(errors="surrogatepass")).digest


class DataWithFrames:
    """`data` has a `FrameReader` in the place of each frame."""

    def __init__(self, data: Value, context: Context) -> None:
        self.data, self.side = data, context.side
        self.root = root_of_data(context.rules).with_field_names(context.field_names)
        located = list(_located(data, self.root, (), True, context.rules.writer(self.side)))
        key = {*(context.rules.policy.key or ())}
        # A `key` that names no path is for the frames that have its columns, if any does.
        keyed = {found.reader for found in located if key <= {*found.reader.header}}
        self.frames = {
            found.reader: _inner(found, context, takes_key=found.reader in keyed or not keyed)
            for found in located
        }
        counts = Counter(found.path for found in located)
        self.named = {
            found.path: self.frames[found.reader]
            for found in located
            if found.is_named and counts[found.path] == 1
        }
        """The frames that can be paired with the other side's, by their paths."""

    def with_each(self, stand_in: Callable[[Inner], Value]) -> Prepared:
        """As plain data, in which something stands for each frame."""
        data = replaced(self.data, is_reader, lambda reader: stand_in(self.frames[reader]))
        return Prepared(data, self.root, side=self.side)

    def summarised(self, paired: Container[str] = ()) -> Prepared:
        """A paired frame is compared apart, and stands here as its path. Any other is its digest.

        Both are keys, which no mask or tolerance reaches.
        """

        def stand_in(frame: Inner) -> Value:
            if frame.path in paired or not frame.is_compared:
                return {f"(table at {frame.path})": True}
            return {frame.label(): frame.summary()}

        return self.with_each(stand_in)

    def with_records(self) -> Prepared:
        """Each frame as an array of objects, with all of its columns."""
        return self.with_each(
            lambda frame: [
                dict(zip(frame.table.columns, r, strict=True)) for r in frame.table.rows()
            ]
        )


def reworded(found: Difference) -> Difference:
    """Speaks of a table, where the walker saw what `summarised` put in its place."""
    if _STAND_IN.search(found.path):
        path, pattern = _STAND_IN.sub("", found.path), _LAST_STEP.sub("", found.pattern)
        return replace(found, path=path, pattern=pattern, message=f"table {found.kind}")
    if found.kind is Kind.TYPE and " became " in found.message:
        sides = zip(
            found.message.split(" became ", 1), (found.legacy_json, found.rewrite_json), strict=True
        )
        nouns = ("table" if (text or "").startswith('{"(table ') else noun for noun, text in sides)
        return replace(found, message=" became ".join(nouns))
    return found


def _located(
    data: Value, place: Place, trail: Trail, is_named: bool, writer: SideName
) -> Iterator[Located]:
    if isinstance(data, FrameReader):
        yield Located(data, place, spell(trail), is_named)
    elif isinstance(data, dict):
        field = place.fields(data)
        old_names = place.rules.renames.old_names(data, lambda key: field(key).policy, writer)
        for written, item in data.items():
            key: str = old_names.get(written) or written
            yield from _located(item, field(key), (trail, key), is_named, writer)
    elif isinstance(data, list):
        names = place.policy.key
        is_named = is_named and bool(names or place.policy.compare in (None, "exact", "ignore"))
        for index, item in enumerate(data):
            yield from _located(
                item, place.item(index, item), (trail, index, item, names), is_named, writer
            )
    elif isinstance(data, Repeated):
        for each in data.values:
            yield from _located(each, place, trail, False, writer)


def _inner(found: Located, context: Context, *, takes_key: bool) -> Inner:
    reader = found.reader
    kinds = zip(reader.header, reader.kinds, strict=True)
    flat = tuple(dict.fromkeys(name for name, kind in kinds if not kind.is_nested))
    rules = frame_rules(context.rules, found.place, flat, takes_key)
    try:
        return Inner(Table(reader, Context(rules, context.side)), found.place, found.path)
    except Unreadable as error:
        raise Unreadable(f"the frame at {found.path}: {error}") from None
