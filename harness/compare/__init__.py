"""Outputs and rules in, differences out. Nothing here starts a process or prints."""

from harness.compare.checks import check_outputs
from harness.compare.disk import compare_paths
from harness.compare.essence import essences
from harness.compare.findings import WHOLE
from harness.compare.limits import MAX_FILE_BYTES
from harness.compare.outputs import compare_outputs
from harness.compare.pins import other_bytes, same_within, value_at
from harness.compare.policy import Purpose
from harness.compare.protocol import UNKNOWN, Comparator, Context
from harness.compare.rulebook import Rulebook, format_of
from harness.compare.shuffles import spreads_once_sorted

__all__ = [
    "MAX_FILE_BYTES",
    "UNKNOWN",
    "WHOLE",
    "Comparator",
    "Context",
    "Purpose",
    "Rulebook",
    "check_outputs",
    "compare_outputs",
    "compare_paths",
    "essences",
    "format_of",
    "other_bytes",
    "same_within",
    "spreads_once_sorted",
    "value_at",
]
