"""How much a comparison takes on before it refuses."""

import sys

MAX_FILE_BYTES = 1 << 30
MAX_DEPTH = 500
MAX_CANDIDATE_PAIRS = 10_000_000
_FRAMES_PER_LEVEL = 20


class Unreadable(Exception):
    """What is wrong and the way round it. The caller adds the side and the output."""


def require_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Unreadable(
            f"it has {size:,} bytes, past the limit of 1 GiB a file. "
            "Write it as several files, or write its digest instead."
        )


def too_deep() -> Unreadable:
    return Unreadable(
        f"it nests past the limit of {MAX_DEPTH} levels. "
        'Flatten it, or set `format = "text"` for this output.'
    )


def require_depth(depth: int) -> None:
    """Refuses what nests too deep, and makes room on the stack for what does not."""
    if depth > MAX_DEPTH:
        raise too_deep()
    if depth > 30:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + MAX_DEPTH * _FRAMES_PER_LEVEL))


def require_pairs(count: int) -> None:
    if count > MAX_CANDIDATE_PAIRS:
        raise Unreadable(
            f"a set has more than {MAX_CANDIDATE_PAIRS:,} candidate pairs, which is the limit. "
            "Give its records a `key`, or use a smaller tolerance."
        )
