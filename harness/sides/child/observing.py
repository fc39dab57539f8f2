"""What `observe` sees of a call beside its result: warnings, an error's text and its arguments."""

from __future__ import annotations

import contextlib
import pickle
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from ...values import read_state, state_of, write_notes

_REMOVED = "(removed)"
_IMMUTABLE = (str, int, float, bool, type(None))
_shown: set[str] = set()


def show_warnings() -> None:
    """Before the user's code is imported, so that its own filters outrank these."""
    warnings.formatwarning = _without_place
    if not sys.warnoptions:
        warnings.simplefilter("default", DeprecationWarning)
        warnings.simplefilter("default", PendingDeprecationWarning)


def forget_warnings() -> None:
    """Python shows a warning once for each process, and every case must see its own."""
    _shown.clear()
    with warnings.catch_warnings():  # This makes Python forget what it has shown.
        pass


def _without_place(message: object, category: type, *_place: Any, **_more: Any) -> str:
    """Each text once for a call, however many lines raise it."""
    text = f"{category.__name__}: {message}\n"
    if text in _shown:
        return ""
    _shown.add(text)
    return text


def error_text(error: BaseException) -> bytes:
    """An exception's message, with the notes that were added to it."""
    lines = ["(its message cannot be read)"]
    with contextlib.suppress(Exception):
        lines = [str(error), *map(str, getattr(error, "__notes__", ()))]
    return "".join(f"{line}\n" for line in lines if line).encode("utf-8", "backslashreplace")


def as_json(seen: dict[str, Any]) -> bytes:
    """Nothing, where there is nothing to say."""
    text = f"{write_notes(seen)}\n" if seen else ""
    return text.encode("utf-8", "backslashreplace")


class Arguments:
    """A call's arguments as they were before it. `names` gives each one's place in `changes`.

    Where they `are_data` from the case, a pickle is a much quicker copy than their JSON is.
    """

    def __init__(
        self, names: Sequence[Sequence[str]], values: Sequence[Any], *, are_data: bool = False
    ) -> None:
        self._watched = [
            (name, value, (are_data and _pickled(value)) or state_of(value))
            for name, value in zip(names, values)
            if type(value) not in _IMMUTABLE
        ]

    def changes(self) -> dict[str, Any]:
        changes: dict[str, Any] = {}
        for name, value, before in self._watched:
            if isinstance(before, bytes):
                if _pickled(value) == before:
                    continue
                before = state_of(pickle.loads(before))
            after = state_of(value)
            if after != before and (old := read_state(before)) != (new := read_state(after)):
                holder = changes
                for step in name[:-1]:
                    holder = holder.setdefault(step, {})
                holder[name[-1]] = _change(old, new)
        return changes


def _pickled(value: Any) -> bytes | None:
    try:
        return pickle.dumps(value)
    except Exception:
        return None


def _change(old: Any, new: Any) -> Any:
    """Of an object, the members that differ. Of anything else, all that it is now."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    changed = {
        key: _change(old.get(key), value)
        for key, value in new.items()
        if key not in old or old[key] != value
    }
    return {**changed, **{key: _REMOVED for key in old if key not in new}}
