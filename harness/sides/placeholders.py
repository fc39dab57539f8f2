"""`{input}`, `{json.field}` and the rest."""

import json
import re
from collections.abc import Callable
from typing import Any

_PLACEHOLDER = re.compile(r"\{(input|text|output|case|seed|python|root|json(?:\.[^{}]+)?)\}")

Lookup = Callable[[str], Any]


def names_in(template: Any) -> set[str]:
    """The placeholders in a text, or anywhere in lists and tables of texts."""
    if isinstance(template, str):
        return set(_PLACEHOLDER.findall(template))
    if isinstance(template, dict):
        template = list(template.values())
    if isinstance(template, list | tuple):
        return set().union(*map(names_in, template))
    return set()


def fill_text(template: str, lookup: Lookup) -> str:
    """One pass, so braces in a case's own content are never taken for placeholders."""
    return _PLACEHOLDER.sub(lambda found: as_text(lookup(found[1])), template)


def fill_value(template: Any, lookup: Lookup) -> Any:
    """A function's argument. One that is only a placeholder keeps the value's type."""
    if isinstance(template, str):
        alone = _PLACEHOLDER.fullmatch(template)
        return lookup(alone[1]) if alone else fill_text(template, lookup)
    if isinstance(template, list | tuple):
        return [fill_value(item, lookup) for item in template]
    if isinstance(template, dict):
        return {key: fill_value(item, lookup) for key, item in template.items()}
    return template


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
