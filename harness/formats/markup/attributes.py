"""The names of attributes, and the numbers in their values."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache

from harness.diff import Labelled, Pieces, numbers_hint, split_numbers
from harness.formats.markup.geometry import GEOMETRY, geometry
from harness.formats.markup.tree import Element, css_name, local_name

_CODE = re.compile(r"[-+]?0[0-9]")
"""A leading zero marks a code, such as a postcode."""


def attribute_step(name: str) -> str:
    """What an attribute adds to the path of its element."""
    return f"[{css_name(local_name(name))}]"


@lru_cache(maxsize=4096)
def is_listed(attribute: str, globs: tuple[str, ...]) -> bool:
    """Whether the `attributes` option names it, with or without its namespace."""
    names = (local_name(attribute), attribute.rpartition(":")[2])
    return any(fnmatchcase(name, glob) for name in (attribute, *names) for glob in globs)


def is_geometry(element: Element, name: str) -> bool:
    return element.svg and name in GEOMETRY


def numbers_in(element: Element, name: str, value: str) -> Pieces | None:
    """A value of an element's attribute as words and numbers, if a tolerance reaches it."""
    if isinstance(value, Labelled):
        return None
    if is_geometry(element, name):
        return geometry(name, value)
    return _as_one_number(name, value) if element.policy.numbers else None


def attribute_hint(element: Element, name: str, legacy: str, rewrite: str) -> str:
    """Offers `numbers = true` for two values of an attribute, if that would make them equal."""
    are_numbers = _as_one_number(name, legacy) and _as_one_number(name, rewrite)
    if not are_numbers or is_geometry(element, name):
        return ""
    return numbers_hint(legacy, rewrite, element.policy)


def _as_one_number(name: str, value: str) -> Pieces | None:
    if isinstance(value, Labelled) or is_listed(name.lower(), ("id",)) or _CODE.match(value):
        return None
    pieces = split_numbers(value)
    return pieces if pieces[0] == ("", "") else None
