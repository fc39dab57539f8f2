"""Holding the differences of any case to the pins that `--every-case` made."""

import json
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from msgspec.structs import replace

from harness.diff import Found
from harness.formats import Rulebook, values_at
from harness.model import Difference, Kind, Outputs
from harness.rules import Key, parse_path
from harness.values import canonical
from harness.waivers.ledger import Pin
from harness.waivers.pair import SidePair
from harness.waivers.pins import against, departure, has_legacy, has_values, same_value
from harness.waivers.steps import holder_of, position_of, split_last, ways_to_tell

COUNTED_KINDS = (Kind.ADDED, Kind.REMOVED)
"""An item that is gained or lost twice is another change than one that is gained or lost once."""
CASE_NAME = "{case}"
_EVERY_CELL = "every_cell"
_LARGEST_SEARCHED = 16 * 2**20
"""In bytes. To search an output for a pattern is to hold all of it in memory."""


def named_after_any_case(output: str, case: str) -> str:
    """`{case}.json` for the output `a.json` of the case `a.txt`. Other names stay as they are."""
    path = PurePosixPath(output)
    if path.name and path.stem in (PurePosixPath(case).stem, case):
        return str(path.with_name(CASE_NAME + path.suffix))
    return output


def is_for_output(pin: Pin, output: str, case: str) -> bool:
    return pin.output in (output, named_after_any_case(output, case))


def in_any_table(found: Difference) -> Difference:
    """A column that has one value in all its cells is the same column in a table of any length."""
    if not found.any_length:
        return found
    if found.kind is Kind.ADDED:
        return replace(found, rewrite_json=found.any_length)
    return replace(found, legacy_json=found.any_length)


def is_empty_column(found: Difference) -> bool:
    return bool(found.any_length) and _EVERY_CELL not in json.loads(found.any_length)


def _is_its_empty_column(pin: Pin, found: Difference) -> bool:
    if not is_empty_column(found):
        return False
    column = json.loads(pin.legacy or pin.rewrite or "null")
    if not isinstance(column, dict) or column.pop(_EVERY_CELL, None) is None:
        return False
    return bool(column == json.loads(found.any_length))


def place_label(issue: int, pin: Pin) -> str:
    """How a case's result names the place of such a pin."""
    return f"#{issue} {pin.output} {pin.path}"


def claim_in_any_case(
    pins: Sequence[Pin], case: str, differences: Sequence[Difference]
) -> dict[int, Pin]:
    """By its index, each difference that one of these pins covers."""
    by_place: dict[tuple[str, Kind], list[Pin]] = defaultdict(list)
    for pin in pins:
        by_place[pin.path, pin.kind].append(pin)
    claimed: dict[int, Pin] = {}
    uses: Counter[tuple[Pin, str, str]] = Counter()
    for index, found in enumerate(differences if pins else ()):
        for pin in by_place.get((found.pattern, found.kind), ()):
            if not _fits(pin, case, found):
                continue
            if pin.kind in COUNTED_KINDS:
                uses[key := (pin, found.output, holder_of(found))] += 1
                if uses[key] > pin.times:
                    continue
            claimed[index] = pin
            break
    return claimed


def _fits(pin: Pin, case: str, found: Difference) -> bool:
    return (
        not (found.hard or found.unlisted or found.kind is Kind.CHECK)
        and (has_values(pin, in_any_table(found)) or _is_its_empty_column(pin, found))
        and is_for_output(pin, found.output, case)
        and (not pin.position or pin.position == position_of(found))
        and (not pin.anchor or pin.anchor in ways_to_tell(found.anchor))
    )


def uneven_places(
    issue: int, pins: Sequence[Pin], case: str, pair: SidePair, shown: list[tuple[Pin, Difference]]
) -> list[str]:
    """The places whose pins this case does not show at just the paths that its baseline calls for.

    Such a pin cannot be required when it is promoted.
    """
    small = {name: o for name, o in pair.outputs()[0].items() if o.size <= _LARGEST_SEARCHED}
    counts = Counter(pin for pin, found in shown if not is_empty_column(found))
    return [
        place_label(issue, pin)
        for pin, copies in _called_for(pins, case, small, pair.rulebook).items()
        if counts[pin] > len(copies) or _not_made(pin, copies, pair)
    ]


