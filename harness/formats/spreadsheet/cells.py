"""A sheet's cells as values. What JSON has no type for is an object that names its type."""

import math
import re
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from harness.values import Value

FORMULA, RESULT = "formula", "result"
QUOTED_IN_FORMULA = r""""[^"]*"|'[^']*'|\[[^]]*]"""
"""A text, a sheet's name or a table's column, in which nothing refers to a cell."""
Shown = Literal["number", "date", "duration"]
"""What a number format makes of a number."""

_BUILT_IN_DATES = {*range(14, 23), *range(27, 37), 45, 47, *range(50, 59), *range(71, 82)}
_BUILT_IN_DURATION = 46
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
_ELAPSED = re.compile(r"\[(h+|m+|s+)]", re.IGNORECASE)
_DAY_MICROSECONDS = 86_400_000_000
_STORED_DIGITS = (15, 16, 17)
_LAST_DAY = 2_957_003
_MISSING_LEAP_DAY = 60


def number(text: str) -> bytes:
    """A sheet has one kind of number, so 1.0 is 1. An integer keeps every digit that it has."""
    if text.lstrip("+-").isdigit():
        return b"%d" % int(text)
    value = float(text)
    if not math.isfinite(value):
        return str(Decimal(value)).encode()
    return b"%d" % int(Decimal(repr(value))) if value.is_integer() else repr(value).encode()


def error(code: str) -> Value:
    return {"error": code}


def formula(text: str, result: Value) -> Value:
    """`result` is `None` where the file stores none."""
    return {FORMULA: text, RESULT: result}


def is_formula(cell: Value) -> bool:
    return isinstance(cell, dict) and FORMULA in cell


def as_shown(cell: Value) -> Value:
    """What a person sees in a cell: a formula's result, and the text of a date or an error."""
    if not isinstance(cell, dict):
        return cell
    return as_shown(cell.get(RESULT)) if FORMULA in cell else next(iter(cell.values()))


def moment(when: datetime) -> Value:
    """A day is the same as its midnight: only a style tells them apart."""
    return {"date": when.isoformat(" ").removesuffix(" 00:00:00")}


def time_of_day(elapsed: timedelta) -> Value:
    return {"time": (datetime.min + elapsed).time().isoformat()}


def duration(elapsed: timedelta) -> Value:
    return {"duration": f"-({-elapsed})" if elapsed.days < 0 else str(elapsed)}


def shown_as(format_id: int, code: str | None) -> Shown:
    """`code` is that of a format that the workbook defines itself."""
    if code is None:
        if format_id == _BUILT_IN_DURATION:
            return "duration"
        return "date" if format_id in _BUILT_IN_DATES else "number"
    bare = _LITERAL.sub("", code).partition(";")[0]
    if _ELAPSED.search(bare):
        return "duration"
    return "date" if re.search("[dmyhs]", re.sub(r"\[.*?]", "", bare).lower()) else "number"


def from_days(text: str, shown: Shown, from_1904: bool) -> Value:
    """What Excel stores as a count of days. One that is on no calendar stays that count."""
    days = float(text)
    if not abs(days) < _LAST_DAY:
        return {shown: text}
    elapsed = timedelta(microseconds=_microseconds(days))
    if shown == "duration":
        return duration(elapsed)
    if elapsed.days == 0:
        return time_of_day(elapsed)
    if from_1904:
        return moment(datetime(1904, 1, 1) + elapsed) if days > 0 else {shown: text}
    if elapsed.days < 0 or elapsed.days == _MISSING_LEAP_DAY:
        return {shown: text}
    # Excel counts a 29 February 1900.
    return moment(datetime(1899, 12, 31 if elapsed.days < _MISSING_LEAP_DAY else 30) + elapsed)


def _microseconds(days: float) -> int:
    """A whole millisecond is known by any number of digits with which programs store it."""
    exact = Decimal(days) * _DAY_MICROSECONDS
    whole = int(round(exact, -3))
    stored = (float(f"{whole / _DAY_MICROSECONDS:.{digits}g}") for digits in _STORED_DIGITS)
    return whole if days in stored else round(exact)


def column_letters(column: int) -> str:
    """`A` for 0, and `AA` for 26."""
    before, last = divmod(column, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


@lru_cache(maxsize=20_000)
def column_number(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError(f"`{letters}` is not a column")
    return sum((ord(letter) - ord("A") + 1) * 26**n for n, letter in enumerate(letters[::-1])) - 1
