"""Whether the ledger accepts more, or demands less, than before."""

from collections import Counter
from collections.abc import Iterator

from harness.gate.loosening.state import Level, Loosening, State
from harness.waivers import CoveredPlaces, Entry, Pin
from harness.wording import counted


def looser_ledger(old: State, new: State) -> Iterator[Loosening]:
    for issue in sorted(old.ledger.keys() | new.ledger.keys()):
        before, now = old.ledger.get(issue), new.ledger.get(issue)
        if before == now:
            continue
        if now is not None and (how := _widening(before, now)):
            words = f"exception #{issue} {how}"
            yield Loosening(("exception", str(issue)), words, Level.EXCEPTION, issue)
        if before is not None and before.status == "promoted":
            kept = now.pins if now and now.status == "promoted" else ()
            if lost := _beyond(before.pins, kept):
                words = (
                    f"the baseline lost {counted(len(lost), 'value')} that #{issue} had promoted"
                )
                yield Loosening(("promotion", str(issue)), words)
            if more := _beyond_new_cases(before, kept, old, new):
                yield _overreach(issue, more)


def _beyond_new_cases(promoted: Entry, pins: tuple[Pin, ...], old: State, new: State) -> list[Pin]:
    """What a promoted issue gained, other than new cases at the places that it covers."""
    covered = CoveredPlaces(promoted)
    return [
        pin
        for pin in _beyond(pins, promoted.pins)
        if pin.every_case or pin not in covered or not _is_new_case(pin, old, new)
    ]


def _is_new_case(pin: Pin, old: State, new: State) -> bool:
    """A case with another input is new too. That its old input is gone is a loosening apart."""
    before, now = (_input(state, pin) for state in (old, new))
    return before is None or now not in (None, before)


def _input(state: State, pin: Pin) -> str | None:
    evidence = state.evidence.get(pin.suite)
    return evidence.locked.cases.get(pin.case) if evidence and evidence.locked else None


def _overreach(issue: int, pins: list[Pin]) -> Loosening:
    first, subject = pins[0], ("exception", str(issue), "since its promotion")
    words = (
        f"exception #{issue} was already promoted, and gained {counted(len(pins), 'pin')} "
        "outside new cases at its own places"
    )
    detail = f"{first.suite}/{first.case}: {first.path} in {first.output}"
    return Loosening(subject, words, Level.EXCEPTION, detail=detail, spent_issue=issue)


def _widening(before: Entry | None, now: Entry) -> str:
    if now.status == "revoked":
        return ""
    if before is None or before.status == "revoked":
        reach = ", and holds in every case" if any(pin.every_case for pin in now.pins) else ""
        return ("is new" if before is None else "is in force again") + reach
    if (before.status, before.promotion) != (now.status, now.promotion):
        return "was promoted" if now.status == "promoted" else "is open again"
    if more := _beyond(now.pins, before.pins):
        reach = ", in every case" if any(pin.every_case for pin in more) else ""
        return f"accepts {counted(len(more), 'more difference')}{reach}"
    if now.status == "open" and now.expires > before.expires:
        return f"was renewed: {before.expires} -> {now.expires}"
    return ""


def _beyond(pins: tuple[Pin, ...], others: tuple[Pin, ...]) -> list[Pin]:
    return list((Counter(pins) - Counter(others)).elements())
