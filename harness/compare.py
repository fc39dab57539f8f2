"""The names that a plugin for a format imports."""

from harness.diff import Found
from harness.formats import Change, Comparator, Context, DataFormat, Format
from harness.model import Output
from harness.rules import Looser, Option

__all__ = [
    "Change",
    "Comparator",
    "Context",
    "DataFormat",
    "Format",
    "Found",
    "Looser",
    "Option",
    "Output",
]
