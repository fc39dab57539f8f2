"""Writing JSON back with its keys in their order and its numbers as they were spelt."""

from harness.values.json_values import Repeated, Value, canonical


def dump(value: Value) -> str:
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, list):
        return "[" + ", ".join([dump(item) for item in value]) + "]"
    if isinstance(value, dict):
        members = [
            f"{canonical(key)}: {dump(each)}"
            for key, item in value.items()
            for each in (item.values if isinstance(item, Repeated) else [item])
        ]
        return "{" + ", ".join(members) + "}"
    return canonical(value)
