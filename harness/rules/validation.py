"""Whether a rule or check that has the right types also makes sense."""

import re
from collections.abc import Iterator
from decimal import Decimal

from msgspec import UNSET

from harness.errors import did_you_mean
from harness.rules.json_path import parse_path
from harness.rules.rule import COMPARATOR_GROUP, FORMATS, OPTIONS, Check, Encodings, Rule, Scoped

_WHOLE_OUTPUT_ONLY = (
    "ordered",
    "skip_rows",
    "identical",
    "format",
    "encoding",
    "delimiter",
    "decimal",
)
_FREEDOMS = (
    "epsilon",
    "relative",
    "class_",
    "noise",
    "allow",
    "mask",
    "numbers",
    "max_cer",
    "max_wer",
    "attributes",
    "embedded_json",
    "issue",
)
_NUMERIC = ("epsilon", "relative", "noise", "numbers", "max_cer", "max_wer")
_COMPARATOR_OF = {"priority": "facts", "members": "partition", "noise_label": "partition"}
_ASSERTIONS = ("min", "max", "one_of", "empty", "greater_than", "rejected")


def rule_faults(rule: Rule) -> Iterator[str]:
    yield from _scope_faults(rule)
    yield from _range_faults(rule, "epsilon", "relative", "max_cer", "max_wer")
    yield from _value_faults(rule)
    yield from _reading_faults(rule)
    yield from _placement_faults(rule)
    yield from _combination_faults(rule)
    if not set(_given(rule, *OPTIONS)) - {"issue"}:
        yield "this rule sets no option. Add one, such as `epsilon` or `compare`, or remove it."
    if not rule.why.strip() and (freedom := next(_freedoms(rule), None)):
        yield f'`{freedom}` needs a reason. Add `why = "…"` to this rule.'


def check_faults(check: Check) -> Iterator[str]:
    yield from _scope_faults(check)
    yield from _range_faults(check, "epsilon", "relative")
    asserted = _given(check, *_ASSERTIONS) + ["equals"] * (check.equals is not UNSET)
    if not asserted:
        yield f"this check asserts nothing. Add one of: equals, {', '.join(_ASSERTIONS)}."
    if check.rejected is not None and (len(asserted) > 1 or _places(check) or check.output):
        yield "`rejected` is about a whole case. Give it a check of its own, scoped by `case`."
    if _given(check, "epsilon", "relative") and not {"equals", "one_of"} & set(asserted):
        yield "a tolerance applies only to `equals` and `one_of`. Add one, or remove it."
    if check.class_ == "constraint" and _given(check, "epsilon", "relative"):
        yield '`class = "constraint"` is exact. Remove the tolerance or the class.'
    yield from _assertion_faults(check)


def _assertion_faults(check: Check) -> Iterator[str]:
    if any(bound is not None and bound.is_nan() for bound in (check.min, check.max)):
        yield "`min` and `max` cannot be nan. Give a number."
    elif check.min is not None and check.max is not None and check.min > check.max:
        yield "`min` is above `max`, so nothing can pass. Swap them."
    if check.one_of == ():
        yield "`one_of` is empty, so nothing can pass. List the values."
    if not _is_json([check.one_of, None if check.equals is UNSET else check.equals]):
        yield "a date or time cannot be compared with an output. Put it in quotes."
    if check.greater_than is not None:
        if not _places(check):
            yield "`greater_than` needs a `path`, `column` or `select` to compare. Add one."
        yield from _path_faults([check.greater_than] if check.path else [])
        yield from _selector_faults([check.greater_than] if check.select else [])


def _is_json(value: object) -> bool:
    if isinstance(value, dict):
        return all(map(_is_json, value.values()))
    if isinstance(value, list | tuple):
        return all(map(_is_json, value))
    return value is None or isinstance(value, str | int | float | Decimal)


def _given(scoped: Scoped, *names: str) -> list[str]:
    return [name.rstrip("_") for name in names if getattr(scoped, name) is not None]


def _places(scoped: Scoped) -> list[str]:
    return [name for name in ("path", "column", "select") if getattr(scoped, name)]


def _scope_faults(scoped: Scoped) -> Iterator[str]:
    if len(places := _places(scoped)) > 1:
        yield f"`{places[0]}` and `{places[1]}` cannot share an entry. Write one for each."
    yield from _path_faults(list(scoped.path))
    yield from _selector_faults(list(scoped.select))


def _path_faults(paths: list[str]) -> Iterator[str]:
    for path in paths:
        try:
            parse_path(path)
        except ValueError as error:
            yield (
                f"`{path}` is not a path: {error}. "
                'Write it like `cer`, `$.rows[*].cer` or `["a.b"]`.'
            )


def _selector_faults(selectors: list[str]) -> Iterator[str]:
    for selector in selectors:
        import cssselect

        try:
            cssselect.HTMLTranslator().css_to_xpath(selector)
        except cssselect.SelectorError as error:
            yield f"`{selector}` is not a CSS selector that can be used: {error}. Correct it."
        if re.search(r"\|(?!=)", re.sub(r"\"[^\"]*\"|'[^']*'|\\.", "", selector)):
            yield f"`{selector}` names a namespace. Select by local names alone."


