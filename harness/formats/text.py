"""Plain text, compared as an array of its lines."""

import re
from collections.abc import Iterator
from functools import lru_cache
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from harness.diff import (
    UNKNOWN,
    WHOLE,
    Found,
    Hidden,
    IdOutline,
    Record,
    Spellings,
    Trail,
    Unknown,
    Walker,
    learning,
    masked,
    outermost_item,
)
from harness.formats.base import Format, UntypedText
from harness.formats.changes import Change, Edits, in_list, in_string, some, with_item
from harness.formats.context import Context
from harness.model import Kind, Output
from harness.rules import OutputRules, Place, PlaceKind, shown
from harness.values import ABSENT, Value

LINES = "line *"
_END = "(end of text)"


class Lines(NamedTuple):
    """One side's text: `raw` as it was read, and `text` once it is masked and respelt."""

    raw: str
    text: str
    hidden: Hidden
    rules: OutputRules
    spellings: Spellings
    respelt: list[str] | None
    """Its lines, if the rules give them other spellings."""

    def lines(self) -> list[str]:
        return _split(self.text) if self.respelt is None else self.respelt


class _LineWalker(Walker):
    ordered = True

    def path(self, trail: Trail) -> str:
        # Where order is free, a line's number can change from run to run.
        return (
            WHOLE
            if not trail
            else f"line {outermost_item(trail)[1] + 1}"
            if self.ordered
            else LINES
        )

    def noun(self, trail: Trail) -> str:
        return "line"

    def whereabouts(self, trail: Trail, kind: Kind) -> str:
        return f"line {outermost_item(trail)[1] + 1}" if trail and not self.ordered else ""

    def traits(self, value: Value) -> list[str]:
        return list(value.split())

    def reordered(self, place: Place, option: str) -> None:
        self.collector.used(place.policy, "ordered", LINES)


class Text(Format[Lines]):
    suffixes = (".txt", ".md", ".log", "")
    max_bytes = 256 << 20

    def read(self, output: Output, context: Context) -> Lines:
        return self.lines_of(context.decode(output.read()).replace("\r\n", "\n"), context)

    def lines_of(self, raw: str, context: Context) -> Lines:
        """For a format that has text inside it."""
        text = raw
        hidden: Hidden = {}
        policy, spellings, respelt = context.rules.policy, Spellings(context.side), None
        if policy.masks:
            text = masked(raw, policy, LINES, hidden)
        if policy.respells:
            respelt = [spellings.respell(line, policy, LINES) for line in _split(text)]
            text = "\n".join(respelt) + _end(text)
        return Lines(raw, text, hidden, context.rules, spellings, respelt)

    def compare(self, legacy: Lines, rewrite: Lines, context: Context) -> None:
        policy, collector = context.rules.policy, context.collector
        if renaming := learning():
            renaming.learn(legacy, rewrite, _outline)
            return
        if policy.masks:
            collector.hid(legacy.hidden, rewrite.hidden)
        if policy.respells:
            legacy.spellings.compare(rewrite.spellings, collector)
        if legacy.text == rewrite.text:
            return
        whole, lines = _places(context.rules)
        walker = _LineWalker(collector)
        walker.ordered = policy.option("ordered") is not False
        walker.lenient = bool(policy.numbers or policy.seconds)
        a, b = legacy.lines(), rewrite.lines()
        ends = _end(legacy.text), _end(rewrite.text)
        if policy.rates_text:
            if (
                walker.ordered
                or ends[0] != ends[1]
                or not collector.attempt(walker.walk, a, b, lines, ())
            ):
                walker.walk(legacy.text, rewrite.text, whole, ())
            return
        walker.walk(a, b, lines, ())
        if a and b and ends[0] != ends[1]:
            message = f"final line end {'removed' if ends[0] else 'added'}"
            collector.add(_END, _END, Kind.CHANGED, *ends, message, policy)

    def find(self, document: Lines, kind: PlaceKind, place: str) -> Iterator[Found]:
        yield Found(WHOLE, WHOLE, UntypedText(document.raw.removesuffix("\n")))

    def value_at(self, document: Lines, path: str) -> Value | Unknown:
        if path == WHOLE and document.rules.policy.rates_text:
            return document.text
        if path == _END:
            return _end(document.text)
        if found := re.fullmatch(r"line ([1-9][0-9]{0,17})", path):
            lines = document.lines()
            return shown(lines[int(found[1]) - 1]) if int(found[1]) <= len(lines) else ABSENT
        return UNKNOWN

    def canonical_form(self, document: Lines) -> str:
        if document.rules.policy.option("ordered") is not False:
            return document.text
        return "\n".join(sorted(_split(document.text))) + _end(document.text)

    def changes(self, document: Lines, random: Random) -> Edits[str]:
        def write(changed: list[str]) -> str:
            return "".join(f"{line}\n" for line in changed)

        lines = _split(document.raw)
        return write(lines), (change.then(write) for change in _in_lines(lines, document, random))


def _outline(outline: IdOutline, root: Record, document: Lines) -> None:
    outline.note_plain(document.text, document.rules.policy)
    outline.add_data(root, "", document.lines(), _places(document.rules)[1])


def _in_lines(lines: list[str], document: Lines, random: Random) -> Iterator[Change[list[str]]]:
    policy = document.rules.policy
    tolerance = document.rules.tolerance(policy, LINES) if policy.numbers else None
    yield from in_list(lines, LINES, "line", random)
    for index in some(len(lines), random):
        for change in in_string(lines[index], LINES, random, tolerance):
            yield change.then(with_item(lines, index))


def _end(text: str) -> str:
    return "\n" if text.endswith("\n") else ""


def _split(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


@lru_cache(maxsize=256)
def _places(rules: OutputRules) -> tuple[Place, Place]:
    """The place of the text as one string, and as an array of lines."""
    policy = replace(rules.policy, compare=None, key=None, priority=None, lasting=None)
    line = replace(policy, max_cer=None, max_wer=None)
    array = replace(line, compare="set" if policy.option("ordered") is False else None)
    lines = Place(rules, LINES, array, [])
    lines.any_item = Place(rules, LINES, line, [])
    return Place(rules, WHOLE, policy, []), lines
