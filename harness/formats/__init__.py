"""Outputs and rules in, differences out. Nothing here starts a process or prints."""

from harness.formats.base import Comparator, Context, Format
from harness.formats.canonical_form import canonical_forms
from harness.formats.changes import PAST_EPSILON
from harness.formats.checks import check_outputs
from harness.formats.cutting import cut_file, cut_folder
from harness.formats.disk import compare_paths
from harness.formats.markup.document import Document
from harness.formats.outputs import compare_outputs
from harness.formats.pinning import other_bytes, same_within, value_at
from harness.formats.planted import changes_in
from harness.formats.reading import Reading
from harness.formats.rulebook import OutputRules, Rulebook, format_of
from harness.formats.shuffles import spreads_once_sorted
from harness.formats.table.layout import Table

__all__ = [
    "PAST_EPSILON", "Comparator", "Context", "Document", "Format", "OutputRules", "Reading",
    "Rulebook", "Table", "canonical_forms", "changes_in", "check_outputs", "compare_outputs",
    "compare_paths", "cut_file", "cut_folder", "format_of", "other_bytes", "same_within",
    "spreads_once_sorted", "value_at",
]  # fmt: skip
