"""Differences in which one side may have nothing at all."""

from harness.model import Kind
from harness.values import ABSENT, Value


def kind_between(legacy: Value, rewrite: Value) -> Kind:
    """Whether something was added, removed or changed, given its two unequal values."""
    if legacy is ABSENT:
        return Kind.ADDED
    return Kind.REMOVED if rewrite is ABSENT else Kind.CHANGED


def one_sided(kind: Kind, value: Value) -> tuple[Value, Value]:
    """Legacy's value and the rewrite's, for something that was removed or added."""
    return (value, ABSENT) if kind is Kind.REMOVED else (ABSENT, value)
