"""Texts that hold ids, and putting labels in the place of those ids."""

import re

from harness.rules import Policy, Respelt
from harness.values import Value

LABEL_START = "‹"
_LABEL = re.compile("‹‹|(‹[^›]*›)")
_WHOLE_FLOAT = re.compile(r"(-?[0-9]+)\.0+")
_NO_VALUE = {
    "", "null", "(null)", "none", "nil", "<nil>", "nan", "na", "<na>", "n/a", "undefined", "\\n",
    "00000000-0000-0000-0000-000000000000",
}  # fmt: skip
"""What programs write, in lower case, where an id was never set."""

Id = tuple[str, str]
"""A namespace, and the id's text."""


class WithIds(Respelt):
    """A text cut into words and the ids between them. Until it is labelled, it is only itself."""

    __slots__ = ("ids", "origins", "policy", "words")
    words: tuple[str, ...]
    ids: tuple[Id, ...]
    origins: tuple[str, ...]
    """The rule behind each id."""
    policy: Policy


class Labelled(Respelt):
    """A text with a label for each of its ids."""

    __slots__ = ()


def escaped(text: str) -> str:
    """So that no text in an output can pass for a label."""
    return text.replace(LABEL_START, LABEL_START * 2)


def may_be_id(text: str) -> bool:
    """A lost id must not pass for a fresh one."""
    return text.strip().lower() not in _NO_VALUE


def mark_whole(text: str, written: Value, policy: Policy) -> WithIds:
    """Under `compare = "id"`. White space around an id is no part of it, and `7.0` is `7`."""
    rule = policy.owners["read_as"]
    before, name, after = text.partition(text.strip())
    # pandas makes floats of a column of references as soon as one of them is null.
    name = whole[1] if (whole := _WHOLE_FLOAT.fullmatch(name)) else name
    marked = WithIds.of(text, written)
    marked.words, marked.ids = (before, after), ((rule.namespace or "", name),)
    marked.origins, marked.policy = (rule.origin,), policy
    return marked


def mark_matches(text: str, written: str, policy: Policy) -> WithIds | None:
    """Under `ids`. Of two matches that overlap, the first is the id, or else the longer."""
    matches = [
        (*found.span(), each.namespace, each.origin)
        for each in policy.ids
        for found in each.regex.finditer(text)
        if may_be_id(found[0])
    ]
    spans: list[tuple[int, int, str, str]] = []
    for match in sorted(matches, key=lambda match: (match[0], -match[1], match[2])):
        if not spans or match[0] >= spans[-1][1]:
            spans.append(match)
    return _marked(text, written, spans, policy) if spans else None


def _marked(
    text: str, written: Value, spans: list[tuple[int, int, str, str]], policy: Policy
) -> WithIds:
    """An id keeps its letter case, or it would not be the same id at a place that keeps it."""
    fold = str.casefold if policy.ignore_case else str
    words, ids, position = [], [], 0
    for start, end, namespace, _ in spans:
        words.append(escaped(fold(text[position:start])))
        ids.append((namespace, text[start:end]))
        position = end
    marked = WithIds.of(text, written)
    marked.words, marked.ids = (*words, escaped(fold(text[position:]))), tuple(ids)
    marked.policy = policy
    marked.origins = tuple([span[3] for span in spans])
    return marked


def labelled(text: WithIds, labels: list[str]) -> Labelled:
    """The text with these labels in the place of its ids."""
    parts = zip(text.words, [*labels, ""], strict=True)
    joined = "".join([word + label for word, label in parts])
    return Labelled.of(joined.casefold() if text.policy.ignore_case else joined, text.written)


def labels_in(text: str) -> list[str]:
    return list(filter(None, _LABEL.findall(text)))
