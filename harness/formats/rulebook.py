"""Which rules and checks apply to which output."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from pathlib import PurePosixPath
from types import MappingProxyType

from harness.errors import ConfigError
from harness.model import SideName
from harness.rules import (
    Encodings,
    Key,
    PathRules,
    Place,
    Policy,
    Purpose,
    Rule,
    Scoped,
    Tolerances,
    format_fault,
    in_scope,
    is_hard,
    parse_path,
    refine,
    revives,
)
from harness.values import BY_VALUE, Tolerance

_SUFFIXES = {
    **{f".{name}": name for name in ("json", "jsonl", "csv", "html", "svg", "xml")},
    ".ndjson": "jsonl",
    ".tsv": "csv",
    ".htm": "html",
    **dict.fromkeys((".txt", ".md", ".log", ""), "text"),
}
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
        noise: Mapping[tuple[str, str], Decimal] = MappingProxyType({}),
        open_issues: frozenset[int] = frozenset(),
        format: str | None = None,
    ) -> None:
        if format is not None and (fault := format_fault(format)):
            raise ConfigError(fault)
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
        self._outputs: dict[str, OutputRules] = {}

    def for_output(self, name: str) -> "OutputRules":
        if name not in self._outputs:
            if len(self._outputs) >= _REMEMBERED_OUTPUTS:
                self._outputs.clear()
            self._outputs[name] = OutputRules(self, name)
        return self._outputs[name]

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


class OutputRules:
    """The rules for one output, sorted by the kind of place that they name."""

    def __init__(self, book: Rulebook, name: str) -> None:
        self.book = book
        self.name = name
        rules = [rule for rule in book.rules if in_scope(name, rule.output)]
        whole = [rule for rule in rules if not (rule.path or rule.column or rule.select)]
        self.policy = refine(Policy(), whole, book.purpose, name)
        self.format = book.format or self.policy.format or format_of(name)
        if self.format == "text" and self.policy.compare == "json":
            self.format = "json"
        self.rules = [rule for rule in rules if self.fits(rule)]
        self.paths = PathRules(self, [rule for rule in self.rules if rule.path])
        self.skipped = self.policy.ignored and not any(
            revives(rule) for rule in self.rules if rule not in whole
        )
        self.any_hard = any(map(is_hard, self.rules))
        self.any_allow = any(rule.allow for rule in self.rules)
        self.root: Place = self.paths.root(self.policy)

    def fits(self, scoped: Scoped) -> bool:
        """Whether this output's format has places of the kind that a rule or check names."""
        if scoped.column:
            return self.format == "csv"
        if scoped.select:
            return self.format in ("html", "svg", "xml")
        if scoped.path and self.format == "csv":
            columns = (rule for rule in self.book.rules if rule.column and rule.compare == "json")
            return any(in_scope(self.name, rule.output) for rule in columns)
        return not scoped.path or self.format not in ("text", "bytes")

    def refine(self, policy: Policy, rules: list[Rule], place: str) -> Policy:
        return refine(policy, rules, self.book.purpose, f"{place} in {self.name}")

    def tolerance(self, policy: Policy, pattern: str) -> Tolerance | None:
        """The declared tolerance, widened to the measured noise where a rule asks for that."""
        if not policy.noise:
            return policy.tolerance
        declared = policy.tolerance or BY_VALUE
        spread = self.book.noise.get((self.name, pattern), declared.epsilon)
        return Tolerance.of(max(declared.epsilon, spread), declared.relative)

    def noise_owners(self, pattern: str) -> list[str]:
        """The `noise` rules that may cover a pattern; for a selector, only a tree could tell."""
        rules = [rule for rule in self.rules if rule.noise]
        if not pattern.startswith("$"):
            return [rule.origin for rule in rules if not rule.path]
        place = self.root
        steps = parse_path(pattern).steps
        for step in steps:
            place = place.field(step.name) if isinstance(step, Key) else place.item()
        column = next((step.name for step in steps if isinstance(step, Key)), "")
        owners = [rule.origin for rule in rules if rule.column and in_scope(column, rule.column)]
        return owners or [origin for origin in [place.policy.origin("noise")] if origin]

    def encoding(self, side: SideName) -> str | None:
        given = self.policy.encoding
        if not isinstance(given, Encodings):
            return given
        if self.book.purpose is not Purpose.BASELINE:
            side = self.book.side
        return given.legacy if side == "legacy" else given.rewrite


def format_of(name: str) -> str:
    return _SUFFIXES.get(PurePosixPath(name).suffix.lower(), "bytes")
