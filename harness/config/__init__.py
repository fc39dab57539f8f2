"""The two TOML files and the corpora they name, as validated, immutable settings."""

from harness.config.calls import CALL, builders_of
from harness.config.contracts import (
    check_contracts,
    contract_tolerances,
    expected_json,
    read_contract,
    result_name,
)
from harness.config.corpus import LINE_SUFFIXES, list_cases
from harness.config.database import Database
from harness.config.database_sides import seed_path
from harness.config.demands import require_demands_in_force
from harness.config.destinations import require_outside_corpora
from harness.config.fixtures import files_at, fixture_files, fixture_places
from harness.config.json_schemas import json_schema
from harness.config.observing import asked_for, in_sight, made_strict
from harness.config.project import TOLERANCES, find_config, load_project
from harness.config.schema import (
    parse_json,
    parse_toml,
    read_json,
    read_text,
    require_version,
    validate,
)
from harness.config.selection import Selection, case_matches, narrow, select_suites
from harness.config.service import READING_METHODS
from harness.config.service_cases import read_conversation
from harness.config.settings import Project, Side, Suite
from harness.config.suite_table import SUITE_NAME
from harness.config.tolerances import load_tolerances, make_rule, parse_tolerances

__all__ = [
    "CALL", "LINE_SUFFIXES", "READING_METHODS", "SUITE_NAME", "TOLERANCES", "Database", "Project",
    "Selection", "Side", "Suite", "asked_for", "builders_of", "case_matches", "check_contracts",
    "contract_tolerances", "expected_json", "files_at", "find_config", "fixture_files",
    "fixture_places", "in_sight", "json_schema", "list_cases", "load_project", "load_tolerances",
    "made_strict", "make_rule", "narrow", "parse_json", "parse_tolerances", "parse_toml",
    "read_contract", "read_conversation", "read_json", "read_text", "require_demands_in_force",
    "require_outside_corpora", "require_version", "result_name", "seed_path", "select_suites",
    "validate",
]  # fmt: skip
