"""Notes on two cells of text that spell numbers, naming the rule that would make them equal."""

import re

from harness.diff import LAST_DIGITS, reaching_numbers
from harness.rules import Policy
from harness.values import BY_VALUE, read_number

_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")


def number_hint(legacy: bytes, rewrite: bytes) -> str:
    """For a column that has no tolerance, and so is compared as text."""
    if BY_VALUE.holds(legacy, rewrite):
        return "the same number, spelt another way: `epsilon = 0` compares values alone"
    if LAST_DIGITS.holds(legacy, rewrite):
        return (
            "only the last digits differ: cells are text until a `column` rule gives an `epsilon`"
        )
    return ""


def comma_hint(legacy: str, rewrite: str, policy: Policy) -> str:
    """For cells such as `7,25`. In two like `1,250` the comma may as well group thousands."""
    if "," not in legacy + rewrite or all(map(_THOUSANDS.fullmatch, (legacy, rewrite))):
        return ""
    ours, theirs = read_number(legacy, ","), read_number(rewrite, ",")
    return reaching_numbers([(ours, theirs)], policy, 'decimal = ","') if ours and theirs else ""
