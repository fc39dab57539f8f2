"""`{input}`, `{json.field}` and the rest."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from types import SimpleNamespace
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from harness.config import CALL, Side, Suite
from harness.values import python_as_json

PROVIDED_BY = {"port": "service", "database": "database"}
"""Placeholders that exist only where a suite or side has a key. See `CaseFolder.provided`."""

_NAMES = ("input", "text", "output", "case", "seed", "python", "root", "json")
_JSON = r"json(?:\.[^{}]+)?"
# Names that came after release 0.1 are not filled after a `$`, where they are a shell's variables.
_LATER_NAMES = "|".join(("tmp", *PROVIDED_BY))
_PLACEHOLDER = re.compile(rf"\{{({'|'.join(_NAMES)}|{_JSON}|(?<!\$\{{)(?:{_LATER_NAMES}))\}}")
_SPREAD = re.compile(rf"(?<!\$)\{{(\*{_JSON})\}}")
_BRACED = re.compile(r"(?<!\$)\{ ?\*{0,2}[\w.:\[\]-]+ ?\}")
_F_STRING = re.compile(r"""\(f["']""")
_OTHER_NAME = re.compile(
    r"in|out|(?:input|output)[\w-]*|(?:in|out)_?(?:dir|file|path)|(?:case|json)[_:\[].*"
    r"|(?:te?mp|tpm)_?(?:dir|folder|path)?|\*+(?:kw)?args"
)

Lookup = Callable[[str], Any]


def names_in(template: Any) -> set[str]:
    """The placeholders in a text, or anywhere in lists, tables and settings that hold texts."""
    patterns = (_PLACEHOLDER, _SPREAD)
    return {name for text in _texts(template) for each in patterns for name in each.findall(text)}


def fill_text(template: str, lookup: Lookup) -> str:
    """One pass, so braces in a case's own content are never taken for placeholders."""
    return _PLACEHOLDER.sub(lambda found: as_text(lookup(found[1])), template)


def fill_words(command: Iterable[str], lookup: Lookup) -> list[str]:
    """A command line, in which `{*json.args}` gives a word for each item."""
    return [as_text(word) for word in fill_value(list(command), lookup)]


def fill_value(template: Any, lookup: Lookup) -> Any:
    """A function's argument. One that is only a placeholder keeps the value's type.

    A `$call` becomes a namespace of its function's name, arguments and keywords, for the worker.
    """
    if isinstance(template, str):
        alone = _PLACEHOLDER.fullmatch(template)
        return lookup(alone[1]) if alone else fill_text(template, lookup)
    if isinstance(template, list | tuple):
        return [value for item in template for value in _fill_item(item, lookup)]
    if isinstance(template, dict) and CALL in template:
        args, kwargs = template.get("args", []), template.get("kwargs", {})
        args, kwargs = fill_value(args, lookup), fill_keywords(kwargs, lookup)
        return SimpleNamespace(name=template[CALL], args=args, kwargs=kwargs)
    return fill_keywords(template, lookup) if isinstance(template, dict) else template


def fill_keywords(template: dict[str, Any] | str, lookup: Lookup) -> dict[str, Any]:
    """A table of templates, or a `{json…}` placeholder that names an object."""
    if isinstance(template, str):
        return dict(lookup(f"**{template[1:-1]}"))
    return {key: fill_value(item, lookup) for key, item in template.items()}


def _fill_item(template: Any, lookup: Lookup) -> list[Any]:
    name = spread_name(template)
    return lookup(name) if name else [fill_value(template, lookup)]


def spread_name(template: Any) -> str | None:
    """`*json.args`, if the template is `{*json.args}` and nothing else."""
    alone = _SPREAD.fullmatch(template) if isinstance(template, str) else None
    return alone[1] if alone else None


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else python_as_json(value)


def misplaced_spreads(side: Side) -> set[str]:
    """Each `{*json.args}` that does not stand as an argument of its own, and so is not filled."""
    program = (side.command or ("",))[0]
    texts = (text for template in (program, *side.templates) for text in _unspread(template))
    return {found[0] for text in texts for found in _SPREAD.finditer(text)}


def unknown_placeholders(suite: Suite) -> set[str]:
    """What looks like a placeholder but is none in this suite, and so is passed on as it is."""
    return {
        word
        for side in suite.sides.values()
        for word in near_misses(
            [side.templates, side.build, suite.setup, suite.teardown], _provided_names(suite, side)
        )
    }


def near_misses(template: Any, provided: Collection[str] = ()) -> set[str]:
    """Misspelt placeholders, and those of `PROVIDED_BY` that are not `provided`."""
    texts = (text for text in _texts(template) if not _F_STRING.search(text))
    words = {word for text in texts for word in _BRACED.findall(text)}
    return {word for word in words if _is_near_miss(word, provided)}


def _provided_names(suite: Suite, side: Side) -> list[str]:
    return [
        name
        for name, key in PROVIDED_BY.items()
        if key in side.kinds or getattr(side, key, None) or getattr(suite, key, None)
    ]


def _is_near_miss(braced: str, provided: Collection[str]) -> bool:
    if names_in(braced):
        return braced[1:-1] in PROVIDED_BY and braced[1:-1] not in provided
    from rapidfuzz.distance import DamerauLevenshtein

    word = braced[1:-1].strip().lower()
    name = word.lstrip("*").partition(".")[0]
    # Another first letter makes another word, such as awk's `{next}`.
    return bool(_OTHER_NAME.fullmatch(word)) or any(
        DamerauLevenshtein.distance(name, known) <= 1 and known[0] in name[:2]
        for known in (("json", "input", "output") if "." in word else (*_NAMES, *provided))
    )


def _texts(template: Any) -> Iterator[str]:
    if isinstance(template, str):
        yield template
    for part in _parts(template):
        yield from _texts(part)


def _unspread(template: Any) -> Iterator[str]:
    """As `_texts`, without the items of a list that are spread into it."""
    if isinstance(template, str):
        yield template
    for part in _parts(template):
        if not (isinstance(template, list | tuple) and spread_name(part)):
            yield from _unspread(part)


def _parts(template: Any) -> Iterable[Any]:
    if isinstance(template, Struct):
        return astuple(template)
    if isinstance(template, dict):
        return template.values()
    return template if isinstance(template, list | tuple) else ()
