"""JSON that stands in an element's text."""

import re
from collections.abc import Callable

from harness.formats.markup.markers import marker_pattern
from harness.formats.markup.spacing import SPACE
from harness.formats.markup.tree import Element
from harness.values import Unreadable, Value, parse_json, parse_json_at

_JSON_TYPE = re.compile(
    r"\s*(?:[\w.-]+/(?:[\w.+-]+\+)?json|importmap|speculationrules)\s*(?:;|$)", re.IGNORECASE
)


def is_json(element: Element) -> bool:
    """Whether its whole text is JSON."""
    declared = _JSON_TYPE.match(element.attributes.get("type", ""))
    return element.policy.compare == "json" or declared is not None


def split_json(element: Element, text: str) -> tuple[list[str], list[Value]]:
    """The texts around the JSON values in one of an element's texts, and those values."""
    if not text.strip(SPACE):
        return [text], []
    if is_json(element):
        return ["", ""], [_parsed(element, parse_json, text)]
    markers = element.policy.option("embedded_json") or {}
    hits = sorted(
        (found.end(), name)
        for name, marker in markers.items()
        for found in marker_pattern(marker).finditer(text)
    )
    texts, values, position = [], [], 0
    for start, name in hits:
        if start >= position:
            texts.append(text[position:start])
            value, position = _parsed(element, parse_json_at, text, start)
            values.append({name: value})
    return [*texts, text[position:]], values


def _parsed(element: Element, parse: Callable[..., Value], *arguments: object) -> Value:
    try:
        return parse(*arguments)
    except Unreadable as error:
        problem = str(error).partition(" Correct")[0]
        raise Unreadable(
            f"the JSON in {element.path()} cannot be read: {problem} "
            "Correct what wrote it, or ignore that element in a rule."
        ) from None
