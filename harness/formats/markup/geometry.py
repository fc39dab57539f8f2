"""SVG geometry as numbers, units and commands, whatever their spelling."""

import re

from harness.diff import Pieces

GEOMETRY = frozenset(
    """
    x y x1 y1 x2 y2 cx cy dx dy r rx ry width height d points transform viewBox
    """.split()  # noqa: SIM905
)
_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,15})?"
_PLAIN = re.compile(rf"[ \t\r\n\f,]*+(?:({_NUMBER})([A-Za-z%]*)|([A-Za-z]+|.))", re.DOTALL)
_PATH = re.compile(rf"[ \t\r\n\f,]*+(?:({_NUMBER})|(.))", re.DOTALL)
_FLAG = re.compile(r"[ \t\r\n\f,]*+(?:(?!)()|([01]))")
_SLOT = "#"
"""Stands in the words for a number, before its unit."""


def geometry(name: str, value: str) -> Pieces:
    value = value.strip(" \t\r\n\f")
    if name == "d":
        return _path(value)
    words, numbers = [], []
    for number, unit, word in _PLAIN.findall(value):
        words.append(f"{_SLOT} {unit}" if number else word)
        numbers += [number.encode()] if number else []
    return tuple(words), numbers


def _path(value: str) -> Pieces:
    words, numbers = [], []
    position, in_arc, argument = 0, False, 0
    # An arc's two flags are single digits that need no separator, and are not lengths.
    while found := (
        (in_arc and argument % 7 in (3, 4) and _FLAG.match(value, position))
        or _PATH.match(value, position)
    ):
        position, argument = found.end(), argument + 1
        words.append(found[2] or f"{_SLOT} ")
        if found[1]:
            numbers.append(found[1].encode())
        elif not found[2].isdigit():
            in_arc, argument = found[2] in "aA", 0
    return tuple(words), numbers
