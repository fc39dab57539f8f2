"""`--every-case`: from the differences that were chosen to pins that hold in every case."""

import glob
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from harness.config import Project
from harness.errors import ConfigError
from harness.model import Difference, Kind
from harness.verdict import Run
from harness.waivers.choosing import OpenGroup, pins_by_case
from harness.waivers.edit import LedgerEdit, Suggestion, with_pins
from harness.waivers.every_case import (
    CASE_NAME,
    COUNTED_KINDS,
    claim_in_any_case,
    in_any_table,
    is_empty_column,
    named_after_any_case,
)
from harness.waivers.ledger import EVERY_CASE, Entry, Pin
from harness.waivers.pins import claim, has_values, identity, pin_of
from harness.waivers.selectors import Selector
from harness.waivers.steps import holder_of, position_of, ways_to_tell
from harness.wording import counted, shortened

_MOST_TRIES = 20
"""Of the changes at one place, for a value that equals none: this keeps the work linear."""


class _Place(NamedTuple):
    suite: str
    output: str
    pattern: str
    kind: Kind


class _Sighting(NamedTuple):
    case: str
    found: Difference


def accept_in_every_case(
    project: Project, entry: Entry, run: Run, causes: list[OpenGroup], selector: Selector
) -> LedgerEdit:
    """The entry's pins for single cases make way where a new pin covers them."""
    pins, made = list(entry.pins), []
    for place, sightings in _by_place(causes).items():
        for pin in _pins_at(place, sightings):
            twins = [other for other in pins if _same_change(pin, other)]
            made.append(_widest([pin, *twins]))
            pins = [other for other in pins if other not in twins]
    if selector.paths or selector.buts:
        _require_only_chosen(made, run, causes, selector)
    pins = [*_not_covered(pins, made, run), *made]
    cases = {(cause.group.suite, case) for cause in causes for case, _ in cause.found}
    told = (
        f"accepts {counted(len(made), 'change')} in every case, "
        f"seen in {counted(len(cases), 'case')}, until {entry.expires}"
    )
    return LedgerEdit(with_pins(project, entry, pins), told, "Accept", stated=tuple(made))


def _require_only_chosen(
    pins: list[Pin], run: Run, causes: list[OpenGroup], selector: Selector
) -> None:
    """A pattern cannot leave out one of its items, as `--path` and `--but` can."""
    chosen = {(c.group.suite, case, identity(found)) for c in causes for case, found in c.found}
    for result in (each for each in run.cases if selector.takes_case(each.suite, each.case)):
        own = [pin for pin in pins if pin.suite == result.suite]
        for index, pin in claim_in_any_case(own, result.case, result.differences).items():
            found = result.differences[index]
            if not found.issue and (result.suite, result.case, identity(found)) not in chosen:
                raise ConfigError(
                    f"--every-case would hold at all of `{pin.path}`, and so also accept "
                    f"`{found.path}` in {result.name}, which was left out. Choose that too, or "
                    "leave out --every-case to accept only what was chosen."
                )


def with_suggestion(change: LedgerEdit, causes: list[OpenGroup]) -> LedgerEdit:
    """Notes the first place that several cases share and that `--every-case` would accept."""
    places = _by_place(causes)
    alike = [
        place
        for place, sightings in places.items()
        if len({case for case, _ in sightings}) > 1 and not _objection(place, sightings)
    ]
    if not alike:
        return change
    suite, output, pattern, kind = alike[0]
    outputs = (glob.escape(output).replace(CASE_NAME, "*"),)
    selector = Selector(suites=(suite,), outputs=outputs, paths=(pattern,), kinds=(kind,))
    return replace(change, suggestion=Suggestion(selector, len(alike), len(places)))


def _by_place(causes: list[OpenGroup]) -> dict[_Place, list[_Sighting]]:
    """Outputs that are named after their cases count as one."""
    seen = [
        (cause.group.suite, _Sighting(case, in_any_table(found)))
        for cause in causes
        for case, found in cause.found
    ]
    names: dict[tuple[str, str], set[str]] = defaultdict(set)
    for suite, (case, found) in seen:
        names[suite, named_after_any_case(found.output, case)].add(found.output)
    places = defaultdict(list)
    for suite, (case, found) in seen:
        general = named_after_any_case(found.output, case)
        output = general if len(names[suite, general]) > 1 else found.output
        places[_Place(suite, output, found.pattern, found.kind)].append(_Sighting(case, found))
    # A column of a table with no rows fits whatever value the other tables have in it.
    return {
        place: [each for each in sightings if not is_empty_column(each.found)] or sightings
        for place, sightings in places.items()
    }


