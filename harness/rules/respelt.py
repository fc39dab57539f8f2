"""A value as the rules read it, which remembers how it was written."""

from typing import Self

from harness.values import Encoded, Repeated, Value


class Respelt(str):
    """The one text for all the spellings of a value. It equals a plain string of that text."""

    __slots__ = ("options", "written")
    written: Value
    options: tuple[str, ...]
    """Those that made it other than it was written."""

    @classmethod
    def of(cls, text: str, written: Value, *options: str) -> Self:
        value = cls(text)
        value.written, value.options = written, options
        return value


def is_in_group(value: Value) -> bool:
    """Whether it stands for a group of `same`."""
    return type(value) is Respelt and "same" in value.options


def shown(value: Value) -> Value:
    """A value as reports and pins hold it: as it was written, but with labels for its ids."""
    if type(value) is Respelt:
        return value.written
    if isinstance(value, dict):
        return {shown(key): shown(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(shown, value))
    if isinstance(value, Repeated):
        return Repeated(shown(value.values))
    return Encoded(shown(value.value)) if isinstance(value, Encoded) else value
