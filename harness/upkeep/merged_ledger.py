"""One exception from what two branches made of it."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from harness.config import parse_toml
from harness.upkeep.three_way import Conflict, ThreeWay


def _joined(ours: Any, theirs: Any) -> list[object]:
    lists = (each if isinstance(each, list) else [each] for each in (ours, theirs))
    return sorted({item for each in lists for item in each}, key=str)


def _both_reasons(ours: str, theirs: str) -> str:
    return "; ".join(dict.fromkeys(f"{ours}; {theirs}".split("; ")))


_SETTLED_BY: dict[str, Callable[[Any, Any], object]] = {
    "version": max,
    "date": min,
    "expires": min,
    "phase": _joined,
    "suites": _joined,
    "reason": _both_reasons,
}
"""For the keys that both branches may change without one of them being overruled."""


def merged_lines(conflict: Conflict) -> bytes:
    """A pin or digest stays unless a branch took it out. One that both added is there once."""
    base, ours, theirs = conflict.parsed(lambda text: Counter(filter(str.strip, text.split("\n"))))
    counts = ThreeWay(base, ours, theirs).choices()
    lines = (line for line, each in counts.items() for _ in range(min(n or 0 for n in each)))
    return b"".join(sorted(f"{line}\n".encode() for line in lines))


def merged_entry(conflict: Conflict) -> bytes:
    """Our text, with its comments, and with what the other branch changed."""
    import tomlkit

    base, ours, theirs = conflict.parsed(partial(parse_toml, label=conflict.name))
    document = tomlkit.parse(conflict.texts.ours)
    for key, choices in ThreeWay(base, ours, theirs).choices().items():
        if len(choices) > 1 and (key not in _SETTLED_BY or None in choices):
            raise conflict.refusal(f"the branches disagree on `{key}`.")
        value = _SETTLED_BY[key](*choices) if len(choices) > 1 else choices[0]
        if value is None:
            document.pop(key, None)
        elif value != ours.get(key):
            document[key] = value
    return tomlkit.dumps(document).encode()
