"""File names as text that a report can hold."""

import os


def as_label(name: str) -> str:
    """The name, with escapes for any of its bytes that are not UTF-8."""
    return os.fsencode(name).decode(errors="backslashreplace")
