"""Running one side on one case: commands, warm workers and their environment."""

from harness.sides.imports import module_names
from harness.sides.legacy_files import files_of_legacy, full_path, own_names, work_tree_location
from harness.sides.location import THREAD_CAPS, Location, is_own_code, locate
from harness.sides.outputs import linked_into
from harness.sides.own_code import hidden_modules, python_files, reads_a_variable, search_path
from harness.sides.placeholders import misplaced_spreads, names_in, unknown_placeholders
from harness.sides.runner import Runner
from harness.sides.same_code import same_settings, same_when_run, unlike_variables, wrong_revision

__all__ = [
    "THREAD_CAPS", "Location", "Runner", "files_of_legacy", "full_path", "hidden_modules",
    "is_own_code", "linked_into", "locate", "misplaced_spreads", "module_names", "names_in",
    "own_names", "python_files", "reads_a_variable", "same_settings", "same_when_run",
    "search_path", "unknown_placeholders", "unlike_variables", "work_tree_location",
    "wrong_revision",
]  # fmt: skip
