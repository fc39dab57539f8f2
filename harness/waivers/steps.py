"""Reported paths as steps, in any format: `$.a[3]`, `line 7` or `ul > li:nth-of-type(2)[class]`."""

import re
from functools import lru_cache

from harness.model import Difference
from harness.rules import is_data

_STEP = re.compile(r'\[(?:"(?:[^"\\]|\\.)*"|[^\]"])*]|\.?(?:\\.|[^.\[\s\\])+')
_ITEM = re.compile(r'\[(?:[0-9]+|(?:"(?:[^"\\]|\\.)*"|[\w@-]+)=.*)]')
_AMONG_ITS_KIND = re.compile(r":nth-of-type\([0-9]+\)")


def split_last(path: str) -> tuple[str, str]:
    """All that comes before the last step, and that step."""
    start = max((step.start() for step in _STEP.finditer(path)), default=0)
    return path[:start], path[start:]


def holders_of(path: str) -> list[str]:
    """The paths of all that holds a place in data: `$` and `$.a` for `$.a[3]`."""
    return [path[: step.start()] for step in _STEP.finditer(path) if step.start()]


def position_of(found: Difference) -> str:
    """The last step of its path, where its pattern has a wildcard for that: `[3]` or `.doc17`."""
    last = split_last(found.path)[1]
    return "" if found.unordered or last == split_last(found.pattern)[1] else last


def holder_of(found: Difference) -> str:
    """The list, element or text that a difference is an item of; or else its own path."""
    if " of " in found.anchor:
        return found.anchor.partition(" of ")[2]
    return split_last(found.path)[0] if found.unordered or position_of(found) else found.path


def ways_to_tell(anchor: str) -> list[str]:
    """An anchor such as `child 3 of html > body`, then each vaguer way to say it, down to none."""
    index, _, parent = _AMONG_ITS_KIND.sub("", anchor).partition(" of ")
    if not parent:
        return [index, ""]
    return [f"{index} of {parent}", f"a child of {parent}", index, ""]


@lru_cache(maxsize=4096)
def general_form(path: str) -> tuple[str, ...]:
    """The same for two paths that differ only in indices, records' keys and keys that are data."""
    return tuple(map(_general_step, _STEP.findall(_AMONG_ITS_KIND.sub("", path))))


def _general_step(step: str) -> str:
    if step.isdigit():
        return "*"
    if _ITEM.fullmatch(step):
        return "[*]"
    if step.startswith((".", '["')):
        return ".*" if is_data(step.strip('.["]')) else step
    name, _, identifier = step.partition("#")
    return f"{name}#*" if identifier and (identifier[-1].isdigit() or is_data(identifier)) else step
