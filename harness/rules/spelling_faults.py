"""Whether a rule's options for equal spellings make sense."""

import re
from collections import Counter
from collections.abc import Iterator

from harness.rules.policy import names_ids
from harness.rules.rule import Rule

_SPELLINGS = ("same", "null_is_absent", "ignore_case", "trim", "renamed", "ids")


def spelling_faults(rule: Rule) -> Iterator[str]:
    """Each thing that is wrong with them, with what to do about it."""
    yield from _group_faults(rule)
    yield from _rename_faults(rule.renamed or {})
    yield from _id_faults(rule)
    if rule.timezone is not None and not _is_zone(rule.timezone):
        yield f'`{rule.timezone}` is not a known time zone. Use a name such as "Europe/Paris".'
    if rule.class_ == "constraint":
        for name in (name for name in _SPELLINGS if rule.options.get(name)):
            yield f'`class = "constraint"` is exact and hard. Remove `{name}`.'


def _group_faults(rule: Rule) -> Iterator[str]:
    def as_compared(text: str) -> str:
        text = text.strip() if rule.trim else text
        return text.casefold() if rule.ignore_case else text

    groups = rule.same or ()
    if any(len(set(group)) < 2 for group in groups):
        yield 'each group of `same` needs two texts or more, as in `same = [["Y", "true"]]`.'
    members = Counter(text for group in groups for text in {*map(as_compared, group)})
    for text in sorted(text for text, count in members.items() if count > 1):
        yield f"`{text}` is in two groups of `same`. Join the groups, or take it out of one."


def _rename_faults(renamed: dict[str, str]) -> Iterator[str]:
    for old in (old for old, new in renamed.items() if old == new):
        yield f"`renamed` gives `{old}` the name that it has. Write the rewrite's name for it."
    for new in (new for new, count in Counter(renamed.values()).items() if count > 1):
        yield f"`renamed` gives two keys the name `{new}`. Give each a rule with its own `path`."


def _id_faults(rule: Rule) -> Iterator[str]:
    if rule.namespace is not None and not names_ids(rule):
        yield '`namespace` needs `ids` or `compare = "id"` in the same rule. Add one.'
    for regex in rule.ids or ():
        try:
            re.compile(regex)
        except (re.error, OverflowError) as error:
            yield f"`{regex}` in `ids` is not a regular expression: {error}. Correct it."
        if not regex:
            yield "`ids` holds an empty expression, which matches no id. Fill it in."


def _is_zone(name: str) -> bool:
    from zoneinfo import ZoneInfo

    try:
        ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        return False
    return True
