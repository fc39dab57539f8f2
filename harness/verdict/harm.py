"""How much a difference is likely to hurt. It orders the reports, and decides no verdict."""

import os
import re
from enum import IntEnum

from harness.model import HEAD_SUFFIX, Difference, Kind
from harness.verdict.outcomes import OUTCOME

_NUMBER = re.compile(r"[-+\d.,\s]+(?:[eE][-+]?\d+)?")
_WORD = re.compile(r"\w+")
_SHORTEST_TEXT = 8
_LONG_TEXT = 80
_FEWEST_INNER_WORDS = 3


class Harm(IntEnum):
    """The worst comes first."""

    BROKEN = 0
    """A changed outcome, a failed check, or a difference at a hard place."""
    LOST = 1
    """Something was removed or became null, or a text was cut short."""
    REPLACED = 2
    """Only of a folded cause: much was removed, and about as much took its place."""
    CHANGED = 3
    REORDERED = 4
    ADDED = 5

    @property
    def label(self) -> str:
        return self.name.lower()


_BY_KIND = {Kind.REMOVED: Harm.LOST, Kind.ORDER: Harm.REORDERED, Kind.ADDED: Harm.ADDED}


def harm_of(found: Difference) -> Harm:
    """The harm of one difference from the baseline."""
    if found.hard or found.kind is Kind.CHECK or _is_outcome(found):
        return Harm.BROKEN
    if found.kind in _BY_KIND:
        return _BY_KIND[found.kind]
    return Harm.LOST if found.rewrite_json == "null" or is_cut_short(found) else Harm.CHANGED


def _is_outcome(found: Difference) -> bool:
    """A request's outcome is the status of its response."""
    is_status = found.output.endswith(HEAD_SUFFIX) and found.path == "$.status"
    return is_status or found.output == OUTCOME


def is_cut_short(found: Difference) -> bool:
    """Whether the rewrite has a text of the baseline's, less a piece of it."""
    legacy, rewrite = found.legacy_json or "", found.rewrite_json or ""
    if not (legacy.startswith('"') and rewrite.startswith('"') and len(rewrite) < len(legacy)):
        return False
    whole, rest = found.legacy.strip(), found.rewrite.strip()
    if not rest:
        return bool(whole)
    if len(whole) < _SHORTEST_TEXT or _NUMBER.fullmatch(whole):
        return False
    if len(whole) >= _LONG_TEXT and len(rest) * 2 <= len(whole):
        return True
    start = rest.rstrip(".… ")
    if whole.startswith(start):
        return bool(_WORD.search(whole, len(start)))
    return len(_WORD.findall(_inner_gap(whole, rest))) >= _FEWEST_INNER_WORDS


def _inner_gap(whole: str, rest: str) -> str:
    """The one piece whose removal from `whole` leaves `rest`, if there is one."""
    shared = len(os.path.commonprefix([whole, rest]))  # noqa: RUF071 - text, not paths
    return whole[shared : shared + len(whole) - len(rest)] if whole.endswith(rest[shared:]) else ""
