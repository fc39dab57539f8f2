"""How much is kept of what a side prints: its start and its end."""

KEPT_TAIL = 8 * 2**10
KEPT_END = 4 * KEPT_TAIL
"""Of each end of what a side prints. A report shows less, so that a secret at the report's cut is
still whole when it is hidden."""
GAP = b"\n[...]\n"


def printed_ends(printed: bytes, each: int = KEPT_END) -> str:
    """What a process printed as text, without the middle if it is long."""
    if len(printed) > 2 * each:
        printed = printed[:each] + GAP + printed[-each:]
    return printed.decode(errors="replace")
