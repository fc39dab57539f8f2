"""The markers that git leaves in a file that it could not merge."""

import re
from typing import NamedTuple

_START = re.compile(r"^<{7,}(?: |\r?$)", re.MULTILINE)
_CONFLICT = re.compile(
    r"^<{7,}(?: .*|\r)?\n(?P<ours>(?s:.*?))"
    r"(?:^\|{7,}(?: .*|\r)?\n(?P<base>(?s:.*?)))?"
    r"^={7,}\r?\n(?P<theirs>(?s:.*?))^>{7,}.*\n?",
    re.MULTILINE,
)
_MENDABLE = re.compile(r"frozen/(lock\.json$|snapshots/|noise/|exceptions/)")


class MergeTexts(NamedTuple):
    """A file as two branches have it, and as it was where they parted, if that is known."""

    base: str | None
    """Empty if both branches added the file."""
    ours: str
    theirs: str


def conflict_line(text: str) -> int | None:
    """The number of the line where the first conflict starts."""
    found = _START.search(text) if "<<<<<<<" in text else None
    return text.count("\n", 0, found.start()) + 1 if found else None


def holds_conflict(start: bytes) -> bool:
    """`start` is a file's content, or its first bytes."""
    return conflict_line(start.decode(errors="replace")) is not None


def unmerged(label: str, line: int) -> str:
    """The message for a file that has markers, with the next step."""
    step = (
        "Resolve the conflicts outside frozen/, then mend this one: harness lock"
        if _MENDABLE.match(label)
        else "Keep what both branches meant, and delete the markers."
    )
    return f"{label}:{line}: a merge left conflict markers here. {step}"


def split_conflicts(text: str) -> MergeTexts:
    """The base is in the markers only under git's `merge.conflictStyle = diff3` or `zdiff3`."""
    has_base = all(found["base"] is not None for found in _CONFLICT.finditer(text))
    base = _CONFLICT.sub(r"\g<base>", text) if has_base else None
    return MergeTexts(base, _CONFLICT.sub(r"\g<ours>", text), _CONFLICT.sub(r"\g<theirs>", text))
