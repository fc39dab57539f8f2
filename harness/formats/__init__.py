"""Outputs and rules in, differences out. Nothing here starts a process or prints."""

from harness.formats.base import Comparator, Format
from harness.formats.built_in import row_by_suffix
from harness.formats.canonical_form import canonical_forms
from harness.formats.case_ids import renaming_between, with_ids
from harness.formats.changes import PAST_EPSILON, Change
from harness.formats.checks import check_outputs
from harness.formats.confined_rules import confined, former_bytes, reaching_any
from harness.formats.context import Context
from harness.formats.cutting import Holds, cut_list, holds_with
from harness.formats.disk import compare_paths, draw_paths
from harness.formats.dump.sources import is_as_seeded, sqlite_tables
from harness.formats.dump.writing import SourceTable, fingerprints_of, write_dump
from harness.formats.frames.stored import as_plain_json
from harness.formats.json_data import DataFormat, JsonFormat
from harness.formats.markup.markers import json_markers
from harness.formats.members import with_members
from harness.formats.naming import paired, unpaired
from harness.formats.outputs import compare_outputs
from harness.formats.pinning import other_bytes, same_within, value_at, values_at
from harness.formats.reach import Reach, Target, targets
from harness.formats.reading import Reading
from harness.formats.registry import (
    add_format,
    every_format,
    format_faults,
    format_named,
    format_of,
    load_options,
    with_own_outputs,
)
from harness.formats.released import as_pinned
from harness.formats.rulebook import Rulebook
from harness.formats.scenes import draw, drawable
from harness.formats.shuffles import spreads_once_sorted
from harness.formats.sqlite.logs import SQLITE_SIDE_FILES, WithLogsApplied, with_logs_apart
from harness.formats.table.kinds import KindName
from harness.formats.text import LINES

__all__ = [
    "LINES",
    "PAST_EPSILON",
    "SQLITE_SIDE_FILES",
    "Change",
    "Comparator",
    "Context",
    "DataFormat",
    "Format",
    "Holds",
    "JsonFormat",
    "KindName",
    "Reach",
    "Reading",
    "Rulebook",
    "SourceTable",
    "Target",
    "WithLogsApplied",
    "add_format",
    "as_pinned",
    "as_plain_json",
    "canonical_forms",
    "check_outputs",
    "compare_outputs",
    "compare_paths",
    "confined",
    "cut_list",
    "draw",
    "draw_paths",
    "drawable",
    "every_format",
    "fingerprints_of",
    "format_faults",
    "format_named",
    "format_of",
    "former_bytes",
    "holds_with",
    "is_as_seeded",
    "json_markers",
    "load_options",
    "other_bytes",
    "paired",
    "reaching_any",
    "renaming_between",
    "row_by_suffix",
    "same_within",
    "spreads_once_sorted",
    "sqlite_tables",
    "targets",
    "unpaired",
    "value_at",
    "values_at",
    "with_ids",
    "with_logs_apart",
    "with_members",
    "with_own_outputs",
    "write_dump",
]  # fmt: skip