def _not_made(pin: Pin, copies: list[Pin], pair: SidePair) -> list[Pin]:
    """Those of a pin's copies at which the rewrite is like the baseline."""
    unmet = [
        copy
        for copy in copies
        if not pair.differs_at(copy) and (copy.output, pin.path) not in pair.unlike
    ]
    # A comparison may name a row by a key that it found for itself. Then only the count tells.
    outputs, paths = {copy.output for copy in unmet}, {copy.path for copy in copies}
    otherwise_named = sum(
        found.output in outputs and found.path not in paths and has_legacy(pin, found)
        for found in (pair.differences if unmet else ())
        if found.pattern == pin.path
    )
    if otherwise_named:
        return [replace(copy, path=pin.path) for copy in unmet[otherwise_named:]]
    return unmet


def rebased_in_any_case(
    issue: int, pins: Sequence[Pin], case: str, pair: SidePair, differences: list[Difference]
) -> list[Difference]:
    """The differences from a baseline in which these promoted pins' changes are made."""
    claimed = claim_in_any_case(pins, case, differences)
    left = [found for index, found in enumerate(differences) if index not in claimed]
    if not (required := [pin for pin in pins if pin.required]):
        return left
    due, undone = {}, []
    for pin, copies in _called_for(required, case, pair.outputs()[0], pair.rulebook).items():
        due.update({(copy.output, copy.path): copy for copy in copies})
        undone += [_undone(issue, pin, copy) for copy in _not_made(pin, copies, pair)]
    for index, found in enumerate(left):
        if (copy := due.get((found.output, found.path))) and found.kind is not Kind.CHECK:
            left[index] = against(copy, issue, found) if has_legacy(copy, found) else found
    return left + undone


def _undone(issue: int, pin: Pin, copy: Pin) -> Difference:
    detail = (
        f"#{issue} promoted this change in every case; if that is over, let it go: "
        f"harness except --issue {issue} --revoke --path {shlex.quote(pin.path)}"
    )
    return replace(departure(copy, issue, pin.legacy), pattern=pin.path, detail=detail)


def _called_for(
    pins: Iterable[Pin], case: str, baseline: Outputs, book: Rulebook
) -> dict[Pin, list[Pin]]:
    """For each pin, a copy at every path where the baseline has what the pin changes.

    Only data with paths can be searched so. A pin in text or markup is called for nowhere.
    """
    copies: dict[Pin, list[Pin]] = {pin: [] for pin in pins}
    searches = {pin: pattern for pin in copies if (pattern := _searched_at(pin))}
    for name, content in baseline.items() if searches else ():
        if own := {pin: at for pin, at in searches.items() if is_for_output(pin, name, case)}:
            values = values_at(content, name, set(own.values()), book)
            for pin, pattern in own.items():
                paths = filter(None, (_path_to_change(pin, found) for found in values[pattern]))
                copies[pin] += [replace(pin, case=case, output=name, path=path) for path in paths]
    return copies


def _searched_at(pin: Pin) -> str | None:
    """The pattern of what a pin changes, or of the object that it adds a key to."""
    if not pin.path.startswith("$") or pin.kind is Kind.ORDER:
        return None
    if pin.kind in COUNTED_KINDS and _key_of(pin) is None:
        return None
    return split_last(pin.path)[0] if pin.kind is Kind.ADDED else pin.path


def _key_of(pin: Pin) -> str | None:
    try:
        steps = parse_path("$" + _last_step(pin)).steps
    except ValueError:
        return None
    return steps[0].name if steps and isinstance(steps[0], Key) and not steps[0].wild else None


def _last_step(pin: Pin) -> str:
    return pin.position or split_last(pin.path)[1]


def _path_to_change(pin: Pin, found: Found) -> str | None:
    if found.hard:
        return None
    if pin.kind is Kind.ADDED:
        lacks = isinstance(found.value, dict) and _key_of(pin) not in found.value
        return found.path + _last_step(pin) if lacks else None
    in_position = not pin.position or pin.position == split_last(found.path)[1]
    return found.path if in_position and same_value(pin.legacy, canonical(found.value)) else None
