"""Paths among several tables: `$[id=1].v` in the table `orders` is `$.orders[id=1].v`."""

import json
import re

from harness.diff import WHOLE
from harness.rules import key_step

_TABLE = re.compile(r'\$(?:\.([\w@-]+)|\[("(?:[^"\\]|\\.)*")])')


def in_table(table: str, path: str = "$") -> str:
    """A table's own path or pattern, as the output's. `(header)` becomes `$.orders.(header)`."""
    root = "$" + key_step(table)
    if path == WHOLE:
        return root
    return root + path[1:] if path.startswith("$") else f"{root}.{path}"


def split_table(path: str) -> tuple[str, str] | None:
    """The reverse of `in_table`, or `None` for a path that is in no table."""
    if not (found := _TABLE.match(path)):
        return None
    rest = path[found.end() :]
    return found[1] or json.loads(found[2]), rest[1:] if rest.startswith(".(") else f"${rest}"
