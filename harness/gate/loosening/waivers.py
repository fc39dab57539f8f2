"""Whether the ledger accepts more, or demands less, than before."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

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
    if not (gained := _beyond(pins, promoted.pins)):
        return []
    covered, before, now = CoveredPlaces(promoted), _inputs(old), _inputs(new)
    old_inputs = {(suite, digest) for (suite, _), digest in before.items()}
    pinned = {_by_input(pin, before) for pin in promoted.pins}

    def is_of_new_case(pin: Pin) -> bool:
        """A case is known by its input. That an old input is gone is a loosening apart."""
        if (digest := now.get((pin.suite, pin.case))) is None:
            return (pin.suite, pin.case) not in before
        is_renamed = before.get((pin.suite, pin.case)) != digest
        return (pin.suite, digest) not in old_inputs or (
            is_renamed and _by_input(pin, now) in pinned
        )

    return [p for p in gained if p.every_case or p not in covered or not is_of_new_case(p)]


def _inputs(state: State) -> dict[tuple[str, str], str]:
    """The digest of each locked case, by its suite and id."""
    locks = {suite: each.locked for suite, each in state.evidence.items() if each.locked}
    return {(s, case): digest for s, lock in locks.items() for case, digest in lock.cases.items()}


def _by_input(pin: Pin, inputs: dict[tuple[str, str], str]) -> Pin:
    """The same for a pin that followed its case to another name."""
    return replace(pin, case=inputs.get((pin.suite, pin.case), ""), later=False)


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
