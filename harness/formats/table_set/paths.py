"""Paths among several tables: `$[id=1].v` in the table `orders` is `$.orders[id=1].v`."""

import json
import re

from harness.formats.inner_paths import path_below
from harness.rules import key_step

_TABLE = re.compile(r'\$(?:\.([\w@-]+)|\[("(?:[^"\\]|\\.)*")])')


def in_table(table: str, path: str = "$") -> str:
    """The output's path for one in the table of this name."""
    return path_below("$" + key_step(table), path)


def split_table(path: str) -> tuple[str, str] | None:
    """The reverse of `in_table`, or `None` for a path that is in no table."""
    if not (found := _TABLE.match(path)):
        return None
    rest = path[found.end() :]
    return found[1] or json.loads(found[2]), rest[1:] if rest.startswith(".(") else f"${rest}"
