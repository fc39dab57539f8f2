"""Whether a rule or check that has the right types also makes sense."""

import re
from collections.abc import Iterator
from decimal import Decimal

from msgspec import UNSET

from harness.rules.json_path import parse_path
from harness.rules.options import GROUPINGS, OPTIONS, Encodings, Looser
from harness.rules.rule import ASSERTIONS, CLASS_EPSILON, Check, Rule, Scoped
from harness.rules.spelling_faults import spelling_faults


def rule_faults(rule: Rule) -> Iterator[str]:
    """Each thing that is wrong with a rule, with what to do about it."""
    yield from _scope_faults(rule)
    yield from _range_faults(rule, *(o.name for o, _ in rule.given() if o.type is Decimal))
    yield from _value_faults(rule)
    yield from _reading_faults(rule)
    yield from _placement_faults(rule)
    yield from _combination_faults(rule)
    yield from spelling_faults(rule)
    if not rule.options.keys() - {"issue"}:
        yield "this rule sets no option. Add one, such as `epsilon` or `compare`, or remove it."
    for option, value in rule.given():
        if option.frees(value) and not rule.why.strip():
            yield f'`{option.name}` needs a reason. Add `why = "…"` to this rule.'


def check_faults(check: Check) -> Iterator[str]:
    yield from _scope_faults(check)
    yield from _range_faults(check, "epsilon", "relative")
    asserted = check.assertions
    if not asserted:
        yield f"this check asserts nothing. Add one of: {', '.join(ASSERTIONS)}."
    narrowed = check.places or check.output or check.table
    if check.rejected is not None and (len(asserted) > 1 or narrowed):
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
        if not check.places:
            yield "`greater_than` needs a `path`, `column` or `select` to compare. Add one."
        yield from _path_faults([check.greater_than] if check.path else [])
        yield from selector_faults([check.greater_than] if check.select else [])


def _is_json(value: object) -> bool:
    if isinstance(value, dict):
        return all(map(_is_json, value.values()))
    if isinstance(value, list | tuple):
        return all(map(_is_json, value))
    return value is None or isinstance(value, str | int | float | Decimal)


def _given(scoped: Scoped, *names: str) -> list[str]:
    return [name for name in names if getattr(scoped, name) is not None]


def _scope_faults(scoped: Scoped) -> Iterator[str]:
    if len(places := scoped.place_kinds) > 1:
        yield f"`{places[0]}` and `{places[1]}` cannot share an entry. Write one for each."
    yield from _path_faults(list(scoped.path))
    yield from selector_faults(list(scoped.select))


def _path_faults(paths: list[str]) -> Iterator[str]:
    for path in paths:
        try:
            parse_path(path)
        except ValueError as error:
            yield (
                f"`{path}` is not a path: {error}. "
                'Write it like `cer`, `$.rows[*].cer` or `["a.b"]`.'
            )


def selector_faults(selectors: list[str]) -> Iterator[str]:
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
    for option, value in rule.given():
        if value in ((), {}) and option.looser is not Looser.WHEN_SHORTER:
            yield f"`{option.name}` is empty. Fill it in, or remove it."
    if not all(marker.strip() for marker in (rule.embedded_json or {}).values()):
        yield '`embedded_json` needs the text before each value, such as "const DATA =".'
    if rule.priority:
        order = rule.priority.order
        listed = isinstance(order, tuple) and 0 < len(order) == len(set(order))
        if not listed and order not in ("ascending", "descending"):
            yield '`priority.order` must list each value once, or be "descending" or "ascending".'


def _reading_faults(rule: Rule) -> Iterator[str]:
    given = rule.encoding
    for name in (given.legacy, given.rewrite) if isinstance(given, Encodings) else (given,):
        try:
            "a".encode("utf-8" if name is None else name)
        except (LookupError, ValueError):
            yield f"`{name}` is not a known encoding. Use a name such as utf-8, cp1252 or cp037."
    if rule.delimiter is not None and (len(rule.delimiter) != 1 or rule.delimiter in '"\r\n'):
        yield '`delimiter` must be one character, not a quote or line end. A tab is "\\t".'


def _placement_faults(rule: Rule) -> Iterator[str]:
    place = rule.place_kind
    for name in _given(rule, "format", "identical", "encoding") if rule.table else ():
        yield f"`{name}` is for a whole output. Move it to a rule without `table`."
    for option in (option for option, _ in rule.given() if place not in option.places):
        if option.places == ("whole",):
            yield f"`{option.name}` is for a whole output. Move it to a rule without `{place}`."
        yield f"`{option.name}` does nothing at a `{place}`. Remove one of the two."
    if rule.ordered is not None and "$" in map(str.strip, rule.path):
        yield "`ordered` at `$` is for a whole output. Move it to a rule without `path`."
    if rule.compare in {"select": GROUPINGS, "column": ("set", *GROUPINGS)}.get(place, ()):
        yield f"`compare = {rule.compare!r}` does nothing at a `{place}`. Remove one of the two."


def _combination_faults(rule: Rule) -> Iterator[str]:
    clash = '`{}` makes no sense with `compare = "{}"`. Remove one.'
    for option, value in rule.given():
        if (needed := option.needs_compare) and rule.compare != needed:
            yield f'`{option.name}` needs `compare = "{needed}"` in the same rule. Add it.'
        switched_off = option.looser is Looser.WHEN_UNSET and not value
        if rule.compare in option.clashes_with and not switched_off:
            yield clash.format(option.name, rule.compare)
    if rule.class_ in CLASS_EPSILON and rule.compare in OPTIONS["relative"].clashes_with:
        yield clash.format("class", rule.compare)
    numeric = [option.name for option, _ in rule.given() if option.numeric]
    if rule.class_ == "constraint" and (numeric or rule.hard is False):
        yield f'`class = "constraint"` is exact and hard. Remove `{[*numeric, "hard"][0]}`.'
    if rule.issue and (rule.hard is not None or rule.class_ == "constraint"):
        yield "a temporary rule cannot say what is `hard`. Remove `issue`, or split the rule."
