"""Finding a function under `isolation = "worker"`, or a kept server, that remembers earlier cases.

Which cases share a worker depends on how the work is split, and with enough jobs none do. So the
worker that repeats a case is first given a past that is the same for every split.
"""

from collections.abc import Callable, Sequence

from harness.config import Suite
from harness.model import Case, Cause, SideName
from harness.pipeline.findings import Findings
from harness.pipeline.rulebooks import Rulebooks
from harness.sides import Runner
from harness.verdict import Determinism, decide_verdict

_LEAST_CASES = 2
_SECONDS = 0.5
_RECHECKS = 3
_ADVICE = 'verdicts can then change with --jobs: remove the state, or set isolation = "case"'
_MAY_KEEP_STATE = f"a side may keep state from the cases that its worker ran before; {_ADVICE}"
_KEEPS_STATE = f"run alone, the rewrite gives another result: it may keep state; {_ADVICE}"
_SURVIVES_RESET = (
    "a server may keep state that its `reset` does not clear, such as the next id; "
    "clear that too, or remove `reset` to get a new server for each execution"
)


def shares_a_worker(suite: Suite, name: SideName) -> bool:
    side = suite.side(name)
    if side is None:
        return False
    if side.service is not None:
        is_kept = side.service.reset is not None or suite.isolation == "worker"
        return is_kept and side.service.url is None and not side.database
    return side.kind == "function" and suite.isolation == "worker"


def give_a_past(runner: Runner, sample: Sequence[Case], current: Case) -> None:
    """Runs other cases and drops their outcomes. Each is judged when its own turn comes."""
    spent = 0.0
    for count, case in enumerate((case for case in sample if case.id != current.id), 1):
        outcome = runner.run(case)
        spent += outcome.seconds
        if outcome.ending == "timeout" or (count >= _LEAST_CASES and spent > _SECONDS):
            return


class StateHints:
    """Says of a failing case that state left by earlier cases is, or may be, the cause."""

    def __init__(self, books: Rulebooks, isolated_rewrite: Callable[[], Runner]) -> None:
        self._books = books
        self._isolated_rewrite = isolated_rewrite
        self._rechecks_left = _RECHECKS

    def add_to(self, findings: Findings) -> None:
        if not any(shares_a_worker(findings.suite, side) for side in findings.outcomes):
            return
        cause = decide_verdict(findings.evidence).cause
        by_isolation = findings.suite.isolation == "worker"
        if cause in (Cause.REAL_INSTABILITY, Cause.NUMERIC_RESIDUE):
            findings.hints += (_MAY_KEEP_STATE if by_isolation else _SURVIVES_RESET,)
        elif cause in (Cause.LOGIC_FIDELITY_GAP, Cause.REPLAY_ERROR) and self._differs(findings):
            findings.hints += (_KEEPS_STATE,)

    def _differs(self, findings: Findings) -> bool:
        """Only a job's first failures are run alone, since that can cost a whole import each."""
        warm = findings.outcomes.get("rewrite")
        if not self._rechecks_left or findings.suite.isolation != "worker":
            return False
        if not shares_a_worker(findings.suite, "rewrite"):
            return False
        if warm is None or warm.ending in ("timeout", ""):
            return False
        self._rechecks_left -= 1
        alone = self._isolated_rewrite().run(findings.task.case)
        if "error" in (warm.status, alone.status):
            return alone.status != "error"
        return self._books.stability("rewrite", [warm, alone]).determinism is Determinism.UNSTABLE
