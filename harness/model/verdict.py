"""The answers that a case can get, and the reason for each."""

from enum import StrEnum


class Verdict(StrEnum):
    FIDELITY_OK = "FIDELITY_OK"
    CANONICAL_DIVERGENCE = "CANONICAL_DIVERGENCE"
    NON_DETERMINISTIC = "NON_DETERMINISTIC"
    INCONCLUSIVE_TOOLING = "INCONCLUSIVE_TOOLING"

    @property
    def is_judged(self) -> bool:
        """Whether it says how the rewrite compares with its baseline. The other two cannot say."""
        return self in (Verdict.FIDELITY_OK, Verdict.CANONICAL_DIVERGENCE)

    def meaning(self, cause: "Cause | None" = None) -> str:
        """The name in plain words, as every report prints it."""
        own = _VERDICT_MEANINGS[self]
        return own + _CAUSE_MEANINGS[cause] if cause else own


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


_VERDICT_MEANINGS = {
    Verdict.FIDELITY_OK: "the rewrite matches the baseline",
    Verdict.CANONICAL_DIVERGENCE: "the rewrite differs from the baseline",
    Verdict.NON_DETERMINISTIC: "one side gave two different results for the same input",
    Verdict.INCONCLUSIVE_TOOLING: "it is not known whether the rewrite matches",
}
_CAUSE_MEANINGS = {
    Cause.PREREQUISITE_MISSING: ", because something that a side needs is missing",
    Cause.CORPUS_CHANGED: ", because a case, fixture or revision is not the one that was locked",
    Cause.SAME_CODE: ", because both sides ran the same code",
    Cause.FIXTURE_MISMATCH: ", because a side's requests do not fit the recorded ones",
    Cause.REPLAY_ERROR: ", because a side crashed or ran out of time",
    Cause.OUTPUT_UNREADABLE: ", because an output could not be read",
    Cause.NOTHING_COMPARED: ", because too little was compared",
    Cause.NUMERIC_RESIDUE: ", though only in numbers, and within their tolerance",
    Cause.REAL_INSTABILITY: ", and no rule allows for that",
    Cause.CANONICAL_ABSENT: ", because there is no valid snapshot to compare it with",
    Cause.EPSILON_PROD_UNMEASURED: ", because a rule needs noise that has not been measured",
    Cause.ENV_PARITY_UNVERIFIED: ", because the sides' environments could not be compared",
    Cause.ENV_PARITY_GAP: " in the environment that it ran in",
    Cause.INTENTIONAL_REGRESSION: ", but for differences that an exception accepts",
    Cause.LOGIC_FIDELITY_GAP: " in what it does, or it fails a check",
}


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
