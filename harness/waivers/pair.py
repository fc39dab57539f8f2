"""One run of the rewrite beside its baseline, and what exceptions need to know of the two."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from harness.diff import UNKNOWN, WHOLE, Renaming
from harness.formats import Rulebook, renaming_between, value_at, with_members
from harness.model import Difference, Kind, Outcome, Outputs, SideName
from harness.rules import Rule, Tolerances
from harness.verdict import OUTCOME, compare_outcomes, pinned_ending
from harness.waivers.ledger import Pin
from harness.waivers.pins import departure, same_value, without
from harness.waivers.steps import holders_of

_BY_POSITION = re.compile(r"\[[0-9]+]|^(line|row) ")
_SHIFTING = (Kind.ADDED, Kind.REMOVED, Kind.ORDER)


class SidePair(Struct, frozen=True):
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

    def differs_at(self, pin: Pin) -> bool:
        """Whether the two differ at the pin's path, or in the whole of something that holds it."""
        paths = (pin.path, *holders_of(pin.path), WHOLE)
        refused = (OUTCOME, "refusal") in self.unlike
        return refused or any((pin.output, path) in self.unlike for path in paths)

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
                plain = json.dumps({"refused": self.baseline.ending})
                whole = pinned_ending(self.baseline, self.rewrite, self.rulebook)
                return pin.rewrite == plain or same_value(pin.rewrite, whole)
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
