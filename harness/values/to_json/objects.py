"""The fields of dataclasses, models and plain objects."""

from __future__ import annotations

import struct
import sys
from collections.abc import Container
from types import MemberDescriptorType
from typing import Any

_POINTER_BYTES = struct.calcsize("P")


def declared_fields(value: Any) -> dict[str, Any]:
    """Of a dataclass."""
    fields = sys.modules["dataclasses"].fields(value)
    return {field.name: getattr(value, field.name) for field in fields}


def dumped(model: Any, *, stored: bool) -> Any:
    """Unless it is asked, Pydantic leaves out the fields that a subclass adds."""
    options = {"mode": "json"} if stored and hasattr(type(model), "model_fields") else {}
    known = getattr(model.model_dump, "__kwdefaults__", None) or ()
    asking = [name for name in ("polymorphic_serialization", "serialize_as_any") if name in known]
    return model.model_dump(**options, **dict.fromkeys(asking[:1], True))


def instance_fields(value: Any) -> dict[str, Any]:
    """All that an object holds, or nothing if some of it is out of sight in compiled code."""
    kind = type(value)
    slots = [
        (name, slot)
        for base in reversed(kind.__mro__)
        if "__slots__" in vars(base)
        for name, slot in vars(base).items()
        if isinstance(slot, MemberDescriptorType)
    ]
    if _has_hidden_state(kind, len(slots)):
        return {}
    fields = {name: slot.__get__(value) for name, slot in slots if _is_set(slot, value)}
    fields.update(_own_dict(value))
    fields.pop("__orig_class__", None)  # What `Box[int]()` notes of its class.
    return fields


def public_attributes(value: Any, besides: Container[str]) -> dict[str, Any]:
    held = _own_dict(value).items()
    return {name: item for name, item in held if name not in besides and name[:1] != "_"}


def _own_dict(value: Any) -> dict[str, Any]:
    return vars(value) if type(value).__dictoffset__ else {}


def _is_set(slot: MemberDescriptorType, value: Any) -> bool:
    try:
        slot.__get__(value)
    except AttributeError:
        return False
    return True


def _has_hidden_state(kind: type, slots: int) -> bool:
    """The test by which `copy` refuses an object: it is larger than its fields explain."""
    pointers = slots + (kind.__dictoffset__ > 0) + (kind.__weakrefoffset__ > 0)
    explained = object.__basicsize__ + pointers * _POINTER_BYTES
    return kind.__itemsize__ > 0 or kind.__basicsize__ > explained
