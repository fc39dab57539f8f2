"""Applying a project's exceptions to one suite's cases."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache, partial

from msgspec import Struct
from msgspec.structs import replace

from harness.config import Project
from harness.diff import UNKNOWN, WHOLE, Renaming
from harness.formats import Rulebook, other_bytes, renaming_between, value_at, with_members
from harness.model import Comparison, Difference, Kind, Outcome, Outputs, SideName
from harness.rules import Rule, Tolerances
from harness.verdict import OUTCOME, compare_outcomes
from harness.waivers.ledger import Pin, read_ledger, utc_today
from harness.waivers.pins import claim, departure, rebased, same_value, without

_BY_POSITION = re.compile(r"\[[0-9]+]|^(line|row) ")
_SHIFTING = (Kind.ADDED, Kind.REMOVED, Kind.ORDER)

PinsByCase = dict[str, dict[int, list[Pin]]]


class Waived(Struct, frozen=True):
    comparison: Comparison
    """Accepted differences carry their issue; promoted ones are gone."""
    accepted: bool = False
    """An open exception or one of its temporary rules let something through."""
    stale: tuple[int, ...] = ()


class Waivers:
    """One suite's open and promoted pins, ready to be applied to its comparisons."""

    def __init__(self, project: Project, suite: str) -> None:
        today = utc_today()
        entries = sorted(read_ledger(project.root).values(), key=lambda e: (e.promotion, e.issue))
        self.open_issues = frozenset(entry.issue for entry in entries if entry.in_force(today))
        self._suite = suite
        self._open: PinsByCase = defaultdict(dict)
        self._promoted: PinsByCase = defaultdict(dict)
        for entry in entries:
            if entry.status == "promoted" or entry.issue in self.open_issues:
                cases = self._open if entry.status == "open" else self._promoted
                for pin in (pin for pin in entry.pins if pin.suite == suite):
                    cases[pin.case].setdefault(entry.issue, []).append(pin)

    def promoted_issues(self, case_id: str) -> tuple[int, ...]:
        """The issues that `freeze --from-rewrite` folds into this case's snapshot."""
        return tuple(sorted(self._promoted.get(case_id, ())))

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
        if not (temporary or case_id in self._open or case_id in self._promoted):
            return Waived(comparison)
        pair = _Pair(self._suite, baseline, rewrite, rulebook, comparison.differences)
        waived = self._waive(case_id, comparison, pair, temporary, folded)
        if unaccepted := self._unaccepted_bytes(case_id, pair, waived):
            comparison = replace(comparison, differences=(*comparison.differences, *unaccepted))
            pair = _Pair(self._suite, baseline, rewrite, rulebook, comparison.differences)
            return self._waive(case_id, comparison, pair, temporary, folded)
        return waived

    def _unaccepted_bytes(self, case_id: str, pair: "_Pair", waived: Waived) -> list[Difference]:
        """One for each `identical` output that would pass with bytes that no pin has seen."""
        issues = (*self._open.get(case_id, {}).values(), *self._promoted.get(case_id, {}).values())
        seen = {(pin.output, pin.byte_change) for pins in issues for pin in pins}
        now = {(found.output, found.byte_change) for found in pair.differences if found.byte_change}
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
        pair: "_Pair",
        temporary: list[Rule],
        folded: tuple[int, ...],
    ) -> Waived:
        left = pair.lasting_differences() if temporary else list(comparison.differences)
        excusable = without(left, comparison.differences)
        pair.unlike.update((found.output, found.path) for found in left)
        pair.unlike.update((found.output, found.former.path) for found in left if found.former)
        for issue, pins in self._promoted.get(case_id, {}).items():
            if issue not in folded:
                with pair.renaming().in_force():  # A pin names ids by their labels.
                    left = rebased(left, issue, pins, partial(pair.standing, issue))
        pinned, stale = [], []
        for issue, pins in self._open.get(case_id, {}).items():
            claimed, unused = claim(pins, left)
            stale += [issue] if unused else []
            claimed = {index for index in claimed if not (left[index].hard or left[index].unlisted)}
            pinned += [replace(left[index], issue=issue) for index in sorted(claimed)]
            left = [found for index, found in enumerate(left) if index not in claimed]
        failing, excused = pair.excuse(left, excusable, temporary)
        differences = (*failing, *excused, *pinned)
        accepted = bool(excused or pinned)
        return Waived(replace(comparison, differences=differences), accepted, tuple(stale))


