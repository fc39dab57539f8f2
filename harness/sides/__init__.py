"""Running one side on one case: commands, warm workers and their environment."""

from harness.sides.imports import module_names
from harness.sides.legacy_files import files_of_legacy, full_path, own_names, work_tree_location
from harness.sides.location import THREAD_CAPS, is_own_code, locate
from harness.sides.outputs import linked_into
from harness.sides.placeholders import names_in
from harness.sides.runner import Runner
from harness.sides.same_code import same_settings, same_when_run, wrong_revision

__all__ = [
    "THREAD_CAPS", "Runner", "files_of_legacy", "full_path", "is_own_code", "linked_into", "locate",
    "module_names", "names_in", "own_names", "same_settings", "same_when_run", "work_tree_location",
    "wrong_revision",
]  # fmt: skip
