"""Masks for times, which keep the shape that was seen so that a rewrite cannot drop a part."""

import re
from collections.abc import Callable, Iterable, Sequence

DATE = r"\d{4}-\d\d-\d\d"
DATE_AND_TIME = DATE + r"[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?"
TIME = r"\b\d\d:\d\d:\d\d(?:[.,]\d+)?"
UNIX_TIME = r"\b1\d{9}(?:\d{3}){0,3}(?:\.\d+)?\b"

_PARTS = re.compile(DATE + r"([T ])\d\d:\d\d(:\d\d)?(?:[.,]\d+)?(.*)")


def narrowed(mask: str, seen: Sequence[str]) -> str:
    """A mask of this module, cut down to the shape of its matches. Any other stays as it is."""
    return _SHAPERS[mask](seen) if mask in _SHAPERS else mask


def _date_and_time(seen: Sequence[str]) -> str:
    parts = (found.groups("") for found in map(_PARTS.match, seen) if found)
    between, seconds, zone = (_one_of(map(_shape, part)) for part in zip(*parts, strict=True))
    return rf"{DATE}{between}\d\d:\d\d{seconds}{_fraction(seen)}{zone}"


def _time(seen: Sequence[str]) -> str:
    return rf"\b\d\d:\d\d:\d\d{_fraction(seen)}"


def _unix_time(seen: Sequence[str]) -> str:
    digits = _one_of(rf"\d{{{len(text.partition('.')[0]) - 1}}}" for text in seen)
    return rf"\b1{digits}{_fraction(seen)}\b"


def _fraction(seen: Sequence[str]) -> str:
    """Many libraries trim a fraction's zeros, or leave it out, more rarely than a few runs show."""
    signs = {re.escape(sign) for text in seen for sign in ".," if sign in text}
    return rf"(?:{_one_of(signs)}\d+)?" if signs else ""


def _shape(part: str) -> str:
    """An offset moves with the season and the machine, so only its form is kept."""
    return re.sub(r"[+-]", "[+-]", re.sub(r"\d", r"\\d", part))


def _one_of(shapes: Iterable[str]) -> str:
    distinct = set(shapes)
    if len(distinct) == 1:
        return distinct.pop()
    return f"(?:{'|'.join(sorted(distinct - {''}))}){'?' if '' in distinct else ''}"


_SHAPERS: dict[str, Callable[[Sequence[str]], str]] = {
    DATE_AND_TIME: _date_and_time,
    TIME: _time,
    UNIX_TIME: _unix_time,
}
