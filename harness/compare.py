"""The names that a comparator plugin imports."""

from harness.formats import Comparator, Context

__all__ = ["Comparator", "Context"]
