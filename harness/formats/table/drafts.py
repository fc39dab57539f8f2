"""Tables written down for `audit`, which plants changes that their own files could not hold.

A primary key cannot be doubled, and a fixed-width field has no room for another digit.
"""

import json
import os
from collections.abc import Iterator, Mapping, Sequence

import msgspec

from harness.formats.table.kinds import ColumnKind
from harness.formats.table.reader import Row, TableReader, in_batches
from harness.model import Output
from harness.values import dump, parse_json

_MARK = b"draft %s\n" % os.urandom(16).hex().encode()
"""Known to this process alone, so that no side's file is ever taken for a draft."""


class TableDraft(msgspec.Struct):
    """One table. `rows` is JSON text, in which numbers keep every digit."""

    header: list[str]
    kinds: list[ColumnKind] | None
    default_key: tuple[str, ...]
    ordered: bool
    rows: str


class DraftReader(TableReader):
    def __init__(self, draft: TableDraft) -> None:
        self.header, self.kinds = draft.header, draft.kinds
        self.default_key, self.ordered = draft.default_key, draft.ordered
        self._rows = parse_json(draft.rows)
        self.size, self.has_header = len(self._rows), bool(self.header)

    def batches(self, chosen: Sequence[int] | None = None) -> Iterator[list[Row]]:
        return in_batches(self._rows, chosen)


def drafted(reader: TableReader, rows: list[Row]) -> TableDraft:
    """A table like the reader's with these rows, the first of which is the header."""
    header, kinds = rows[0], dict(zip(reader.header, reader.kinds or (), strict=False))
    return TableDraft(
        header,
        None if reader.kinds is None else [kinds[name] for name in header],
        reader.default_key if {*reader.default_key} <= {*header} else (),
        reader.ordered,
        dump(rows[1:]),
    )


def written(drafts: Mapping[str, TableDraft]) -> bytes:
    return _MARK + json.dumps(msgspec.to_builtins(drafts)).encode()


def read_drafts(output: Output) -> dict[str, DraftReader] | None:
    """`None` for anything that `written` did not give."""
    with output.open() as stream:
        if stream.read(len(_MARK)) != _MARK:
            return None
        drafts = msgspec.convert(json.load(stream), dict[str, TableDraft])
    return {name: DraftReader(draft) for name, draft in drafts.items()}


def written_alone(reader: TableReader, rows: list[Row]) -> bytes:
    """The draft of an output that is one table."""
    return written({"": drafted(reader, rows)})


def read_lone_draft(output: Output) -> DraftReader | None:
    """`None` for anything that `written_alone` did not give."""
    drafts = read_drafts(output)
    return drafts[""] if drafts else None