class _Pair(Struct, frozen=True):
    """One run of the rewrite beside its baseline."""

    suite: str
    baseline: Outcome
    rewrite: Outcome
    rulebook: Rulebook
    differences: Sequence[Difference]
    """Under every rule in force, temporary ones included."""
    unlike: set[tuple[str, str]] = set()
    """The places where the two differ, whatever is promoted."""
    unpacked: list[Outputs] = []

    def outputs(self) -> list[Outputs]:
        """Those of each side, with the members of their archives."""
        if not self.unpacked:
            sides = self.baseline.outputs, self.rewrite.outputs
            self.unpacked.extend(with_members(side, self.rulebook) for side in sides)
        return self.unpacked

    def renaming(self) -> Renaming:
        legacy, rewrite = self.outputs()
        return renaming_between(legacy, rewrite, self.rulebook)

    def lasting_differences(self) -> list[Difference]:
        """What temporary rules let through is listed too, so that it can be shown and promoted."""
        if self.baseline.outputs == self.rewrite.outputs:
            return list(self.differences)
        return [*self.differences, *without(self._under(None), self.differences)]

    def excuse(
        self, left: list[Difference], excusable: list[Difference], rules: list[Rule]
    ) -> tuple[list[Difference], list[Difference]]:
        """Those that fail, and those that a temporary rule lets through, each under that rule."""
        failing = without(left, [found for found in excusable if not found.hard])
        waiting, excused = without(left, failing), []
        for rule in rules:
            # What only the rules together let through falls to the last one.
            rest = self._under(rule) if waiting and rule is not rules[-1] else ()
            own = without(waiting, rest)
            excused += [replace(found, issue=rule.issue, rule=rule.origin) for found in own]
            waiting = without(waiting, own)
        return failing, excused

    def standing(self, issue: int, pin: Pin) -> Difference | None:
        if (pin.output, pin.path) not in self.unlike and self._baseline_has_caught_up(pin):
            return None
        shifted = _BY_POSITION.search(pin.path) and any(
            found.kind in _SHIFTING for found in self.differences
        )
        if pin.kind in (Kind.CHANGED, Kind.TYPE) and not shifted:
            value = self._value("rewrite", pin)
            if isinstance(value, str):
                return None if same_value(pin.rewrite, value) else departure(pin, issue, value)
        return departure(pin, issue, pin.legacy)

    def _baseline_has_caught_up(self, pin: Pin) -> bool:
        if pin.output == OUTCOME:
            if self.baseline.status == "rejected":
                return pin.rewrite == json.dumps({"refused": self.baseline.ending})
            was_refused = (pin.legacy or "").startswith('{"refused"')
            now_refuses = (pin.rewrite or "").startswith('{"refused"')
            return pin.rewrite == self.baseline.ending or (was_refused and not now_refuses)
        # An item that was added beside its double has the value that was at that index all along.
        doubtful = pin.kind is Kind.ADDED and _BY_POSITION.search(pin.path)
        if pin.kind is Kind.ORDER or doubtful:
            return False
        value = self._value("legacy", pin)
        return (value is None or isinstance(value, str)) and same_value(pin.rewrite, value)

    def _value(self, side: SideName, pin: Pin) -> object:
        outcome = self.baseline if side == "legacy" else self.rewrite
        if pin.output in (outputs := self.outputs()[side == "rewrite"]):
            return value_at(outputs[pin.output], pin.output, pin.path, self.rulebook, side)
        return None if pin.path == WHOLE and outcome.status == "ok" else UNKNOWN

    def _under(self, temporary: Rule | None) -> Sequence[Difference]:
        narrowed = _narrowed(self.rulebook, self.suite, temporary and temporary.origin)
        narrowed = narrowed.by_digest(self.rulebook.digested)
        return compare_outcomes(self.baseline, self.rewrite, narrowed).differences


@lru_cache(maxsize=32)
def _narrowed(rulebook: Rulebook, suite: str, origin: str | None) -> Rulebook:
    """The lasting rules, and of the temporary ones only that at `origin`."""
    rules = tuple(rule for rule in rulebook.rules if not rule.issue or rule.origin == origin)
    issues = frozenset(rule.issue for rule in rules if rule.issue)
    return Rulebook(Tolerances(rules), suite=suite, noise=rulebook.noise, open_issues=issues)
