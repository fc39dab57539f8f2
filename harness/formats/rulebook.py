"""Which rules and checks apply to which output."""

from collections.abc import Iterable, Iterator
from copy import copy
from decimal import Decimal
from types import MappingProxyType
from typing import Any

from harness.errors import ConfigError
from harness.formats.base import Format
from harness.formats.binary import Digest
from harness.formats.built_in import archives_around, folders_around, row_by_suffix
from harness.formats.confined_rules import handed_down, leads_into, reaching
from harness.formats.observed import as_it_reaches
from harness.formats.reach import Reach
from harness.formats.registry import (
    add_format,
    format_fault,
    format_for,
    format_named,
    load_options,
)
from harness.model import SideName
from harness.rules import (
    MeasuredNoise,
    OutputRules,
    Policy,
    Purpose,
    Rule,
    Tolerances,
    in_scope,
    is_hard,
    refine,
    revives,
    without_options,
)

_DIGEST = "(digest)"
_REMEMBERED_OUTPUTS = 4096


class Rulebook:
    """The rules and checks in force for one suite and one purpose. Build it once and reuse it."""

    def __init__(
        self,
        tolerances: Tolerances,
        *,
        suite: str | None = None,
        purpose: Purpose = Purpose.BASELINE,
        side: SideName = "rewrite",
        noise: MeasuredNoise = MappingProxyType({}),
        open_issues: frozenset[int] = frozenset(),
        format: str | None = None,
    ) -> None:
        if format is not None and (fault := format_fault(format)):
            raise ConfigError(fault)
        load_options(name for rule in tolerances.rules for name in rule.options)
        self.rules = tuple(
            rule
            for rule in tolerances.rules
            if in_scope(suite, rule.suite) and (rule.issue is None or rule.issue in open_issues)
        )
        self.checks = tuple(check for check in tolerances.checks if in_scope(suite, check.suite))
        self.purpose = purpose
        self.side = side
        self.noise = dict(noise)
        self.format = format
        self.reach: Reach | None = None
        """If set, it is shown every output that is compared."""
        self.digested: frozenset[str] = frozenset()
        """See `by_digest`."""
        self._outputs: dict[str, OutputRules] = {}

    def for_output(self, name: str) -> OutputRules:
        if name not in self._outputs:
            if len(self._outputs) >= _REMEMBERED_OUTPUTS:
                self._outputs.clear()
            self._outputs[name] = self._rules_for(name)
        return self._outputs[name]

    def was_bytes(self, name: str) -> bool:
        """Whether release 0.1 compared this output as bytes for want of a format."""
        if not (row_by_suffix(name).was_bytes or archives_around(name)):
            return False
        return self._was_bytes(name, self.for_output(name).policy)

    def by_digest(self, names: frozenset[str]) -> "Rulebook":
        """The same, but any of these outputs that was bytes is compared just as it was then.

        An exception that pins the digests of two whole files means no more and no less than that.
        """
        if not names:
            return self
        other = copy(self)
        other.digested, other._outputs = names, {}
        return other

    def with_rules(self, rules: Iterable[Rule]) -> "Rulebook":
        """The same, but for its rules."""
        other = copy(self)
        other.rules, other.reach, other._outputs = tuple(rules), None, {}
        return other

    def archives_around(self, name: str) -> list[str]:
        """Those that an output is a member of, by suffix or by rule. The outermost is first."""
        asking = [rule.output for rule in self.rules if rule.format == "archive"]
        asking += [()] if self.format == "archive" else []
        return [
            folder
            for folder in folders_around(name)
            if row_by_suffix(folder).has_members or any(in_scope(folder, each) for each in asking)
        ]

    def _was_bytes(self, name: str, policy: Policy) -> bool:
        if archives_around(name):
            return True
        return row_by_suffix(name).was_bytes and not (self.format or policy.option("format"))

    def _policy(self, name: str, rules: list[Rule]) -> Policy:
        whole = [rule for rule in rules if not rule.places and not rule.table]
        return refine(Policy(), whole, self.purpose, name)

    def _format(self, name: str, policy: Policy) -> Format[Any]:
        was_bytes = self._was_bytes(name, policy)
        if row_by_suffix(name).was_bytes and was_bytes and policy.option("identical"):
            format = format_named("bytes")
        else:
            asked = None if self.format == "archive" and "/" in name else self.format
            format = format_for(name, asked or policy.option("format"), policy)
        if name in self.digested and (was_bytes or format.name == "bytes"):
            return add_format(_DIGEST, Digest)
        return format

    def _covering(self, name: str) -> Iterator[Rule]:
        archives = self.archives_around(name)
        for rule in self.rules:
            archive = next((each for each in archives if in_scope(each, rule.output)), None)
            if archive is not None and rule.format in (None, "archive"):
                yield handed_down(rule, archive)
            elif in_scope(name, rule.output):
                yield as_it_reaches(rule, name)

    def _rules_for(self, name: str) -> OutputRules:
        rules = list(self._covering(name))
        policy = self._policy(name, rules)
        format = self._format(name, policy)
        if self._was_bytes(name, policy):
            was_ignored = policy.ignored
            rules = list(reaching(rules, name, ignored=was_ignored))
            policy = self._policy(name, rules)
            if policy.ignored and not was_ignored:  # What brought it back was itself a freedom.
                policy = without_options(policy, ["compare"])
        made = OutputRules(
            *(name, rules, policy),
            format=format.name,
            places=format.places_under(rules),
            purpose=self.purpose,
            side=self.side,
            noise=self.noise,
        )
        if format.name == "archive":  # It stands or falls with the places inside it.
            inner = [r for r in self.rules if any(leads_into(glob, name) for glob in r.output)]
            inner += [rule for rule in rules if rule.output and (rule.places or rule.table)]
            made.any_hard |= any(map(is_hard, inner))
            made.skipped &= not any(map(revives, inner))
        return made

    def needs_noise(self, output_names: Iterable[str]) -> bool:
        if self.purpose is not Purpose.BASELINE or not any(rule.noise for rule in self.rules):
            return False
        outputs = map(self.for_output, output_names)
        return any(rule.noise for rules in outputs if not rules.skipped for rule in rules.rules)

    def measured_by_rule(self) -> dict[str, Decimal]:
        """By origin, the largest measured spread at a pattern that each `noise` rule covers."""
        largest: dict[str, Decimal] = {}
        for (output, pattern), spread in self.noise.items():
            for origin in self.for_output(output).noise_owners(pattern):
                largest[origin] = max(spread, largest.get(origin, spread))
        return largest
