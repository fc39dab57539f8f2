"""Cases that are added after an issue was promoted, and that show the same change."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from harness.config import Project, list_cases
from harness.errors import ConfigError
from harness.frozen import measure_case
from harness.model import Difference, Kind
from harness.waivers.choosing import OpenGroup
from harness.waivers.edit import LedgerEdit, with_pins
from harness.waivers.every_case import named_after_any_case
from harness.waivers.ledger import Entry, Pin, read_inputs
from harness.waivers.pins import pin_of
from harness.waivers.steps import general_form
from harness.wording import counted

_DIGEST_LENGTH = 16


class CoveredPlaces:
    """Where a promoted issue may take a new case's differences. `except` and the gate both ask."""

    def __init__(self, entry: Entry) -> None:
        self._places = {
            (*place, _family(kind))
            for pin in entry.pins
            for place in _places(pin)
            # Against a change in every case, another value can show as any of these.
            for kind in ((pin.kind, *_OF_VALUES) if pin.required else (pin.kind,))
        }

    def __contains__(self, pin: Pin) -> bool:
        return any((*place, _family(pin.kind)) in self._places for place in _places(pin))


_OF_VALUES = (Kind.CHANGED, Kind.ADDED, Kind.REMOVED)


def _places(pin: Pin) -> set[tuple[object, ...]]:
    outputs = {pin.output, named_after_any_case(pin.output, pin.case)}
    return {(pin.suite, output, general_form(pin.path)) for output in outputs}


def _family(kind: Kind) -> Kind:
    return Kind.CHANGED if kind is Kind.TYPE else kind


def input_digests(project: Project, suites: Iterable[str]) -> dict[tuple[str, str], str]:
    """A short digest of the input of each case of these suites."""
    present = (project.suites[name] for name in suites if name in project.suites)
    return {
        (case.suite, case.id): measure_case(project.root, case)[0][-_DIGEST_LENGTH:]
        for suite in present
        for case in list_cases(project.root, suite)
    }


def accept_later_cases(
    project: Project,
    entry: Entry,
    causes: list[OpenGroup],
    choose: Callable[[list[OpenGroup]], list[OpenGroup]],
) -> LedgerEdit:
    """Takes what it may of these causes, and says what is left.

    The issue has named its places, so `choose` is asked only if one of them has several causes.
    """
    covered, old_cases = CoveredPlaces(entry), _old_cases(project, entry)
    pinned = {(pin.suite, pin.case, pin.output, pin.path) for pin in entry.pins}

    def is_taken(suite: str, case: str, found: Difference) -> bool:
        is_new = (suite, case) not in old_cases
        is_new &= (suite, case, found.output, found.path) not in pinned
        return is_new and pin_of(suite, case, found) in covered

    taken = [
        replace(cause, found=found)
        for cause in causes
        if (found := [each for each in cause.found if is_taken(cause.group.suite, *each)])
    ]
    left = _count(causes) - _count(taken)
    if len({cause.group for cause in taken}) < len(taken):
        taken = choose(taken)
    pins = [
        replace(pin_of(cause.group.suite, *each), later=True)
        for cause in taken
        for each in cause.found
    ]
    if not pins:
        raise takes_only_new_cases(entry)
    cases = counted(len({(pin.suite, pin.case) for pin in pins}), "new case")
    return LedgerEdit(
        with_pins(project, entry, [*entry.pins, *pins]),
        f"takes {counted(len(pins), 'difference')} in {cases} into the baseline",
        "Extend",
        causes=tuple(taken),
        warning=_left_open(entry, left) if left else "",
    )


def _count(causes: list[OpenGroup]) -> int:
    return sum(len(cause.found) for cause in causes)


def takes_only_new_cases(entry: Entry) -> ConfigError:
    return ConfigError(
        f"exception #{entry.issue} is promoted, so it takes only the differences of new cases, "
        "at the places that it already covers. Use a new issue."
    )


def _left_open(entry: Entry, count: int) -> str:
    return (
        f"this leaves {counted(count, 'difference')} open, in older cases or at places that "
        f"#{entry.issue} does not cover; use a new issue for what is meant"
    )


def _old_cases(project: Project, entry: Entry) -> set[tuple[str, str]]:
    """Release 0.1 kept no list of them, so there it is those that have pins."""
    inputs = read_inputs(project.root, entry.issue)
    if inputs is None:
        return {(pin.suite, pin.case) for pin in entry.pins if not pin.later}
    now = input_digests(project, entry.suites)
    return {case for case, digest in now.items() if digest in inputs}
