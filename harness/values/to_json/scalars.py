"""Dates, decimals and the other single values that JSON has no type for."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable
from typing import Any

DIGITS = os.urandom(16).hex()
"""Marks a number's digits while they are in a string, as `json` writes no number but a float."""
_MARKED = re.compile(f'"{DIGITS}([^"]*)"')
_PLACES = 18
_SECOND = 10**_PLACES
_ATTOSECONDS = {
    "W": 604_800 * _SECOND, "D": 86_400 * _SECOND, "h": 3600 * _SECOND, "m": 60 * _SECOND,
    "s": _SECOND, "ms": 10**15, "us": 10**12, "ns": 10**9, "ps": 10**6, "fs": 10**3, "as": 1,
}  # fmt: skip


def is_a(value: Any, module: str, name: str) -> bool:
    """Without importing the module, which is slow and could hide one of the user's."""
    kind = getattr(sys.modules.get(module), name, None)
    return isinstance(kind, type) and isinstance(value, kind)


def unmarked(text: str) -> str:
    """JSON text in which each string that is marked with `DIGITS` has become its number."""
    return _MARKED.sub(r"\1", text) if DIGITS in text else text


def scalar(value: Any) -> tuple[str, str | float] | None:
    """The kind of the value and what stands for it in JSON, if it is of a kind that is known."""
    for module, name, kind, write in _KNOWN:
        if is_a(value, module, name):
            written = write(value)
            is_day = name == "datetime64" and "T" not in str(written)
            return ("date" if is_day else kind), written
    return None


def _decimal(value: Any) -> str | float:
    return float("nan") if value.is_nan() else f"{DIGITS}{value}"


def _iso(value: Any) -> str:
    return str(value.isoformat())


def _numpy_datetime(value: Any) -> str:
    """With the digits that Python and pandas write, so that the unit makes no difference."""
    whole, _, fraction = str(value).partition(".")
    if ":" in whole or re.search(r"T\d\d$", whole):
        whole += ":00" * (2 - whole.count(":"))
    fraction = fraction.rstrip("0")
    width = max(6, len(fraction) + -len(fraction) % 3)
    return f"{whole}.{fraction.ljust(width, '0')}" if fraction else whole


def _timedelta(value: Any) -> str:
    parts = {"D": value.days, "s": value.seconds, "us": value.microseconds}
    parts["ns"] = getattr(value, "nanoseconds", 0)
    return _seconds(sum(int(count) * _ATTOSECONDS[unit] for unit, count in parts.items()))


def _numpy_timedelta(value: Any) -> str:
    """Months and years have no length in seconds, and stay NumPy's text."""
    unit, step = sys.modules["numpy"].datetime_data(value.dtype)
    if str(value) == "NaT" or unit not in _ATTOSECONDS:
        return str(value)
    return _seconds(int(value.astype("int64")) * step * _ATTOSECONDS[unit])


def _seconds(attoseconds: int) -> str:
    whole, part = divmod(abs(attoseconds), _SECOND)
    sign, fraction = "-" if attoseconds < 0 else "", str(part).zfill(_PLACES).rstrip("0")
    return f"{DIGITS}{sign}{whole}.{fraction or 0}"


_KNOWN: list[tuple[str, str, str, Callable[[Any], str | float]]] = [
    ("decimal", "Decimal", "decimal", _decimal),
    ("datetime", "datetime", "datetime", _iso),  # Before `date`, of which it is a subclass.
    ("datetime", "date", "date", _iso),
    ("datetime", "time", "time", _iso),
    ("datetime", "timedelta", "duration", _timedelta),
    ("numpy", "datetime64", "datetime", _numpy_datetime),
    ("numpy", "timedelta64", "duration", _numpy_timedelta),
    ("builtins", "bytes", "bytes", bytes.hex),
    ("builtins", "bytearray", "bytes", bytearray.hex),
    ("builtins", "memoryview", "bytes", memoryview.hex),
    ("builtins", "complex", "complex", complex.__repr__),
    ("fractions", "Fraction", "fraction", str),
    ("uuid", "UUID", "uuid", str),
    ("pathlib", "PurePath", "path", str),
]
"""Each class by its module and name, with its kind in `(types)` and the way to write it."""
