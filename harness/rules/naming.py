"""Telling names from data, so that a map of ids makes one cause and not hundreds.

A pattern must be the same from case to case, so this goes by how a key is spelt wherever it can.
"""

import re
from collections.abc import Collection

_DATA = re.compile(
    r"""^[-+]?\d | ^[\W_]*$ | ^[^\x00-\x7f]$       # a number, signs alone, one special letter
      | (?<!sha)(?<!\d)\d{3} | 0\d | [-_ #:]\d{1,2}(?<![-_]9[059])$   # doc123, d07, row-4
      | ^[0-9a-f]{12,}$ | [/\\→|] | -> | \w@\w+\. | \w\.(?:txt|json|xml|csv|png|jpe?g|tiff?|pdf)$
    """,
    re.VERBOSE,
)
_HOLDS_DATA = re.compile(r"(?:[._](?:by|per)_\w+|[a-z](?:By|Per)[A-Z]\w*)$")
_HOLDS_SYMBOLS = re.compile(r"confusion|matrix|histogram|freq|alphabet", re.IGNORECASE)
_MANY_KEYS = 1000


def is_data(name: str) -> bool:
    """Whether a key is spelt like an id or a value, and not like the name of a field."""
    return _DATA.search(name) is not None


def is_data_key(key: str, parent_pattern: str) -> bool:
    if is_data(key) or _HOLDS_DATA.search(parent_pattern):
        return True
    return len(key) <= 2 and _HOLDS_SYMBOLS.search(parent_pattern) is not None


def is_map(keys: Collection[str]) -> bool:
    """Whether all of an object's keys are data, though some of them may look like names."""
    if len(keys) < 3:
        return False
    if len(keys) >= _MANY_KEYS:
        return True
    first = next(iter(keys))
    if len(first) == 1:
        return len(keys) >= 8 and all(len(key) == 1 for key in keys)
    if not first[-1:].isdigit():
        return False
    stem = first.rstrip("0123456789")
    return all(key.rstrip("0123456789") == stem for key in keys)
