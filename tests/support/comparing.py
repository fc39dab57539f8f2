"""Comparing two small outputs under rules given as dicts."""

import json

from harness.config.tolerances import make_check, make_rule
from harness.formats.checks import check_outputs
from harness.formats.outputs import compare_outputs
from harness.formats.rulebook import Rulebook
from harness.model.output import Output
from harness.rules.rule import Tolerances


def book(*rules, checks=(), **options):
    made = [make_rule({"why": "test"} | rule, f"rule:{n}") for n, rule in enumerate(rules, 1)]
    checks = [make_check(check, f"check:{n}") for n, check in enumerate(checks, 1)]
    return Rulebook(Tolerances(tuple(made), tuple(checks)), **options)


def content(value):
    """Text and bytes as they are, and anything else as JSON."""
    if isinstance(value, bytes):
        return value
    return (value if isinstance(value, str) else json.dumps(value)).encode()


def compared(name, legacy, rewrite, *rules, **options):
    sides = {name: Output(content(legacy))}, {name: Output(content(rewrite))}
    return compare_outputs(*sides, book(*rules, **options))


def found(name, legacy, rewrite, *rules, **options):
    """The path and kind of each difference."""
    differences = compared(name, legacy, rewrite, *rules, **options).differences
    return [(difference.path, str(difference.kind)) for difference in differences]


def failed(name, rewrite, *checks, rules=(), **options):
    """The path and message of each failed check."""
    failures = check_outputs(
        {name: Output(content(rewrite))}, book(*rules, checks=checks), **options
    )
    return [(failure.path, failure.message) for failure in failures]


def told(name, legacy, rewrite, *rules):
    differences = compared(name, legacy, rewrite, *rules).differences
    return [(d.message, d.legacy, d.rewrite) for d in differences]
