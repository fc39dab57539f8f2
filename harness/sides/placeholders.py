"""`{input}`, `{json.field}` and the rest."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from harness.values import python_as_json

_NAMES = ("input", "text", "output", "case", "seed", "python", "root", "json")
_PLACEHOLDER = re.compile(rf"\{{({'|'.join(_NAMES)}|json\.[^{{}}]+)\}}")
_BRACED = re.compile(r"(?<!\$)\{ ?[\w.:\[\]-]+ ?\}")
_F_STRING = re.compile(r"""\(f["']""")
_OTHER_NAME = re.compile(
    r"in|out|(?:input|output)[\w-]*|(?:in|out)_?(?:dir|file|path)|(?:case|json)[_:\[].*"
)

Lookup = Callable[[str], Any]


def names_in(template: Any) -> set[str]:
    """The placeholders in a text, or anywhere in lists and tables of texts."""
    return {name for text in _texts(template) for name in _PLACEHOLDER.findall(text)}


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
    return value if isinstance(value, str) else python_as_json(value)


def near_misses(template: Any) -> set[str]:
    """What looks like a misspelt placeholder, and so is passed on as it is."""
    texts = (text for text in _texts(template) if not _F_STRING.search(text))
    words = {word for text in texts for word in _BRACED.findall(text)}
    return {word for word in words if not names_in(word) and _is_near(word[1:-1].strip().lower())}


def _is_near(word: str) -> bool:
    from rapidfuzz.distance import DamerauLevenshtein

    name = word.partition(".")[0]
    # Another first letter makes another word, such as awk's `{next}`.
    return bool(_OTHER_NAME.fullmatch(word)) or any(
        DamerauLevenshtein.distance(name, known) <= 1 and known[0] in name[:2]
        for known in (_NAMES if name == word else ("json", "input", "output"))
    )


def _texts(template: Any) -> Iterator[str]:
    if isinstance(template, str):
        yield template
    elif isinstance(template, dict | list | tuple):
        for part in template.values() if isinstance(template, dict) else template:
            yield from _texts(part)
