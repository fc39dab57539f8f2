"""A Python value as JSON text, with notes on what JSON loses of it."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .. import frames
from .outlines import TYPE, Noted, Outline, field_names_of, types_of
from .scalars import DIGITS
from .walk import NOT_STORED, Glance, Unstorable, Walk, as_text

_FRAMES = 4000
"""Enough for the 500 levels that a comparison takes."""


class Converted:
    """A result as JSON `text`, with what that loses."""

    def __init__(self, data: Any, walk: Walk) -> None:
        self.text = as_text(data, walk.stored and not walk.frames)
        self.frames = walk.frames
        """Each stands in `text` as its number."""
        self.name: str | None = None
        """What the output must be called, if it is or holds a frame."""
        if walk.frames:
            is_alone = isinstance(data, Noted) and data.notes.get(TYPE) == "table"
            self.name = frames.ONE_FRAME if is_alone else frames.WITH_FRAMES
        self.types: Outline = types_of(data) if walk.has_notes else {}
        self.field_names: Outline = field_names_of(data) if walk.has_named_tuples else {}
        self.string: str | None = None
        """For a date, a path or another single value that is written as a string: that text."""
        if isinstance(data, Noted) and self.text.startswith('"') and data.notes[TYPE] != "object":
            self.string = data.data
        self.was_lazy = walk.was_lazy
        """It held an iterator, so some of the user's work was done only now."""

    def with_frames(self) -> bytes:
        """The content of such an output."""
        return frames.stored_text(self.text, self.frames).encode("utf-8", "backslashreplace")


def convert(value: Any, *, stored: bool) -> Converted:
    """Raises `Unstorable`, `IteratorRaised` or `RecursionError`.

    A side's result is `stored`: it is laid out, and a Pydantic model chooses its own JSON.
    """
    with _room_to_nest():
        walk = Walk(stored)
        return Converted(walk.data(value), walk)


def to_json(value: Any, *, stored: bool) -> str:
    """As `convert`, for the text alone."""
    walk = Walk(stored)
    text = as_text(walk.data(value), stored)
    if walk.frames:
        raise Unstorable(value, "is or holds a frame")
    return text


def state_of(value: Any) -> str:
    """As JSON, what can be seen of a value without disturbing it. This never fails."""
    try:
        with _room_to_nest():
            return as_text(Glance().data(value), stored=False)
    except (RecursionError, ValueError):
        return json.dumps(NOT_STORED)


def read_state(state: str) -> Any:
    """Data in which a number stays its digits, so 1, 1.0 and true differ and NaN equals itself."""
    digits = DIGITS.__add__
    return json.loads(state, parse_int=digits, parse_float=digits, parse_constant=digits)


def write_notes(notes: Any) -> str:
    """An outline, or what `read_state` gave, as JSON."""
    with _room_to_nest():
        return as_text(notes, stored=True)


@contextmanager
def _room_to_nest() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
