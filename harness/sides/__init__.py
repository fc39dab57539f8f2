"""Running one side on one case: commands, warm workers and their environment."""

from harness.sides.hooks import OwnCode, capturing_hook, is_python, measuring_hook, with_hook
from harness.sides.imports import imported_by, module_names
from harness.sides.legacy_files import files_of_legacy, full_path, own_names, work_tree_location
from harness.sides.location import THREAD_CAPS, Location, is_own_code, locate
from harness.sides.outputs import linked_into
from harness.sides.own_code import hidden_modules, python_files, reads_a_variable, search_path
from harness.sides.placeholders import misplaced_spreads, names_in, unknown_placeholders
from harness.sides.probe import Answer, Probe, ProbeLostError, can_be_probed
from harness.sides.proxying import proxied
from harness.sides.runner import Runner, never_started
from harness.sides.same_code import same_settings, same_when_run, unlike_variables, wrong_revision
from harness.sides.service.exchange import CapturedExchange
from harness.sides.service.stand_ins import without_secrets

__all__ = [
    "THREAD_CAPS",
    "Answer",
    "CapturedExchange",
    "Location",
    "OwnCode",
    "Probe",
    "ProbeLostError",
    "Runner",
    "can_be_probed",
    "capturing_hook",
    "files_of_legacy",
    "full_path",
    "hidden_modules",
    "imported_by",
    "is_own_code",
    "is_python",
    "linked_into",
    "locate",
    "measuring_hook",
    "misplaced_spreads",
    "module_names",
    "names_in",
    "never_started",
    "own_names",
    "proxied",
    "python_files",
    "reads_a_variable",
    "same_settings",
    "same_when_run",
    "search_path",
    "unknown_placeholders",
    "unlike_variables",
    "with_hook",
    "without_secrets",
    "work_tree_location",
    "wrong_revision",
]
