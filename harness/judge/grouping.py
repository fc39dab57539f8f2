"""Many cases, read as a few causes."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from harness.model import Allowance, Cause, Difference, Kind, Verdict
from harness.results import CaseResult

_SHOWN_AS_DIFFERENCES = (
    Cause.LOGIC_FIDELITY_GAP,
    Cause.INTENTIONAL_REGRESSION,
    Cause.NUMERIC_RESIDUE,
    Cause.REAL_INSTABILITY,
)


class Group(Struct, kw_only=True):
    """Differences of one kind at one pattern. Its example is the case with the smallest input."""

    suite: str
    output: str
    pattern: str
    kind: Kind
    cause: Cause
    issue: int | None
    example: Difference
    example_case: str
    example_bytes: int
    cases: int = 0
    differences: int = 0


class Problem(Struct, kw_only=True):
    """Cases that failed for one reason other than a difference from the baseline."""

    suite: str
    verdict: Verdict
    cause: Cause
    text: str
    example: CaseResult
    cases: int = 0


class Summary:
    """Reads each result once and keeps only totals and examples."""

    def __init__(self, results: Iterable[CaseResult]) -> None:
        self.verdicts: dict[str, Counter[Verdict]] = defaultdict(Counter)
        self.causes: Counter[tuple[Verdict, Cause | None]] = Counter()
        self.hints: dict[str, Counter[str]] = defaultdict(Counter)
        self.stale: Counter[int] = Counter()
        self._groups: dict[tuple[object, ...], Group] = {}
        self._problems: dict[tuple[object, ...], Problem] = {}
        self._allowances: dict[str, dict[tuple[str, ...], Allowance]] = defaultdict(dict)
        for result in results:
            self._add(result)

    @property
    def total(self) -> int:
        return self.causes.total()

    @property
    def groups(self) -> list[Group]:
        """Open causes before accepted ones, and the largest first."""
        return sorted(self._groups.values(), key=lambda g: (g.issue is not None, -g.cases))

    @property
    def problems(self) -> list[Problem]:
        return sorted(self._problems.values(), key=lambda problem: -problem.cases)

    def allowances(self, suite: str) -> list[Allowance]:
        return sorted(self._allowances[suite].values(), key=lambda a: (-a.share, -a.count))

    def _add(self, result: CaseResult) -> None:
        self.verdicts[result.suite][result.verdict] += 1
        self.causes[result.verdict, result.cause] += 1
        if result.hints or result.stale:
            self.hints[result.suite].update(result.hints)
            self.stale.update(result.stale)
        if result.problem and result.cause:
            self._add_problem(result, result.cause)
        if result.cause in _SHOWN_AS_DIFFERENCES:
            self._add_differences(result, result.cause)
        for allowance in result.allowances:
            self._add_allowance(self._allowances[result.suite], allowance)

    def _add_problem(self, result: CaseResult, cause: Cause) -> None:
        key = (result.suite, cause, result.problem.partition("\n")[0])
        problem = self._problems.get(key)
        if problem is None or result.input_bytes < problem.example.input_bytes:
            problem = self._problems[key] = Problem(
                suite=result.suite,
                verdict=result.verdict,
                cause=cause,
                text=result.problem,
                example=replace(result, differences=(), allowances=(), movements=()),
                cases=problem.cases if problem else 0,
            )
        problem.cases += 1

    def _add_differences(self, result: CaseResult, cause: Cause) -> None:
        seen = set()
        for found in result.differences:
            own_cause = Cause.INTENTIONAL_REGRESSION if found.issue else cause
            key = (result.suite, found.output, found.pattern, found.kind, own_cause, found.issue)
            group = self._groups.get(key)
            if group is None or result.input_bytes < group.example_bytes:
                group = self._groups[key] = Group(
                    suite=result.suite,
                    output=found.output,
                    pattern=found.pattern,
                    kind=found.kind,
                    cause=own_cause,
                    issue=found.issue,
                    example=found,
                    example_case=result.case,
                    example_bytes=result.input_bytes,
                    cases=group.cases if group else 0,
                    differences=group.differences if group else 0,
                )
            group.differences += 1
            group.cases += key not in seen
            seen.add(key)

    @staticmethod
    def _add_allowance(known: dict[tuple[str, ...], Allowance], new: Allowance) -> None:
        key = (new.rule, new.option, new.output, new.pattern)
        if old := known.get(key):
            nearest_its_bound = max(old, new, key=lambda allowance: allowance.share)
            largest = max(old.largest, new.largest)
            new = replace(nearest_its_bound, count=old.count + new.count, largest=largest)
        known[key] = new
