"""Notes on why two texts differ. One names a rule only if that rule would make the two equal."""

import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from harness.rules import Policy
from harness.values import BY_VALUE, Tolerance

LAST_DIGITS = Tolerance.of(relative=Decimal("1e-13"))
"""As far as two ways of adding up the same floats usually come apart."""

NumberPairs = Sequence[tuple[bytes, bytes]]


def unseen_change(legacy: str, rewrite: str) -> str:
    """Names a change that is hard to see."""
    if legacy.replace("\r\n", "\n") == rewrite.replace("\r\n", "\n"):
        return "only the line ends inside it differ (CRLF and LF)"
    if "".join(legacy.split()) == "".join(rewrite.split()):
        return "only whitespace differs"
    if unicodedata.normalize("NFC", legacy) == unicodedata.normalize("NFC", rewrite):
        return "only the Unicode normal form differs (composed and decomposed accents)"
    return ""


def reaching_numbers(pairs: NumberPairs, policy: Policy, option: str) -> str:
    """For texts that differ only in these numbers, which `option` would have read as numbers."""
    if policy.compare == "exact" or policy.in_fact:
        return ""

    def are_within(tolerance: Tolerance) -> bool:
        return all(a == b or tolerance.holds(a, b) for a, b in pairs)

    if policy.tolerance:
        reached = f"only numbers in it differ: the tolerance reaches them with `{option}`"
        return reached if are_within(policy.tolerance) else ""
    if are_within(BY_VALUE):
        return f"the same numbers, spelt another way: `{option}` with `epsilon = 0` compares values"
    if are_within(LAST_DIGITS):
        return f"only last digits differ: `{option}` with `relative = 1e-13` allows that"
    return ""
