"""Reading one side's cells as the kinds that the other side has, such as CSV against Parquet."""

import datetime as dt
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal

from harness.formats.table import cells, kinds
from harness.formats.table.kinds import ColumnKind
from harness.formats.table.reader import Row, TableReader
from harness.values import NOT_FINITE, Unreadable, Value, exact, is_integer, parse_json, read_number

_PADDED = re.compile(rb"[-+]?0[0-9]")
_CLOCK = r"([01][0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9])(?:\.([0-9]{1,9})0*)?)?"
_DATE = r"([0-9]{4}-[0-9]{2}-[0-9]{2})"
_TIMESTAMP = re.compile(rf"{_DATE}(?:[T ]{_CLOCK})?", re.ASCII)
_OFFSET = re.compile(r"(.*:.*?) ?(?:Z|UTC|([-+])([0-9]{2})(?::?([0-5][0-9]))?)")
_DURATION = re.compile(rf"(-?[0-9]{{1,9}}) days?,? \+?{_CLOCK}")
_HEX = re.compile(r"(?:0x|\\x)((?:[0-9a-fA-F]{2})*)")
_BOOLEANS = {"true": True, "false": False, "t": True, "f": False, "1": True, "0": False}
_LONGEST_EXPONENT = 400


class ReadAs(TableReader):
    """Another reader's rows, with some columns read as other kinds.

    A cell that cannot be read so stays what it was.
    """

    def __init__(self, reader: TableReader, wanted: dict[int, ColumnKind], decimal: str) -> None:
        self._reader, self._decimal = reader, decimal
        self.header, self.size, self.has_header = reader.header, reader.size, reader.has_header
        self.default_key, self.ordered = reader.default_key, reader.ordered
        self.kinds_count, self.partitions = reader.kinds_count, reader.partitions
        self._stated = reader.kinds or [kinds.TEXT] * len(self.header)
        self.kinds = [wanted.get(position, kind) for position, kind in enumerate(self._stated)]
        self._wanted = wanted if reader.kinds else dict(enumerate(self.kinds))

    def batches(self, chosen: Sequence[int] | None = None) -> Iterator[list[Row]]:
        return (list(map(self._row, rows)) for rows in self._reader.batches(chosen))

    def _row(self, row: Row) -> Row:
        read = list(row)
        for position, kind in self._wanted.items():
            if position < len(row):
                read[position] = self._cell(row[position], self._stated[position], kind)
        return read

    def _cell(self, cell: Value, stated: ColumnKind, kind: ColumnKind) -> Value:
        if self._reader.kinds is None:
            return self._text(cell, kind) if cell else None
        if kind == kinds.MIXED:
            return cells.with_kind(stated, cell)
        if isinstance(cell, dict) and cell.keys() == {kind.name}:
            return cell[kind.name]
        if isinstance(cell, bytes) and kind == kinds.BOOLEAN:
            return _BOOLEANS.get(cell.decode(), cell)
        return self._text(cell, kind) if isinstance(cell, str) else cell

    def _text(self, text: str, kind: ColumnKind) -> Value:
        if kind.is_number or kind == kinds.MIXED:
            return _number(text, kind, self._decimal) or text
        with suppress(ValueError, KeyError, Unreadable):
            return _READERS.get(kind.name, str)(text)
        return text


def _number(text: str, kind: ColumnKind, decimal: str) -> bytes | None:
    number = read_number(text, decimal)
    if number is None or _PADDED.match(number):
        return None
    if number in NOT_FINITE:
        return number
    value = exact(number)
    if abs(value.adjusted()) > _LONGEST_EXPONENT:
        return None
    if kind == kinds.FLOAT and _is_rounding(value, float(number)):
        return cells.of_float(float(number))
    if kind in (kinds.INTEGER, kinds.MIXED) and not is_integer(number):
        return number
    return cells.of_decimal(value)


def _is_rounding(written: Decimal, nearest: float) -> bool:
    """Whether the digits are a way to write this float, which those of 2⁵³ + 1 are not."""
    digits = len(written.as_tuple().digits)
    return written in (Decimal(repr(nearest)), Decimal(f"{nearest:.{digits - 1}e}"))


def _groups(pattern: re.Pattern[str], text: str) -> tuple[str, ...]:
    if not (found := pattern.fullmatch(text)):
        raise ValueError(text)
    return found.groups("0")


def _clock(hours: str, minutes: str, seconds: str, fraction: str) -> int:
    whole = int(hours) * 3600 + int(minutes) * 60 + int(seconds)
    return whole * cells.SECOND + int(fraction.ljust(9, "0"))


def _local(text: str) -> int:
    date, *clock = _groups(_TIMESTAMP, text)
    return (dt.date.fromisoformat(date) - dt.date(1970, 1, 1)).days * cells.DAY + _clock(*clock)


def _instant(text: str) -> int:
    local, sign, hours, minutes = _groups(_OFFSET, text)
    offset = _clock(hours, minutes, "0", "0")
    return _local(local) + (offset if sign == "-" else -offset)


def _duration(text: str) -> str:
    """As pandas writes one."""
    days, *clock = _groups(_DURATION, text)
    return cells.of_duration(int(days) * cells.DAY + _clock(*clock))


_READERS: dict[str, Callable[[str], Value]] = {
    "boolean": lambda text: _BOOLEANS[text.lower()],
    "time": lambda text: cells.of_time(_clock(*_groups(re.compile(_CLOCK), text))),
    "timestamp": lambda text: cells.of_timestamp(_local(text)),
    "timestamp with zone": lambda text: cells.of_instant(_instant(text)),
    "duration": _duration,
    "binary": lambda text: "0x" + _groups(_HEX, text)[0].lower(),
    **dict.fromkeys(("list", "struct", "map"), parse_json),
}
