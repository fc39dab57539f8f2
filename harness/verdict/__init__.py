"""Pure decisions: a case's verdict, and the causes that many cases share."""

from harness.verdict.decide import FAULTS, Determinism, Evidence, Match, Parity, decide_verdict
from harness.verdict.doubts import (
    FEWEST_ALIKE,
    MOST_NAMED,
    NO_CHANGE_SINCE,
    OTHER_BYTES,
    OWN_COMMIT,
    Doubts,
    doubt_notices,
    doubted,
)
from harness.verdict.grouping import Summary
from harness.verdict.groups import Group
from harness.verdict.harm import Harm, harm_of
from harness.verdict.observed import unobserved_differences, with_shared_observations
from harness.verdict.outcomes import (
    OUTCOME,
    Stability,
    compare_outcomes,
    distinct,
    judge_stability,
    pinned_ending,
)
from harness.verdict.parity import ParityFinding, judge_parity
from harness.verdict.problems import Problem
from harness.verdict.run import Run, UnsoundCasesError, as_result
from harness.verdict.slowdown import FLOOR_SECONDS, is_too_slow, slowdown_notice, slowdown_notices
from harness.verdict.table_totals import TableTotal, differing_tables
from harness.verdict.wildcards import Wildcards, is_markup, tip

__all__ = [
    "FAULTS", "FEWEST_ALIKE", "FLOOR_SECONDS", "MOST_NAMED", "NO_CHANGE_SINCE", "OTHER_BYTES",
    "OUTCOME", "OWN_COMMIT",
    "Determinism", "Doubts", "Evidence", "Group", "Harm", "Match", "Parity", "ParityFinding",
    "Problem", "Run", "Stability", "Summary", "TableTotal", "UnsoundCasesError", "Wildcards",
    "as_result", "compare_outcomes", "decide_verdict", "differing_tables", "distinct",
    "doubt_notices", "doubted", "harm_of", "is_markup", "is_too_slow", "judge_parity",
    "judge_stability", "pinned_ending", "slowdown_notice", "slowdown_notices", "tip",
    "unobserved_differences", "with_shared_observations",
]  # fmt: skip
