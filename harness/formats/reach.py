"""Which of the names and options in the rules meet something in an output."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from harness.formats.built_in import folders_around
from harness.formats.registry import format_named
from harness.rules import OPTIONS, OutputRules, PlaceKind, Rule, in_scope


class Target(NamedTuple):
    """One name in one rule. Each of a list must match, or a slip could hide among the others."""

    rule: str
    option: str
    """The key that the name stands under; `option` where it is itself an option's name."""
    name: str

    @property
    def fact(self) -> str:
        return " ".join(self)

    @property
    def unmet(self) -> str:
        if self.option == "option":
            return f"{self.rule}: `{self.name}` applies to none of its outputs"
        return f"{self.rule}: {self.option} `{self.name}` matches nothing"


def targets(rule: Rule) -> Iterator[Target]:
    """At a place that is found, every option applies, so only a whole output's are listed."""
    yield from (Target(rule.origin, "output", name) for name in rule.output)
    yield from (Target(rule.origin, "table", name) for name in rule.table)
    yield from (Target(rule.origin, rule.place_kind, name) for name in rule.places)
    yield from (Target(rule.origin, "option", name) for name in rule.options if not rule.places)


class Reach:
    """The targets met so far. What was found once is not sought again."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.found: set[Target] = set()
        self._sought = [(rule, target) for rule in rules for target in targets(rule)]

    def look(self, rules: OutputRules, documents: Sequence[Any]) -> None:
        """With no documents the output was not read, so any place that fits it may be there."""
        names = rules.name, *folders_around(rules.name)  # A rule for an archive is for its members.
        met = {
            target
            for rule, target in self._sought
            if any(in_scope(name, rule.output) for name in names)
            and _meets(rule, target, rules, documents)
        }
        if met:
            self.found |= met
            self._sought = [each for each in self._sought if each[1] not in met]


def _meets(rule: Rule, target: Target, rules: OutputRules, documents: Sequence[Any]) -> bool:
    format = format_named(rules.format)
    if target.option == "output":
        return in_scope(rules.name, (target.name,))
    if target.option == "option":
        return format.takes(OPTIONS[target.name])
    kind: PlaceKind = "table" if target.option == "table" else rule.place_kind
    narrowed = (format.narrowed(each, rule.table) for each in documents)
    places = (format.has_place(each, kind, target.name) for each in narrowed)
    return rules.fits(rule) and (not documents or any(places))