def _pins_at(place: _Place, sightings: list[_Sighting]) -> Iterator[Pin]:
    if objection := _objection(place, sightings):
        raise ConfigError(
            f"--every-case cannot accept `{place.pattern}` in {place.output}: {objection}. "
            "Leave out --every-case to accept each case's own values, or choose less."
        )
    for pin, alike in _changes(sightings).items():
        holders = Counter((case, found.output, holder_of(found)) for case, found in alike)
        times = max(holders.values()) if place.kind in COUNTED_KINDS else 1
        general = replace(pin, suite=place.suite, output=place.output, path=place.pattern)
        general = replace(general, every_case=True, times=times)
        spots = {(position_of(found), found.anchor) for _, found in alike}
        yield _widest([replace(general, position=at, anchor=anchor) for at, anchor in spots])


def _changes(sightings: list[_Sighting]) -> dict[Pin, list[_Sighting]]:
    """The differences by their two values, which are the same if they are within tolerance."""
    changes: dict[Pin, list[_Sighting]] = {}
    for each in sightings:
        pin = replace(pin_of("", EVERY_CASE, each.found), output="", path="", anchor="")
        if pin not in changes and (each.found.epsilon or each.found.relative):
            pin = next((p for p in islice(changes, _MOST_TRIES) if has_values(p, each.found)), pin)
        changes.setdefault(pin, []).append(each)
    return changes


def _objection(place: _Place, sightings: list[_Sighting]) -> str:
    """Why the differences at a place are not the same in all their cases, if they are not."""
    if place.kind is Kind.CHECK:
        return "a check that fails is accepted one case at a time"
    first = sightings[0]
    if other := next(
        (s for s in sightings if s.found.byte_change != first.found.byte_change), None
    ):
        return f"under `identical`, {first.case} and {other.case} differ in other bytes"
    changes = list(_changes(sightings).values())
    if len(changes) == 1:
        return ""
    cases = {case for case, _ in sightings}
    short = next((alike for alike in changes if {case for case, _ in alike} != cases), None)
    if short is None and len(cases) > 1 and _stand_apart(sightings):
        return ""
    one = short or changes[0]
    other = next(alike for alike in changes if alike is not one)[0]
    return f"the values are not the same ({_in_words(one[0])}, but {_in_words(other)})"


def _stand_apart(sightings: list[_Sighting]) -> bool:
    """Whether one wildcard stands for several places, as for two lines that each case gains."""
    return all(found.unordered or position_of(found) for _, found in sightings)


def _in_words(sighting: _Sighting) -> str:
    found = sighting.found
    values = (shortened(text or "nothing", 40) for text in (found.legacy_json, found.rewrite_json))
    return f"{' -> '.join(values)} in case {sighting.case}"


def _widest(pins: Sequence[Pin]) -> Pin:
    """One pin for several of one change. It keeps all that they share about where that is."""
    first = pins[0]
    same_position = all(pin.position == first.position for pin in pins)
    anchors = (
        anchor
        for anchor in ways_to_tell(first.anchor)
        if all(anchor in ways_to_tell(pin.anchor) for pin in pins)
    )
    return replace(
        first,
        position=first.position if same_position else "",
        anchor=next(anchors),
        times=max(pin.times for pin in pins),
    )


def _same_change(pin: Pin, other: Pin) -> bool:
    return replace(other, position=pin.position, anchor=pin.anchor, times=pin.times) == pin


def _not_covered(pins: list[Pin], made: list[Pin], run: Run) -> list[Pin]:
    single = pins_by_case(pins)
    for result in run.cases:
        if own := single.get((result.suite, result.case)):
            general = [pin for pin in made if pin.suite == result.suite]
            covered = claim_in_any_case(general, result.case, result.differences)
            _, kept = claim(own, [result.differences[index] for index in covered])
            single[result.suite, result.case] = kept
    general = [pin for pin in pins if pin.every_case]
    return [*general, *(pin for listed in single.values() for pin in listed)]
