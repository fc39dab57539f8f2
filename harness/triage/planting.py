"""Sending planted changes through the real comparators, and naming the rule behind each miss."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from random import Random
from typing import Any, NamedTuple

from harness.errors import UnreadableError
from harness.formats import PAST_EPSILON, Change, Rulebook, compare_outputs, format_named, with_ids
from harness.model import BY_FORMAT, Comparison, Output, Outputs
from harness.rules import Looser, Rule, Tolerances

_MOST_CHANGES = 150
_FEWEST_CHANGES = 12
_BYTES_COMPARED = 5_000_000
_NUMERIC = {"epsilon", "relative", "noise"}


class Trial(NamedTuple):
    """One planted change, and whether the comparison caught it."""

    output: str
    pattern: str
    kind: str
    caught: bool
    rules: tuple[str, ...] = ()
    """For a miss, those that let it through."""


def plant(
    book: Rulebook, name: str, outputs: Outputs, document: Any, random: Random
) -> Iterator[Trial]:
    """Each change is held against the document as it is written back, so that writing it back
    can never pass for a catch."""
    rules = book.for_output(name)
    if (edits := format_named(rules.format).changes(document, random)) is None:
        return
    # A changed id may show only against the other outputs that refer to it.
    bound = {each: outputs[each] for each in with_ids(outputs, book)} if rules.has_ids else {}
    size = sum(content.size for content in (bound or {name: outputs[name]}).values())

    def stored(content: str | bytes) -> Outputs:
        if isinstance(content, str):
            # The byte-order mark outranks whatever encoding a page declares.
            content = content.encode(rules.encoding("legacy") or "utf-8-sig", "xmlcharrefreplace")
        return bound | {name: Output(content, field_names=outputs[name].field_names)}

    unchanged = stored(edits[0])
    # Were this unreadable, every change would seem to be caught.
    compare_outputs(unchanged, unchanged, book)
    most = min(_MOST_CHANGES, max(_FEWEST_CHANGES, _BYTES_COMPARED // (size + 1)))
    for change in _spread(edits[1], random, most):
        pair = unchanged, stored(change.make())
        comparison = _passing(*pair, book)
        owners = () if comparison is None else _owners(change.kind, comparison, pair, book, name)
        yield Trial(name, change.pattern, change.kind, comparison is None, owners)


def _passing(legacy: Outputs, rewrite: Outputs, book: Rulebook) -> Comparison | None:
    try:
        comparison = compare_outputs(legacy, rewrite, book)
    except UnreadableError:
        return None
    return None if comparison.differences else comparison


def _owners(
    kind: str, missed: Comparison, pair: tuple[Outputs, Outputs], book: Rulebook, name: str
) -> tuple[str, ...]:
    """The rules that own up to it, or else those without which it is caught."""
    allowances = [allowance for allowance in missed.allowances if allowance.rule != BY_FORMAT]
    options = {allowance.option for allowance in allowances}
    if kind == PAST_EPSILON and options and options <= _NUMERIC:
        return ()  # A bound does not explain what lies past it.
    if options:
        return tuple(dict.fromkeys(allowance.rule for allowance in allowances))
    rules = book.for_output(name).rules
    return tuple(rule.origin for rule in rules if _passing(*pair, _without(book, rule)) is None)


def _without(book: Rulebook, dropped: Rule) -> Rulebook:
    """It still reads the output in the same way, so that only its freedoms are missing."""
    bare = dropped.keeping(lambda o: o.places == ("whole",) and o.looser is Looser.WHEN_CHANGED)
    return with_rules(book, [bare if rule is dropped else rule for rule in book.rules])


def with_rules(book: Rulebook, rules: list[Rule]) -> Rulebook:
    other = Rulebook(Tolerances(), noise=book.noise)
    other.rules = tuple(rules)
    return other


def _spread(changes: Iterable[Change[Any]], random: Random, most: int) -> list[Change[Any]]:
    """One of each kind at each pattern. Where that is too many, the kinds take turns."""
    kinds: dict[str, dict[str, list[Change[Any]]]] = defaultdict(lambda: defaultdict(list))
    for change in changes:
        kinds[change.kind][change.pattern].append(change)
    chosen = [[random.choice(alike) for alike in kind.values()] for kind in kinds.values()]
    turns = zip_longest(*(random.sample(kind, len(kind)) for kind in chosen))
    return [change for change in chain.from_iterable(turns) if change][:most]
