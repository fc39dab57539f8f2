"""Many cases, read as a few causes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from harness.model import Allowance, CaseResult, Cause, Difference, Kind, Verdict
from harness.verdict.table_totals import TableTotals
from harness.verdict.wildcards import Elements, Wildcards, is_markup

_SHOWN_AS_DIFFERENCES = (
    Cause.LOGIC_FIDELITY_GAP,
    Cause.INTENTIONAL_REGRESSION,
    Cause.NUMERIC_RESIDUE,
    Cause.REAL_INSTABILITY,
)
_MOST_APART = 200
"""Problems of one cause, or places of one rule, that are told apart. The rest count as one."""
_MOST_PLACES = 50
_OTHER_PLACES = "(other places)"
_OTHER_PROBLEMS = "other problems, each in its own words"


class _GroupKey(NamedTuple):
    suite: str
    output: str
    pattern: str
    kind: Kind
    cause: Cause
    issue: int | None
    message: str
    """In markup, where an element and its text have one place."""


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
    places: dict[str, int] = {}
    """How many differences were at each of the first narrower patterns that it stands for."""


class Problem(Struct, kw_only=True):
    """Cases that failed for one reason other than a difference from the baseline."""

    suite: str
    verdict: Verdict
    cause: Cause
    text: str
    example: CaseResult
    cases: int = 0


class Summary:
    """Keeps only totals and examples. Where there are differences it reads the results twice:
    once to learn which keys are data, and once to count."""

    def __init__(self, results: Iterable[CaseResult]) -> None:
        self.verdicts: dict[str, Counter[Verdict]] = defaultdict(Counter)
        self.causes: Counter[tuple[Verdict, Cause | None]] = Counter()
        self.hints: dict[str, Counter[str]] = defaultdict(Counter)
        self.stale: Counter[int] = Counter()
        self.tables = TableTotals()
        self._groups: dict[_GroupKey, Group] = {}
        self._problems: dict[tuple[str, Cause], dict[str, Problem]] = defaultdict(dict)
        self._allowances: dict[tuple[str, ...], dict[object, Allowance]] = defaultdict(dict)
        self._wildcards = Wildcards()
        self._elements: dict[str, Elements] = defaultdict(Elements)
        results = list(results) if isinstance(results, Iterator) else results
        for result in results:
            self._add(result)
        self._wildcards.settle()
        if any(cause in _SHOWN_AS_DIFFERENCES for _, cause in self.causes):
            self._group(results)

    @property
    def total(self) -> int:
        return self.causes.total()

    @property
    def groups(self) -> list[Group]:
        """Open causes before accepted ones, and the largest first."""
        return sorted(self._groups.values(), key=lambda g: (g.issue is not None, -g.cases))

    @property
    def problems(self) -> list[Problem]:
        found = [problem for known in self._problems.values() for problem in known.values()]
        return sorted(found, key=lambda problem: -problem.cases)

    def allowances(self, suite: str) -> list[Allowance]:
        rules = [known for key, known in self._allowances.items() if key[0] == suite]
        found = [allowance for known in rules for allowance in known.values()]
        return sorted(found, key=lambda a: (-a.share, -a.count))

    def group_of(self, result: CaseResult, found: Difference) -> Group | None:
        """The very member of `groups` that counts this difference of one of the results."""
        if result.cause not in _SHOWN_AS_DIFFERENCES:
            return None
        return self._groups.get(self._key(result, found))

    def problem_of(self, result: CaseResult) -> Problem | None:
        """The very member of `problems` that counts one of the results."""
        if not (result.problem and result.cause):
            return None
        known = self._problems[result.suite, result.cause]
        return known.get(result.problem.partition("\n")[0]) or known.get(_OTHER_PROBLEMS)

    def _add(self, result: CaseResult) -> None:
        self.verdicts[result.suite][result.verdict] += 1
        self.causes[result.verdict, result.cause] += 1
        if result.hints or result.stale:
            self.hints[result.suite].update(result.hints)
            self.stale.update(result.stale)
        if result.tables:
            self.tables.add(result)
        if result.problem and result.cause:
            self._add_problem(result, result.cause)
        if result.cause in _SHOWN_AS_DIFFERENCES:
            self._wildcards.learn(result.suite, ((d.output, d.pattern) for d in result.differences))
            if in_markup := list(filter(is_markup, result.differences)):
                self._elements[result.suite].learn(in_markup)
        for allowance in result.allowances:
            self._add_allowance(result.suite, allowance)

    def _add_problem(self, result: CaseResult, cause: Cause) -> None:
        known, text = self._problems[result.suite, cause], result.problem
        key = text.partition("\n")[0]
        if key not in known and len(known) >= _MOST_APART:
            key, text = _OTHER_PROBLEMS, f"{_OTHER_PROBLEMS}\n{text}"
        problem = known.get(key)
        if problem is None or result.input_bytes < problem.example.input_bytes:
            problem = known[key] = Problem(
                suite=result.suite,
                verdict=result.verdict,
                cause=cause,
                text=text,
                example=replace(result, differences=(), allowances=(), movements=()),
                cases=problem.cases if problem else 0,
            )
        problem.cases += 1

    def _add_allowance(self, suite: str, new: Allowance) -> None:
        known = self._allowances[suite, new.rule, new.option]
        if (new.output, new.pattern) not in known and len(known) >= _MOST_APART:
            new = replace(new, output="*", pattern=_OTHER_PLACES)
        if old := known.get((new.output, new.pattern)):
            nearest_its_bound = max(old, new, key=lambda allowance: allowance.share)
            largest = max(old.largest, new.largest)
            new = replace(nearest_its_bound, count=old.count + new.count, largest=largest)
        known[new.output, new.pattern] = new

    def _group(self, results: Iterable[CaseResult]) -> None:
        for result in results:
            if result.cause in _SHOWN_AS_DIFFERENCES:
                self._add_differences(result)
        for key, group in self._groups.items():
            if key.message and len(group.places) == 1:
                (group.pattern,) = group.places

    def _key(self, result: CaseResult, found: Difference) -> _GroupKey:
        assert result.cause
        output, pattern = self._wildcards.place(result.suite, found.output, found.pattern)
        message = found.message if is_markup(found) else ""
        if message:
            pattern = self._elements[result.suite].place(found)
        cause = Cause.INTENTIONAL_REGRESSION if found.issue else result.cause
        return _GroupKey(result.suite, output, pattern, found.kind, cause, found.issue, message)

    def _add_differences(self, result: CaseResult) -> None:
        alike: dict[tuple[object, ...], list[Difference]] = defaultdict(list)
        for found in result.differences:
            alike[found.output, found.pattern, found.kind, found.message, found.issue].append(found)
        seen = set()
        for first, *others in alike.values():
            key = self._key(result, first)
            group = self._with_example(key, result, first)
            count = sum(found.count for found in (first, *others))
            group.differences += count
            group.cases += key not in seen
            seen.add(key)
            if first.pattern in group.places or len(group.places) < _MOST_PLACES:
                group.places[first.pattern] = group.places.get(first.pattern, 0) + count

    def _with_example(self, key: _GroupKey, result: CaseResult, found: Difference) -> Group:
        group = self._groups.get(key)
        if group is None:
            group = self._groups[key] = Group(
                suite=key.suite,
                output=key.output,
                pattern=key.pattern,
                kind=key.kind,
                cause=key.cause,
                issue=key.issue,
                example=found,
                example_case=result.case,
                example_bytes=result.input_bytes,
            )
        elif result.input_bytes < group.example_bytes:
            group.example, group.example_case = found, result.case
            group.example_bytes = result.input_bytes
        return group
