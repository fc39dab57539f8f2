"""Paths in a table that is only one part of its output."""

from harness.diff import WHOLE


def path_below(root: str, own: str) -> str:
    """A table's own path or pattern, as the output's. `(header)` becomes `$.orders.(header)`."""
    if own == WHOLE:
        return root
    return root + own[1:] if own.startswith("$") else f"{root}.{own}"
