"""The one spelling of each value that a typed table can hold. Times come as nanoseconds."""

from __future__ import annotations

import datetime as dt
from functools import lru_cache
from typing import Any

SECOND = 10**9
DAY = 86_400 * SECOND
NANOSECONDS = {"s": SECOND, "ms": 10**6, "us": 10**3, "ns": 1}
"""In each unit that a column of times can have."""
_NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
_EPOCH = dt.date(1970, 1, 1).toordinal()
_DAYS_IN_400_YEARS = 146_097


def of_float(number: float) -> str:
    if 1e16 <= abs(number) < 1e20:
        # Its shortest spelling would be another whole number, which a 64-bit integer could equal.
        return f"{number:.1f}"
    text = repr(number)
    return _NOT_FINITE.get(text, text)


def of_decimal(number: Any) -> str:
    """The scale does not count, so zeros at the end are left out."""
    if not number.is_finite():
        return of_float(float(number))
    text = f"{number:f}" if number else "0"
    return text.rstrip("0").rstrip(".") if "." in text else text


@lru_cache(maxsize=1 << 16)
def of_date(days: int) -> str:
    """From the days since 1970, in any year: the calendar repeats itself every 400."""
    cycles, day = divmod(days + _EPOCH - 1, _DAYS_IN_400_YEARS)
    date = dt.date.fromordinal(day + 1)
    return f"{date.year + 400 * cycles:04d}-{date.month:02d}-{date.day:02d}"


def of_time(nanoseconds: int) -> str:
    seconds, rest = divmod(nanoseconds, SECOND)
    return _clock(seconds) + _fraction(rest)


def of_timestamp(nanoseconds: int) -> str:
    seconds, rest = divmod(nanoseconds, SECOND)
    whole = f"{of_date(seconds // 86_400)}T{_clock(seconds % 86_400)}"
    return whole + _fraction(rest) if rest else whole


def of_instant(nanoseconds: int) -> str:
    """A timestamp with a zone, which is shown in UTC."""
    return of_timestamp(nanoseconds) + "Z"


def of_duration(nanoseconds: int) -> str:
    seconds, rest = divmod(abs(nanoseconds), SECOND)
    return f"{'-' if nanoseconds < 0 else ''}PT{seconds}{_fraction(rest)}S"


def of_binary(content: bytes) -> str:
    return "0x" + content.hex()


@lru_cache(maxsize=86_400)
def _clock(seconds: int) -> str:
    return f"{seconds // 3600:02d}:{seconds // 60 % 60:02d}:{seconds % 60:02d}"


def _fraction(nanoseconds: int) -> str:
    return f".{nanoseconds:09d}".rstrip("0") if nanoseconds else ""