def _range_faults(scoped: Scoped, *names: str) -> Iterator[str]:
    for name in _given(scoped, *names):
        value = getattr(scoped, name)
        if not value.is_finite() or value < 0 or (value and abs(value.adjusted()) > 300):
            yield f"`{name}` is {value}. Use 0, or a number from 1e-300 to 1e300."


def _value_faults(rule: Rule) -> Iterator[str]:
    for mask in rule.mask or ():
        try:
            re.compile(mask)
        except (re.error, OverflowError) as error:
            yield f"the mask `{mask}` is not a regular expression: {error}. Correct it."
    for name in ("key", "allow", "mask", "embedded_json"):
        if getattr(rule, name) in ((), {}):
            yield f"`{name}` is empty. Fill it in, or remove it."
    if not all(marker.strip() for marker in (rule.embedded_json or {}).values()):
        yield '`embedded_json` needs the text before each value, such as "const DATA =".'
    if rule.priority:
        order = rule.priority.order
        listed = isinstance(order, tuple) and 0 < len(order) == len(set(order))
        if not listed and order not in ("ascending", "descending"):
            yield '`priority.order` must list each value once, or be "descending" or "ascending".'


def _reading_faults(rule: Rule) -> Iterator[str]:
    if rule.format is not None and (fault := format_fault(rule.format)):
        yield fault
    given = rule.encoding
    for name in (given.legacy, given.rewrite) if isinstance(given, Encodings) else (given,):
        try:
            "a".encode("utf-8" if name is None else name)
        except (LookupError, ValueError):
            yield f"`{name}` is not a known encoding. Use a name such as utf-8, cp1252 or cp037."
    if rule.delimiter is not None and (len(rule.delimiter) != 1 or rule.delimiter in '"\r\n'):
        yield '`delimiter` must be one character, not a quote or line end. A tab is "\\t".'


def format_fault(name: str) -> str | None:
    if name in FORMATS:
        return None
    from importlib.metadata import entry_points

    known = [*FORMATS, *sorted(entry_points(group=COMPARATOR_GROUP).names)]
    if name in known:
        return None
    return (
        f"unknown format `{name}`{did_you_mean(name, known)} "
        f"Use one of {', '.join(known)}, or install the package that provides it."
    )


def _placement_faults(rule: Rule) -> Iterator[str]:
    for place in _places(rule):
        unfit = _given(rule, *_WHOLE_OUTPUT_ONLY)
        if unfit:
            yield f"`{unfit[0]}` is for a whole output. Move it to a rule without `{place}`."
        if place == "select":
            unfit = _given(rule, "key")
            unfit += [f"compare = {c!r}" for c in _COMPARED_IN_JSON if rule.compare == c]
        else:
            unfit = _given(rule, "attributes", "embedded_json")
        if place == "column":
            unfit += _given(rule, "key", "duplicates")
            unfit += [f"compare = {c!r}" for c in ("set", *_COMPARED_IN_JSON) if rule.compare == c]
        if unfit:
            yield f"`{unfit[0]}` does nothing at a `{place}`. Remove one of the two."


_COMPARED_IN_JSON = ("facts", "partition", "ranking")


def _combination_faults(rule: Rule) -> Iterator[str]:
    for option, comparator in _COMPARATOR_OF.items():
        if getattr(rule, option) is not None and rule.compare != comparator:
            yield f'`{option}` needs `compare = "{comparator}"` in the same rule. Add it.'
    clashes = _given(rule, *_NUMERIC) + ["class"] * (rule.class_ not in (None, "constraint"))
    if rule.compare == "ignore":
        clashes += _given(rule, "class_", "key", "duplicates", "allow", "mask", "attributes")
        clashes += [name for name in ("hard", "identical") if getattr(rule, name)]
    elif rule.compare in ("partition", "ranking"):
        clashes += _given(rule, "key", "duplicates")
    if clashes and rule.compare in ("exact", "ignore", *_COMPARED_IN_JSON):
        yield f'`{clashes[0]}` makes no sense with `compare = "{rule.compare}"`. Remove one.'
    if rule.class_ == "constraint" and (clashes or rule.hard is False):
        yield f'`class = "constraint"` is exact and hard. Remove `{[*clashes, "hard"][0]}`.'
    if rule.issue and (rule.hard is not None or rule.class_ == "constraint"):
        yield "a temporary rule cannot say what is `hard`. Remove `issue`, or split the rule."


def _freedoms(rule: Rule) -> Iterator[str]:
    for name in _FREEDOMS:
        if getattr(rule, name) is not None and getattr(rule, name) is not False:
            yield name.rstrip("_")
    loosens = {
        "compare": rule.compare not in (None, "exact"),
        "key": rule.key and (rule.path or _is_for_json(rule)),
        "duplicates": rule.duplicates == "ignore",
        "ordered": rule.ordered is False,
        "skip_rows": rule.skip_rows,
    }
    yield from (name for name, does in loosens.items() if does)


def _is_for_json(rule: Rule) -> bool:
    if rule.format:
        return rule.format in ("json", "jsonl")
    return any(name.lower().endswith((".json", ".jsonl", ".ndjson")) for name in rule.output)
