"""Python values as JSON text. Workers load this file too: Python 3.8+, standard library only."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Mapping
from typing import Any

_DECIMAL = os.urandom(16).hex()
"""Marks a decimal's digits while they are in a string, as `json` can write no other number."""
_MARKED = re.compile(f'"{_DECIMAL}([^"]*)"')


def to_json(value: Any, *, stored: bool) -> str:
    """Raises `TypeError` for what JSON has no form for.

    A side's result is `stored`: it is laid out, and a Pydantic model chooses its own JSON.
    """
    text = json.dumps(plain(value, stored), ensure_ascii=False, indent=2 if stored else None)
    return _MARKED.sub(r"\1", text) if _DECIMAL in text else text


def plain(value: Any, stored: bool) -> Any:
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, (list, tuple)):
        return [plain(item, stored) for item in value]
    if isinstance(value, (dict, Mapping)):
        return {_key(key, stored): plain(item, stored) for key, item in value.items()}
    if isinstance(value, (set, frozenset)):
        items = [plain(item, stored) for item in value]
        return sorted(
            items, key=lambda item: json.dumps(item, sort_keys=True).replace(_DECIMAL, "")
        )
    return plain(_unwrapped(value, stored), stored)


def _key(key: Any, stored: bool) -> Any:
    if not stored:
        return _OwnKey(key)
    if _is_decimal(key):
        raise TypeError("it has a Decimal as a key")
    return plain(key, stored)


class _OwnKey(str):
    """Any key as its text. Two keys with one text stay two."""

    __hash__, __eq__ = object.__hash__, object.__eq__


def _is_decimal(value: Any) -> bool:
    return "decimal" in sys.modules and isinstance(value, sys.modules["decimal"].Decimal)


def _unwrapped(value: Any, stored: bool) -> Any:
    kind = type(value)
    if _is_decimal(value):
        return float("nan") if value.is_nan() else f"{_DECIMAL}{value}"
    if hasattr(kind, "__dataclass_fields__"):
        fields = sys.modules["dataclasses"].fields(value)
        return {field.name: getattr(value, field.name) for field in fields}
    if hasattr(kind, "model_dump"):
        return _dumped(
            value, **({"mode": "json"} if stored and hasattr(kind, "model_fields") else {})
        )
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, (numpy.ndarray, numpy.generic)):
        return _from_numpy(value)
    raise TypeError(f"it holds a {kind.__module__}.{kind.__qualname__}")


def _dumped(model: Any, **options: Any) -> Any:
    """Unless it is asked, Pydantic leaves out the fields that a subclass adds."""
    known = getattr(model.model_dump, "__kwdefaults__", None) or ()
    asking = [name for name in ("polymorphic_serialization", "serialize_as_any") if name in known]
    return model.model_dump(**options, **dict.fromkeys(asking[:1], True))


def _from_numpy(value: Any) -> Any:
    """`tolist` alone would drop the names of fields and the unit of a time."""
    if value.dtype.kind in "mM":
        raise TypeError(f"it holds a numpy.{value.dtype}")
    names = value.dtype.names
    return {name: value[name] for name in names} if names else value.tolist()
