"""Typed cells as the walker holds them. Each value has one spelling, which loses nothing.

Null, booleans and text are Python's own, and numbers are bytes, as in all JSON values here.
Dates, times and binary values are text: their column's kind keeps them apart from other text.
"""

import datetime as dt
from collections.abc import Iterable
from decimal import Decimal

from harness.formats.table import kinds
from harness.formats.table.kinds import ColumnKind
from harness.values import Value, canonical, object_of, spelling

SECOND, DAY = spelling.SECOND, spelling.DAY
"""In nanoseconds, which is how times and durations are given here."""
_MICROSECOND = dt.timedelta(microseconds=1)

# A worker spells a returned frame's cells with these very functions.
of_date, of_time, of_duration = spelling.of_date, spelling.of_time, spelling.of_duration
of_timestamp, of_instant, of_binary = spelling.of_timestamp, spelling.of_instant, spelling.of_binary


def of_integer(number: int) -> bytes:
    return b"%d" % number


def of_float(number: float) -> bytes:
    return spelling.of_float(number).encode()


def of_decimal(number: Decimal) -> bytes:
    return spelling.of_decimal(number).encode()


def _of_midnight(nanoseconds: int) -> str:
    """A date that is stored with a time of day keeps it."""
    return of_timestamp(nanoseconds) if nanoseconds % DAY else of_date(nanoseconds // DAY)


OF_NANOSECONDS = {
    kinds.DATE: _of_midnight,
    kinds.TIME: of_time,
    kinds.TIMESTAMP: of_timestamp,
    kinds.ZONED: of_instant,
    kinds.DURATION: of_duration,
}


def of_map(entries: Iterable[tuple[Value, Value]]) -> dict[str, Value]:
    """An object, so the order of the entries does not count. A key that repeats is kept."""
    return object_of([(k if isinstance(k, str) else canonical(k), value) for k, value in entries])


def typed(value: object) -> tuple[ColumnKind, Value]:
    """The kind of one of Python's own scalars, and its cell in a column of that kind."""
    match value:
        case None:
            return kinds.NULL, None
        case str():
            return kinds.TEXT, value
        case bool():
            return kinds.BOOLEAN, value
        case int():
            return kinds.INTEGER, of_integer(value)
        case float():
            return kinds.FLOAT, of_float(value)
        case Decimal():
            return kinds.DECIMAL, of_decimal(value)
        case bytes() | bytearray() | memoryview():
            return kinds.BINARY, of_binary(bytes(value))
    return _temporal(value)


def _temporal(value: object) -> tuple[ColumnKind, str]:
    match value:
        case dt.datetime():
            local = _nanoseconds(value.replace(tzinfo=None) - dt.datetime(1970, 1, 1))
            if (offset := value.utcoffset()) is None:
                return kinds.TIMESTAMP, of_timestamp(local)
            return kinds.ZONED, of_instant(local - _nanoseconds(offset))
        case dt.date():
            return kinds.DATE, value.isoformat()
        case dt.time(tzinfo=None):
            return kinds.TIME, of_time(_nanoseconds(_since_midnight(value)))
        case dt.timedelta():
            return kinds.DURATION, of_duration(_nanoseconds(value))
    raise TypeError(f"a table has no kind of column for {type(value).__name__}")


def _since_midnight(time: dt.time) -> dt.timedelta:
    return dt.datetime.combine(dt.date.min, time) - dt.datetime.min


def _nanoseconds(span: dt.timedelta) -> int:
    return span // _MICROSECOND * 1000


def mixed(value: object) -> Value:
    """A scalar's cell in a mixed column, where a date is `{"date": …}` so as not to be text."""
    return with_kind(*typed(value))


def with_kind(kind: ColumnKind, cell: Value) -> Value:
    return {kind.name: cell} if isinstance(cell, str) and kind != kinds.TEXT else cell
