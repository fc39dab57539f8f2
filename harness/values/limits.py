"""How much a comparison takes on before it refuses."""

import sys

MAX_FILE_BYTES = 1 << 30
MAX_DEPTH = 500
MAX_CANDIDATE_PAIRS = 10_000_000
_FRAMES_PER_LEVEL = 20

AS_BYTES = 'set `format = "bytes"` for this output.'
AS_TEXT = 'set `format = "text"` for this output.'
"""The last words of a message about an output that its format cannot read."""


class Unreadable(Exception):
    """What is wrong and the way round it. The caller adds the side and the output."""


def require_size(size: int, format_limit: int = MAX_FILE_BYTES) -> None:
    """Refuses a number of bytes past its format's limit, which only tables set above 1 GiB."""
    if size > max(MAX_FILE_BYTES, format_limit):
        raise Unreadable(
            f"it has {size:,} bytes, past the limit of 1 GiB a file. "
            "Write it as several files, or write its digest instead."
        )
    if size > format_limit:
        raise too_large(f"{size:,} bytes", f"{format_limit / 2**20:g} MiB")


def too_large(amount: str, limit: str) -> Unreadable:
    """For an output that is past a limit of its own format."""
    return Unreadable(
        f"it has {amount}, past the limit of {limit} for its format. "
        f"Write it as several files, or {AS_BYTES}"
    )


def too_deep() -> Unreadable:
    return Unreadable(f"it nests past the limit of {MAX_DEPTH} levels. Flatten it, or {AS_TEXT}")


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
