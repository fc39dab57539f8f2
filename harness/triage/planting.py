"""Sending planted changes through the real comparators, and naming the rule behind each miss."""

from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

from harness.errors import UnreadableError
from harness.formats import PAST_EPSILON, Rulebook, changes_in, compare_outputs
from harness.model import Comparison
from harness.rules import Rule, Tolerances

_MOST_CHANGES = 150
_FEWEST_CHANGES = 12
_BYTES_COMPARED = 5_000_000
_NUMERIC = {"epsilon", "relative", "noise"}


class Trial(NamedTuple):
    output: str
    pattern: str
    kind: str
    caught: bool
    rules: tuple[str, ...] = ()
    """For a miss, those that let it through."""


def plant(
    book: Rulebook, output: str, content: bytes, document: Any, random: Random
) -> Iterator[Trial]:
    rules = book.for_output(output)
    most = min(_MOST_CHANGES, max(_FEWEST_CHANGES, _BYTES_COMPARED // (len(content) + 1)))
    encoding = rules.encoding("legacy")
    unchanged, changes = changes_in(rules.format, document, content, encoding, random, most)
    # Were this unreadable, every change would seem to be caught.
    compare_outputs({output: unchanged}, {output: unchanged}, book)
    for change in changes:
        pair = {output: unchanged}, {output: change.make()}
        comparison = _passing(*pair, book)
        owners = () if comparison is None else _owners(change.kind, comparison, pair, book)
        yield Trial(output, change.pattern, change.kind, comparison is None, owners)


def _passing(
    legacy: dict[str, bytes], rewrite: dict[str, bytes], book: Rulebook
) -> Comparison | None:
    try:
        comparison = compare_outputs(legacy, rewrite, book)
    except UnreadableError:
        return None
    return None if comparison.differences else comparison


def _owners(
    kind: str, missed: Comparison, pair: tuple[dict[str, bytes], dict[str, bytes]], book: Rulebook
) -> tuple[str, ...]:
    """The rules that own up to it, or else those without which it is caught."""
    options = {allowance.option for allowance in missed.allowances}
    if kind == PAST_EPSILON and options and options <= _NUMERIC:
        return ()  # A bound does not explain what lies past it.
    if options:
        return tuple(dict.fromkeys(allowance.rule for allowance in missed.allowances))
    rules = book.for_output(*pair[0]).rules
    return tuple(rule.origin for rule in rules if _passing(*pair, _without(book, rule)) is None)


def _without(book: Rulebook, dropped: Rule) -> Rulebook:
    """It still reads the output in the same way, so that only its freedoms are missing."""
    reading = ("origin", "suite", "output", "format", "encoding", "delimiter", "skip_rows")
    bare = Rule(**{name: getattr(dropped, name) for name in reading})
    return with_rules(book, [bare if rule is dropped else rule for rule in book.rules])


def with_rules(book: Rulebook, rules: list[Rule]) -> Rulebook:
    other = Rulebook(Tolerances(), noise=book.noise)
    other.rules = tuple(rules)
    return other
