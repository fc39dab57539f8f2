"""Which of the names in the rules match something in an output."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from harness.formats import Comparator, Document, Format, OutputRules, Table
from harness.rules import Check, Rule, in_scope

_PLACES = ("path", "column", "select")
_MOST_LOOKED_AT = 20_000


class Target(NamedTuple):
    """One name in one rule. Each of a list must match, or a slip could hide among the others."""

    rule: str
    option: str
    name: str


def targets(rule: Rule) -> Iterator[Target]:
    for option in ("output", *_PLACES):
        yield from (Target(rule.origin, option, name) for name in getattr(rule, option))


def reached(
    rules: OutputRules, comparator: Comparator, document: Any, known: set[Target]
) -> Iterator[Target]:
    """`document` is `None` for an output that is not read. What is `known` is not sought again."""
    for rule in (rule for rule in rules.book.rules if in_scope(rules.name, rule.output)):
        for target in (target for target in targets(rule) if target not in known):
            if target.option == "output":
                yield from [target] * in_scope(rules.name, (target.name,))
            elif rules.fits(rule) and _finds(target, comparator, document):
                yield target


def _finds(target: Target, comparator: Comparator, document: Any) -> bool:
    if document is None or not isinstance(comparator, Format):
        return True  # It cannot be looked into, so the rule has the benefit of the doubt.
    if target.option == "column":
        return any(in_scope(name, (target.name,)) for name in document.columns)
    scope: dict[str, Any] = {target.option: (target.name,)}
    found = comparator.find(document, Check(origin="", **scope), [target.name])
    return next(found, None) is not None


def names_in(comparator: Comparator, document: Any) -> set[tuple[str, str]]:
    """What a rule could name, each with the option that takes it."""
    names = set()
    if isinstance(document, Table):
        return {("column", name) for name in document.columns}
    if isinstance(document, Document):
        for element in islice(document.root.descendants(), 1, _MOST_LOOKED_AT):
            classes = element.attributes.get("class", "").split()
            ids = element.attributes.get("id", "").split()
            steps = [element.name, *(f".{c}" for c in classes), *(f"#{i}" for i in ids)]
            names |= {("select", step) for step in steps}
    for data in comparator.data(document) if isinstance(comparator, Format) else ():
        for _, value in islice(data.place.within(data.raw), _MOST_LOOKED_AT):
            names |= {("path", key) for key in value} if isinstance(value, dict) else set()
    return names
