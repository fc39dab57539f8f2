"""Whether the ledger accepts more, or demands less, than before."""

from collections import Counter
from collections.abc import Iterator

from harness.gate.loosening.state import Level, Loosening
from harness.waivers import Entry, Ledger, Pin
from harness.wording import counted


def looser_ledger(old: Ledger, new: Ledger) -> Iterator[Loosening]:
    for issue in sorted(old.keys() | new.keys()):
        before, now = old.get(issue), new.get(issue)
        if before == now:
            continue
        if now is not None and (how := _widening(before, now)):
            words = f"exception #{issue} {how}"
            yield Loosening(("exception", str(issue)), words, Level.EXCEPTION, issue)
        if before is not None and before.status == "promoted":
            kept = now.pins if now and now.status == "promoted" else ()
            if lost := _beyond(before.pins, kept):
                words = f"the baseline lost {counted(lost, 'value')} that #{issue} had promoted"
                yield Loosening(("promotion", str(issue)), words)


def _widening(before: Entry | None, now: Entry) -> str:
    if now.status == "revoked":
        return ""
    if before is None or before.status == "revoked":
        return "is new" if before is None else "is in force again"
    if (before.status, before.promotion) != (now.status, now.promotion):
        return "was promoted" if now.status == "promoted" else "is open again"
    if more := _beyond(now.pins, before.pins):
        return f"accepts {counted(more, 'more difference')}"
    if now.status == "open" and now.expires > before.expires:
        return f"was renewed: {before.expires} -> {now.expires}"
    return ""


def _beyond(pins: tuple[Pin, ...], others: tuple[Pin, ...]) -> int:
    return (Counter(pins) - Counter(others)).total()
