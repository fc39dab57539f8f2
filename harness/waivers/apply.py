"""Applying a project's exceptions to one suite's cases."""

from collections import defaultdict
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from harness.config import Project
from harness.diff import WHOLE
from harness.formats import Rulebook, other_bytes
from harness.model import Comparison, Difference, Kind, Outcome
from harness.rules import Rule
from harness.waivers.every_case import (
    claim_in_any_case,
    is_for_output,
    rebased_in_any_case,
    uneven_places,
)
from harness.waivers.ledger import Pin, read_ledger, utc_today
from harness.waivers.pair import SidePair
from harness.waivers.pins import claim, rebased, without

PinsByCase = dict[str, dict[int, list[Pin]]]


class Waived(Struct, frozen=True):
    comparison: Comparison
    """Accepted differences carry their issue; promoted ones are gone."""
    accepted: bool = False
    """An open exception or one of its temporary rules let something through."""
    stale: tuple[int, ...] = ()
    uneven: tuple[str, ...] = ()


class Waivers:
    """One suite's open and promoted pins, ready to be applied to its comparisons."""

    def __init__(self, project: Project, suite: str) -> None:
        today = utc_today()
        entries = sorted(read_ledger(project.root).values(), key=lambda e: (e.promotion, e.issue))
        self.open_issues = frozenset(entry.issue for entry in entries if entry.in_force(today))
        self._suite = suite
        self._open: PinsByCase = defaultdict(dict)
        self._promoted: PinsByCase = defaultdict(dict)
        self._every_case: dict[int, list[Pin]] = {}
        self._turns = {entry.issue: entry.promotion for entry in entries}
        for entry in entries:
            if entry.status == "promoted" or entry.issue in self.open_issues:
                cases = self._open if entry.status == "open" else self._promoted
                for pin in (pin for pin in entry.pins if pin.suite == suite):
                    issues = self._every_case if pin.every_case else cases[pin.case]
                    issues.setdefault(entry.issue, []).append(pin)

    def promoted_issues(self, case_id: str) -> tuple[int, ...]:
        """The issues that `freeze --from-rewrite` folds into this case's snapshot."""
        general = self._every_case.keys() - self.open_issues
        return tuple(sorted({*self._promoted.get(case_id, ()), *general}))

    def pinned_by_digest(self, case_id: str, folded: tuple[int, ...]) -> frozenset[str]:
        """The outputs for which an exception accepts one whole file in place of another."""
        return frozenset(
            pin.output
            for pin in self._whole_pins(case_id, folded)
            if pin.kind is Kind.CHANGED and (pin.legacy or "").startswith('{"bytes":')
        )

    def pinned_files(self, case_id: str, folded: tuple[int, ...]) -> dict[str, str]:
        """For each output that is pinned as a whole, the text of its pinned values."""
        values: dict[str, str] = defaultdict(str)
        for pin in self._whole_pins(case_id, folded):
            values[pin.output] += f"{pin.legacy} {pin.rewrite} "
        return dict(values)

    def _whole_pins(self, case_id: str, folded: tuple[int, ...]) -> list[Pin]:
        promoted = self._promoted.get(case_id, {})
        issues = [*self._open.get(case_id, {}).values()]
        issues += [pins for issue, pins in promoted.items() if issue not in folded]
        return [pin for pins in issues for pin in pins if pin.path == WHOLE]

    def apply(
        self,
        case_id: str,
        comparison: Comparison,
        *,
        baseline: Outcome,
        rewrite: Outcome,
        rulebook: Rulebook,
        folded: tuple[int, ...],
    ) -> Waived:
        temporary = [rule for rule in rulebook.rules if rule.issue] if self.open_issues else []
        is_pinned = self._every_case or case_id in self._open or case_id in self._promoted
        if not (temporary or is_pinned):
            return Waived(comparison)
        pair = SidePair(self._suite, baseline, rewrite, rulebook, comparison.differences)
        waived = self._waive(case_id, comparison, pair, temporary, folded)
        if unaccepted := self._unaccepted_bytes(case_id, pair, waived):
            comparison = replace(comparison, differences=(*comparison.differences, *unaccepted))
            pair = SidePair(self._suite, baseline, rewrite, rulebook, comparison.differences)
            return self._waive(case_id, comparison, pair, temporary, folded)
        return waived

    def _unaccepted_bytes(self, case_id: str, pair: SidePair, waived: Waived) -> list[Difference]:
        """One for each `identical` output that would pass with bytes that no pin has seen."""
        issues = (*self._open.get(case_id, {}).values(), *self._promoted.get(case_id, {}).values())
        seen = {(pin.output, pin.byte_change) for pins in issues for pin in pins}
        now = {(found.output, found.byte_change) for found in pair.differences if found.byte_change}
        seen |= {
            (name, pin.byte_change)
            for pins in self._every_case.values()
            for pin in pins
            for name, _ in now
            if is_for_output(pin, name, case_id)
        }
        failing = {found.output for found in waived.comparison.differences if found.issue is None}
        legacy, rewrite = pair.outputs() if now - seen else ({}, {})
        return [
            other_bytes(legacy[name], rewrite[name], name, pair.rulebook)
            for name, _ in sorted(now - seen)
            if name not in failing
        ]

    def _waive(
        self,
        case_id: str,
        comparison: Comparison,
        pair: SidePair,
        temporary: list[Rule],
        folded: tuple[int, ...],
    ) -> Waived:
        left = pair.lasting_differences() if temporary else list(comparison.differences)
        excusable = without(left, comparison.differences)
        pair.unlike.update((found.output, found.path) for found in left)
        pair.unlike.update((found.output, found.former.path) for found in left if found.former)
        for issue in sorted(self.promoted_issues(case_id), key=self._turns.__getitem__):
            if issue not in folded:
                left = self._rebased(case_id, issue, pair, left)
        pinned, stale, uneven = [], [], []
        for issue, pins in self._open.get(case_id, {}).items():
            claimed, unused = claim(pins, left)
            stale += [issue] if unused else []
            claimed = {index for index in claimed if not (left[index].hard or left[index].unlisted)}
            pinned += [replace(left[index], issue=issue) for index in sorted(claimed)]
            left = [found for index, found in enumerate(left) if index not in claimed]
        for issue in sorted(self._every_case.keys() & self.open_issues):
            pins = self._every_case[issue]
            covered = claim_in_any_case(pins, case_id, left)
            shown = [(pin, left[index]) for index, pin in covered.items()]
            uneven += uneven_places(issue, pins, case_id, pair, shown)
            pinned += [replace(found, issue=issue) for _, found in shown]
            left = [found for index, found in enumerate(left) if index not in covered]
        failing, excused = pair.excuse(left, excusable, temporary)
        differences = (*failing, *excused, *pinned)
        accepted = bool(excused or pinned)
        comparison = replace(comparison, differences=differences)
        return Waived(comparison, accepted, tuple(stale), tuple(uneven))

    def _rebased(
        self, case_id: str, issue: int, pair: SidePair, left: list[Difference]
    ) -> list[Difference]:
        """The differences from a baseline that has this promoted issue's values in it."""
        own = self._promoted.get(case_id, {}).get(issue, [])
        general = self._every_case.get(issue, [])
        # A later case may have been accepted with a value other than the one that is required.
        last = [pin for pin in claim(own, left)[1] if pin.later] if general else []
        left = _with_values(issue, [pin for pin in own if pin not in last], pair, left)
        left = rebased_in_any_case(issue, general, case_id, pair, left)
        return _with_values(issue, last, pair, left)


def _with_values(
    issue: int, pins: list[Pin], pair: SidePair, differences: list[Difference]
) -> list[Difference]:
    if not pins:
        return differences
    with pair.renaming().in_force():  # A pin names ids by their labels.
        return rebased(differences, issue, pins, partial(pair.standing, issue))
