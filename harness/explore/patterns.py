"""Texts that a regular expression in a side's code matches, or nearly matches."""

import importlib
import re
import warnings
from random import Random
from typing import Any

# The standard library has no public way to a pattern's tree.
_parser = importlib.import_module("re._parser")
_LOOKS_LIKE_ONE = re.compile(r"\\[dswDSW.]|\[.+]|\(.*[|?].*\)|[.)][*+]|\{\d")
_MEMBERS = {"DIGIT": "0123456789٣", "SPACE": "  \t\n\xa0", "WORD": "abzAZ09_é"}
_ANY = "ab Z09.-_/é"

Pattern = Any
"""As the parser gives it: a sequence of operators, each with its operand."""


def parsed(text: str) -> Pattern | None:
    """`None` unless the text seems meant as a pattern."""
    if not _LOOKS_LIKE_ONE.search(text):
        return None
    with warnings.catch_warnings(action="ignore"):
        try:
            return _parser.parse(text, re.VERBOSE if "\n " in text else 0)
        except (re.error, OverflowError, RecursionError):
            return None


def example(pattern: Pattern, random: Random) -> str:
    return "".join(_part(str(operator), operand, random) for operator, operand in pattern)


def _part(operator: str, operand: Any, random: Random) -> str:
    match operator:
        case "LITERAL":
            return chr(operand)
        case "RANGE":
            return chr(random.choice([*operand, random.randint(*operand)]))
        case "CATEGORY":
            return random.choice(_MEMBERS.get(str(operand).removeprefix("CATEGORY_"), _ANY))
        case "IN" if str(operand[0][0]) != "NEGATE":
            return example([random.choice(operand)], random)
        case "IN" | "ANY" | "NOT_LITERAL":
            return random.choice(_ANY)
        case "BRANCH":
            return example(random.choice(operand[1]), random)
        case "SUBPATTERN":
            return example(operand[-1], random)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            least, most, inner = operand
            edge = most + random.randint(0, 1) if 1 < most < 100 else least
            count = random.choice([least, edge, min(most, least + random.randint(1, 3))])
            return "".join(example(inner, random) for _ in range(min(count, 100)))
    return ""
