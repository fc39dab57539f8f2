"""The answers that a case can get, and the reason for each."""

from enum import StrEnum


class Verdict(StrEnum):
    FIDELITY_OK = "FIDELITY_OK"
    CANONICAL_DIVERGENCE = "CANONICAL_DIVERGENCE"
    NON_DETERMINISTIC = "NON_DETERMINISTIC"
    INCONCLUSIVE_TOOLING = "INCONCLUSIVE_TOOLING"


class Cause(StrEnum):
    """Why a case got its verdict."""

    PREREQUISITE_MISSING = "prerequisite_missing"
    CORPUS_CHANGED = "corpus_changed"
    SAME_CODE = "same_code"
    FIXTURE_MISMATCH = "fixture_mismatch"
    REPLAY_ERROR = "replay_error"
    OUTPUT_UNREADABLE = "output_unreadable"
    NOTHING_COMPARED = "nothing_compared"
    NUMERIC_RESIDUE = "numeric_residue"
    REAL_INSTABILITY = "real_instability"
    CANONICAL_ABSENT = "canonical_absent"
    EPSILON_PROD_UNMEASURED = "epsilon_prod_unmeasured"
    ENV_PARITY_UNVERIFIED = "env_parity_unverified"
    ENV_PARITY_GAP = "env_parity_gap"
    INTENTIONAL_REGRESSION = "intentional_regression"
    LOGIC_FIDELITY_GAP = "logic_fidelity_gap"


class Doubt(StrEnum):
    """A reason to think that a passing suite compared less than its author meant."""

    CONSTANT_OUTPUT = "constant_output"
    UNCHANGED_INPUT = "unchanged_input"
    WROTE_ELSEWHERE = "wrote_elsewhere"
    SHARED_CODE = "shared_code"
    MOSTLY_REFUSED = "mostly_refused"
    UNUSED_FIXTURES = "unused_fixtures"
    UNKNOWN_PLACEHOLDER = "unknown_placeholder"
    UNUSED_RULE = "unused_rule"
    SKIPPED_FILES = "skipped_files"
    IDENTICAL_BUT_UNREADABLE = "identical_but_unreadable"
