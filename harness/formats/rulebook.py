"""Which rules and checks apply to which output."""

from collections.abc import Iterable
from decimal import Decimal
from types import MappingProxyType

from harness.errors import ConfigError
from harness.formats.reach import Reach
from harness.formats.registry import format_fault, format_for, load_options
from harness.model import SideName
from harness.rules import MeasuredNoise, OutputRules, Policy, Purpose, Tolerances, in_scope, refine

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
        self._outputs: dict[str, OutputRules] = {}

    def for_output(self, name: str) -> OutputRules:
        if name not in self._outputs:
            if len(self._outputs) >= _REMEMBERED_OUTPUTS:
                self._outputs.clear()
            self._outputs[name] = self._rules_for(name)
        return self._outputs[name]

    def _rules_for(self, name: str) -> OutputRules:
        rules = [rule for rule in self.rules if in_scope(name, rule.output)]
        whole = [rule for rule in rules if not rule.places and not rule.table]
        policy = refine(Policy(), whole, self.purpose, name)
        format = format_for(name, self.format or policy.option("format"), policy)
        return OutputRules(
            *(name, rules, policy),
            format=format.name,
            places=format.places_under(rules),
            purpose=self.purpose,
            side=self.side,
            noise=self.noise,
        )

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
