"""The shapes in which a partition or a ranking can be written."""

from harness.values import Value, canonical


def all_scalar(values: Value) -> bool:
    return all(value is None or isinstance(value, str | bytes | bool) for value in values)


def is_scored(value: Value) -> bool:
    """Whether it gives each name a number by which it can be ranked."""
    return isinstance(value, dict) and all(type(s) is bytes and s != b"NaN" for s in value.values())


def labelled_members(value: Value, field: str | None) -> list[tuple[Value, Value]] | None:
    """Each cluster's possible labels, and its members."""
    if not isinstance(value, dict | list):
        return None
    if isinstance(value, dict):
        entries = list(value.items())
    else:
        entries = [(b"%d" % index, item) for index, item in enumerate(value)]
    parts = [part for _, part in entries]
    if all_scalar(parts):
        clusters: dict[str, tuple[Value, Value]] = {}
        for item, label in entries:
            clusters.setdefault(canonical(label), ([label], []))[1].append(item)
        return list(clusters.values())
    if all(isinstance(part, list) for part in parts):
        return [([label] if isinstance(value, dict) else [], part) for label, part in entries]
    if all(isinstance(part, dict) and isinstance(part.get(field), list) for part in parts):
        return [
            ([*part.values(), label] if isinstance(value, dict) else part.values(), part[field])
            for label, part in entries
        ]
    return None
