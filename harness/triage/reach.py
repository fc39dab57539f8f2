"""Which of the names in the rules match something in an output."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from harness.formats import Rulebook, format_named
from harness.rules import Rule, in_scope


class Target(NamedTuple):
    """One name in one rule. Each of a list must match, or a slip could hide among the others."""

    rule: str
    option: str
    name: str


def targets(rule: Rule) -> Iterator[Target]:
    yield from (Target(rule.origin, "output", name) for name in rule.output)
    yield from (Target(rule.origin, rule.place_kind, name) for name in rule.places)


def reached(book: Rulebook, output: str, document: Any, known: set[Target]) -> Iterator[Target]:
    """`document` is `None` for an output that is not read. What is `known` is not sought again."""
    rules = book.for_output(output)
    format = format_named(rules.format)
    for rule in (rule for rule in book.rules if in_scope(output, rule.output)):
        for target in (target for target in targets(rule) if target not in known):
            if target.option == "output":
                found = in_scope(output, (target.name,))
            else:
                found = rules.fits(rule) and (
                    document is None or format.has_place(document, rule.place_kind, target.name)
                )
            if found:
                yield target
