"""Words for a difference in a cell that is held as an object, such as `{"date": "2024-03-01"}`."""

from msgspec.structs import replace

from harness.model import Difference, Kind

_TYPES = ("formula", "date", "time", "duration", "error", "binary")


def reworded(found: Difference) -> Difference:
    """`formula became number` for `object became number`, and `date changed` for `text changed`."""
    if found.kind is Kind.TYPE and " became " in found.message:
        before, after = found.message.split(" became ", 1)
        message = f"{_type_of(before, found.legacy)} became {_type_of(after, found.rewrite)}"
        return replace(found, message=message)
    holder, _, last = found.pattern.rpartition(".")
    if found.kind is Kind.CHANGED and last in _TYPES and not holder.endswith("[*]"):
        return replace(found, message=f"{last} changed")
    return found


def _type_of(said: str, cell: object) -> str:
    if said != "object" or not isinstance(cell, dict):
        return said
    return next((name for name in _TYPES if name in cell), said)
