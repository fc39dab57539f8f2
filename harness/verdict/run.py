"""A finished run, and the exit code that it earns."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from harness.model import CaseResult, Cause, Comparison, Notice, Provenance, Verdict
from harness.verdict.decide import exit_code
from harness.verdict.grouping import Summary


class Run:
    """A finished run. `cases` can be iterated again and again, and is read from disk each time."""

    def __init__(
        self,
        cases: Iterable[CaseResult],
        provenance: Provenance | None = None,
        notices: Iterable[Notice] = (),
        folder: Path | None = None,
    ) -> None:
        self.cases = cases
        self.provenance = provenance
        self.notices = list(notices)
        self.folder = folder

    @cached_property
    def summary(self) -> Summary:
        return Summary(self.cases)

    @property
    def exit_code(self) -> int:
        levels = {notice.level for notice in self.notices}
        code = exit_code(verdict for verdict, _ in self.summary.causes)
        if "failure" in levels:
            return 1
        return 3 if code == 0 and "inconclusive" in levels else code

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    def __bool__(self) -> bool:
        """Or `assert harness.run()` would always pass."""
        raise TypeError("a Run is neither true nor false. Use its `passed`.")


class UnsoundCasesError(Exception):
    """Evidence was not stored, because of the cases in `run`."""

    def __init__(self, cases: list[CaseResult]) -> None:
        self.run = Run(sorted(cases, key=lambda result: result.position))


def as_result(comparison: Comparison, name: str) -> CaseResult:
    """A comparison of two files, as the one case of a run."""
    verdict, cause, problem = Verdict.FIDELITY_OK, None, ""
    if comparison.differences:
        verdict, cause = Verdict.CANONICAL_DIVERGENCE, Cause.LOGIC_FIDELITY_GAP
    elif not comparison.equal:
        verdict, cause = Verdict.INCONCLUSIVE_TOOLING, Cause.NOTHING_COMPARED
        problem = "nothing was compared: there is no file, or the rules ignore everything"
    return CaseResult(
        suite="compare",
        case=name,
        position=0,
        verdict=verdict,
        cause=cause,
        problem=problem,
        difference_count=comparison.difference_count,
        differences=comparison.differences,
        allowances=comparison.allowances,
        movements=comparison.movements,
        tables=comparison.tables,
    )
