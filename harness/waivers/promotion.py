"""`--promote`: an exception's values become part of the baseline."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from harness.config import Project
from harness.errors import ConfigError
from harness.model import CaseResult, Difference
from harness.rules import Rule
from harness.verdict import Run
from harness.waivers.choosing import pins_by_case, require_same_rules, require_whole
from harness.waivers.edit import LedgerEdit, own_rules, rules_without, with_pins
from harness.waivers.every_case import claim_in_any_case, is_empty_column, place_label
from harness.waivers.expiry import compared_in_full, is_of_this_ledger, ran_in_full, was_compared
from harness.waivers.later_cases import input_digests
from harness.waivers.ledger import Entry, Pin, read_ledger, utc_today
from harness.waivers.pins import claim, pin_of
from harness.wording import counted


def promote_entry(project: Project, entry: Entry, run: Run | None) -> LedgerEdit:
    """`run` is needed for temporary rules and for pins of every case, to see what they accept."""
    if run is not None and is_of_this_ledger(project, run) and run.summary.stale[entry.issue]:
        raise _stale(entry)
    rules, pins = own_rules(project, entry), [pin for pin in entry.pins if not pin.every_case]
    if rules:
        pins += _let_through(entry, rules, _whole_run(project, entry, rules, run))
    if any(pin.every_case for pin in entry.pins):
        pins += _in_every_case(project, entry, _whole_run(project, entry, rules, run))
    if not pins:
        raise ConfigError(f"exception #{entry.issue} accepts nothing. End it with --revoke.")
    turn = 1 + max(other.promotion for other in read_ledger(project.root).values())
    entry = replace(with_pins(project, entry, pins), status="promoted", promotion=turn)
    return LedgerEdit(
        entry,
        f"is promoted: the baseline now has its {_in_words(pins)}",
        "Promote",
        rules_without(project, rules),
        inputs=frozenset(input_digests(project, entry.suites).values()),
    )


def _stale(entry: Entry) -> ConfigError:
    return ConfigError(
        f"exception #{entry.issue} is stale, so the rewrite would fail its own baseline. "
        "Drop what has gone first: --prune"
    )


def _whole_run(project: Project, entry: Entry, rules: list[Rule], run: Run | None) -> Run:
    if not entry.in_force(utc_today()):
        raise ConfigError(f"exception #{entry.issue} has expired. Renew it first: --expires DATE")
    if run is not None:
        require_same_rules(project, run)
        suites = {pin.suite for pin in entry.pins if pin.every_case}
        if compared_in_full(run, suites) and all(ran_in_full(project, run, r) for r in rules):
            return run
    means = f"#{entry.issue}'s rule" if rules else f"#{entry.issue}"
    raise ConfigError(
        f"the values that {means} lets through become the baseline, so every "
        "case that it applies to must be compared first. Use `harness run`."
    )


def _let_through(entry: Entry, rules: list[Rule], run: Run) -> Iterator[Pin]:
    origins = {rule.origin for rule in rules}
    for result in filter(was_compared, run.cases):
        require_whole(result)
        for found in result.differences:
            if found.issue == entry.issue and found.rule in origins:
                yield pin_of(result.suite, result.case, found)


def _in_every_case(project: Project, entry: Entry, run: Run) -> Iterator[Pin]:
    """Each such pin, in a form by which a rewrite that goes back fails.

    One that showed wherever the baseline called for it is required from now on. For any other,
    what it accepts in today's cases is pinned beside it.
    """
    seen: dict[Pin, list[Pin]] = {pin: [] for pin in entry.pins if pin.every_case}
    # Without rows, nothing in a baseline calls for the column.
    without_rows: dict[Pin, list[Pin]] = defaultdict(list)
    single, uneven = pins_by_case(entry.pins), set[tuple[str, str]]()
    for result in run.cases:
        if general := [pin for pin in seen if pin.suite == result.suite]:
            require_whole(result)
            uneven.update((result.suite, label) for label in result.uneven)
            left = _left_to_every_case(entry, single.get((result.suite, result.case), []), result)
            for index, pin in claim_in_any_case(general, result.case, left).items():
                seen[pin].append(pin_of(result.suite, result.case, left[index]))
                without_rows[pin] += seen[pin][-1:] if is_empty_column(left[index]) else []
    has_looked = is_of_this_ledger(project, run)  # An older run knew nothing of these pins.
    for pin, copies in seen.items():
        if not copies:
            raise _stale(entry)
        if not has_looked or (pin.suite, place_label(entry.issue, pin)) in uneven:
            yield from (pin, *copies)
        else:
            yield from (replace(pin, required=True), *without_rows[pin])


def _left_to_every_case(entry: Entry, own: list[Pin], result: CaseResult) -> list[Difference]:
    differences = [found for found in result.differences if found.issue in (None, entry.issue)]
    claimed, _ = claim(own, differences)
    return [found for index, found in enumerate(differences) if index not in claimed]


def _in_words(pins: list[Pin]) -> str:
    general = sum(pin.every_case for pin in pins)
    parts = [f"{counted(general, 'change')} in every case"] if general else []
    parts += [counted(len(pins) - general, "value")] if len(pins) > general else []
    return ", and its ".join(parts)
