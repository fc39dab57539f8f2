"""Reading and writing the text that `values/frames/stored.py` describes."""

import json
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import msgspec

from harness.formats.table.cells import of_map
from harness.formats.table.kinds import ColumnKind
from harness.formats.table.reader import Row, TableReader
from harness.model import Output
from harness.values import (
    FRAME,
    FRAMES_VERSION,
    Repeated,
    Unreadable,
    Value,
    batched,
    canonical,
    dump,
    heading,
    parse_json,
)

_BATCH_ROWS = 2048
_REMEDY = "It must be as a function's result was stored: run the side, or `harness freeze`, again."


class _Heading(msgspec.Struct, forbid_unknown_fields=True):
    columns: list[tuple[str, Any]]
    rows: int
    by_position: bool


class FrameReader(TableReader):
    """One frame. Its rows stay lines of text until they are asked for."""

    kinds: list[ColumnKind]

    def __init__(self, columns: list[tuple[str, Any]], lines: list[bytes], ordered: bool) -> None:
        self._columns, self._lines = columns, lines
        self.header = [name for name, _ in columns]
        self.kinds = [_kind(kind) for _, kind in columns]
        self.size, self.ordered = len(lines), ordered

    def batches(self, chosen: Sequence[int] | None = None) -> Iterator[list[Row]]:
        lines = self._lines if chosen is None else [self._lines[n] for n in chosen]
        yield from map(self._parsed, batched(lines, _BATCH_ROWS))

    def _parsed(self, lines: list[bytes]) -> list[Row]:
        try:
            rows: list[Row] = parse_json(f"[{b','.join(lines).decode()}]")
            if len(rows) == len(lines) and set(map(list.__len__, rows)) == {len(self.header)}:
                return rows
        except (Unreadable, ValueError, TypeError):
            pass
        raise Unreadable(f"a row of a frame is damaged. {_REMEDY}")

    def is_same_as(self, other: TableReader) -> bool:
        return self.raw_rows(other) is not None and self._lines == other.raw_rows(self)

    def raw_rows(self, other: TableReader) -> Sequence[Hashable] | None:
        is_alike = isinstance(other, FrameReader) and self._columns == other._columns
        return self._lines if is_alike else None

    def write(self, rows: list[Row]) -> bytes:
        return write_result(self.with_rows(rows))

    def with_rows(self, rows: list[Row]) -> "FrameReader":
        """A frame like this one. The first row is its header."""
        kinds = dict(self._columns)
        whole = rows[0] == self.header
        columns = self._columns if whole else [(name, kinds[name]) for name in rows[0]]
        return FrameReader(columns, [_encoded(dump(row)) for row in rows[1:]], self.ordered)

    def as_stored(self) -> bytes:
        first = _encoded(heading(self._columns, self.size, self.ordered))
        return first + b"".join(line + b"\n" for line in self._lines)


def read_result(output: Output) -> Value:
    """The result as data, with a `FrameReader` in the place of each frame."""
    lines = output.read().removeprefix(b"\xef\xbb\xbf").rstrip().split(b"\n")
    try:
        result = _first_line(lines[0])
        waiting = {b"%d" % number: frame for number, frame in enumerate(_frames(lines))}
        data = replaced(result, _is_placeholder, lambda found: waiting.pop(found[FRAME]))
    except (ValueError, TypeError, KeyError, msgspec.ValidationError) as error:
        raise Unreadable(f"it does not hold stored frames ({error}). {_REMEDY}") from None
    if waiting:
        raise Unreadable(f"it holds a frame that has no place in the result. {_REMEDY}")
    return data


def write_result(data: Value) -> bytes:
    """The reverse of `read_result`."""
    frames: list[FrameReader] = []

    def numbered(frame: FrameReader) -> Value:
        frames.append(frame)
        return {FRAME: b"%d" % (len(frames) - 1)}

    result = replaced(data, is_reader, numbered)
    first = dump({"version": b"%d" % FRAMES_VERSION, "result": result})
    return b"".join([_encoded(f"{first}\n"), *(frame.as_stored() for frame in frames)])


def as_plain_json(content: bytes) -> bytes:
    """A stored result with each frame as an array of objects, which a contract can describe."""

    def records(frame: FrameReader) -> Value:
        return [
            of_map(zip(frame.header, row, strict=True)) for rows in frame.batches() for row in rows
        ]

    return _encoded(dump(replaced(read_result(Output(content)), is_reader, records)) + "\n")


def is_reader(value: Value) -> bool:
    return isinstance(value, FrameReader)


def replaced(
    data: Value, is_wanted: Callable[[Value], bool], other: Callable[[Any], Value]
) -> Value:
    """A copy of the data, with something else for each wanted value."""
    if is_wanted(data):
        return other(data)
    if isinstance(data, dict):
        return {key: replaced(item, is_wanted, other) for key, item in data.items()}
    if isinstance(data, list):
        return [replaced(item, is_wanted, other) for item in data]
    if isinstance(data, Repeated):
        return Repeated(replaced(data.values, is_wanted, other))
    return data


def _first_line(line: bytes) -> Value:
    try:
        first = parse_json(line.decode())
    except Unreadable:
        raise ValueError("its first line is not JSON") from None
    if first["version"] != b"%d" % FRAMES_VERSION:
        raise ValueError(
            f"its version is {canonical(first['version'])} and this harness reads version "
            f"{FRAMES_VERSION}, so it may need an upgrade"
        )
    return first["result"]


def _frames(lines: list[bytes]) -> Iterator[FrameReader]:
    at = 1
    while at < len(lines):
        found = msgspec.convert(json.loads(lines[at]), _Heading)
        rows = lines[at + 1 : at + 1 + found.rows]
        if len(rows) != found.rows:
            raise ValueError(f"the frame at line {at + 1} is cut short")
        yield FrameReader(found.columns, rows, found.by_position)
        at += 1 + found.rows


def _is_placeholder(value: Value) -> bool:
    return isinstance(value, dict) and len(value) == 1 and isinstance(value.get(FRAME), bytes)


def _kind(stored: Any) -> ColumnKind:
    if isinstance(stored, str):
        return msgspec.convert({"name": stored}, ColumnKind)
    ((name, parts),) = dict(stored).items()
    return ColumnKind(_kind(name).name, tuple((part, _kind(parts[part])) for part in parts))


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")
