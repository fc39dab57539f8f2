"""Many cases, read as a few causes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec.structs import replace

from harness.model import Allowance, CaseResult, Cause, Difference, Verdict
from harness.verdict.folding import drawing_of, fold
from harness.verdict.groups import Group, GroupCounts, GroupKey, Sighting
from harness.verdict.harm import Harm, harm_of
from harness.verdict.problems import Problem, Problems
from harness.verdict.table_totals import TableTotals
from harness.verdict.wildcards import Elements, Wildcards, is_markup

_BETWEEN_RUNS = (Cause.NUMERIC_RESIDUE, Cause.REAL_INSTABILITY)
_SHOWN_AS_DIFFERENCES = (Cause.LOGIC_FIDELITY_GAP, Cause.INTENTIONAL_REGRESSION, *_BETWEEN_RUNS)
_MOST_APART = 200
"""Places of one rule that are told apart. The rest count as one."""
_OTHER_PLACES = "(other places)"
_REMEMBERED_PLACES = 4096


class Summary:
    """Keeps only totals and examples. Where there are differences it reads the results again:
    the first time it learns which keys are data, and then it counts."""

    def __init__(self, results: Iterable[CaseResult]) -> None:
        self.verdicts: dict[str, Counter[Verdict]] = defaultdict(Counter)
        self.causes: Counter[tuple[Verdict, Cause | None]] = Counter()
        self.hints: dict[str, Counter[str]] = defaultdict(Counter)
        self.stale: Counter[int] = Counter()
        self.tables = TableTotals()
        self.groups: list[Group] = []
        """One for each kind of difference at each pattern: open ones first, then the largest."""
        self.folded: list[Group] = []
        """The causes that people read, the worst first. They are split by harm and then folded,
        and include what is stable in an unstable case."""
        self._groups, self._parts = GroupCounts(split=False), GroupCounts(split=True)
        self._folded_into: dict[Group, Group] = {}
        self._differing: Counter[str] = Counter()
        self._problems = Problems()
        self._allowances: dict[tuple[str, ...], dict[object, Allowance]] = defaultdict(dict)
        self._wildcards = Wildcards()
        self._place = lru_cache(_REMEMBERED_PLACES)(self._wildcards.place)
        self._elements: dict[str, Elements] = defaultdict(Elements)
        results = list(results) if isinstance(results, Iterator) else results
        for result in results:
            self._add(result)
        self._wildcards.settle()
        if self._differing:
            self._count(results)
            self._fold(results)

    @property
    def total(self) -> int:
        return self.causes.total()

    @property
    def problems(self) -> list[Problem]:
        return self._problems.largest_first()

    @property
    def ranked(self) -> list[Problem | Group]:
        """Every cause once, in the order of every report. A side that failed is the worst harm.

        That two runs differ is no cause of its own: the groups between them say where.
        """
        explained = {(group.suite, group.cause) for group in self.folded}
        problems = [each for each in self.problems if (each.suite, each.cause) not in explained]
        return [*problems, *self.folded]

    def allowances(self, suite: str) -> list[Allowance]:
        rules = [known for key, known in self._allowances.items() if key[0] == suite]
        found = [allowance for known in rules for allowance in known.values()]
        return sorted(found, key=lambda a: (-a.share, -a.count))

    def group_of(self, result: CaseResult, found: Difference) -> Group | None:
        """The very member of `groups` that counts this difference of one of the results."""
        if result.cause not in _SHOWN_AS_DIFFERENCES:
            return None
        return self._groups.get(self._key(result, found, result.cause))

    def folded_of(self, result: CaseResult, found: Difference) -> Group | None:
        """The very member of `folded` that counts this one of a result's `differences`."""
        if result.cause not in _SHOWN_AS_DIFFERENCES:
            return None
        return self._folded_at(self._key(result, found, result.cause))

    def problem_of(self, result: CaseResult) -> Problem | None:
        """The problem that counts one of the results."""
        return self._problems.of(result)

    def causes_of(self, result: CaseResult) -> list[Problem | Group]:
        """The very members of `ranked` that count one of the results."""
        if groups := self._folded_in(result):
            return [*sorted(groups, key=lambda group: group.rank)]
        problem = self.problem_of(result)
        return [problem] if problem else []

    def _add(self, result: CaseResult) -> None:
        self.verdicts[result.suite][result.verdict] += 1
        self.causes[result.verdict, result.cause] += 1
        if result.hints or result.stale:
            self.hints[result.suite].update(result.hints)
            self.stale.update(result.stale)
        if result.tables:
            self.tables.add(result)
        if result.problem and result.cause:
            self._problems.add(result, result.cause)
        if result.cause in _SHOWN_AS_DIFFERENCES:
            self._learn(result.suite, result.differences + result.stable_differences)
        for allowance in result.allowances:
            self._add_allowance(result.suite, allowance)

    def _learn(self, suite: str, differences: tuple[Difference, ...]) -> None:
        self._differing[suite] += 1
        self._wildcards.learn(suite, ((found.output, found.pattern) for found in differences))
        if in_markup := list(filter(is_markup, differences)):
            self._elements[suite].learn(in_markup)

    def _add_allowance(self, suite: str, new: Allowance) -> None:
        known = self._allowances[suite, new.rule, new.option]
        if (new.output, new.pattern) not in known and len(known) >= _MOST_APART:
            new = replace(new, output="*", pattern=_OTHER_PLACES)
        if old := known.get((new.output, new.pattern)):
            nearest_its_bound = max(old, new, key=lambda allowance: allowance.share)
            largest = max(old.largest, new.largest)
            new = replace(nearest_its_bound, count=old.count + new.count, largest=largest)
        known[new.output, new.pattern] = new

    def _count(self, results: Iterable[CaseResult]) -> None:
        for result in results:
            if sightings := self._sightings(result):
                self._parts.add(result, sightings)
                own = (s for s in sightings if s.key.cause is result.cause or s.key.issue)
                self._groups.add(result, own)
        self.groups = sorted(self._groups.finish(), key=lambda g: (g.issue is not None, -g.cases))

    def _fold(self, results: Iterable[CaseResult]) -> None:
        folded = fold(sorted(self._parts.finish(), key=lambda group: group.rank))
        self._folded_into = {member: group for group in folded for member in group.members}
        # Members need not have the same cases, and to remember theirs would take memory for each.
        unsure = [g for g in folded if g.members and g.cases < self._differing[g.suite]]
        if unsure:
            cases = Counter(group for result in results for group in self._folded_in(result))
            for group in unsure:
                group.cases = cases[group]
        self.folded = sorted(folded, key=lambda group: group.rank)

    def _folded_in(self, result: CaseResult) -> list[Group]:
        groups = (self._folded_at(sighting.key) for sighting in self._sightings(result))
        return [group for group in dict.fromkeys(groups) if group]

    def _folded_at(self, key: GroupKey) -> Group | None:
        part = self._parts.get(key)
        return part and self._folded_into.get(part, part)

    def _sightings(self, result: CaseResult) -> list[Sighting]:
        if result.cause not in _SHOWN_AS_DIFFERENCES:
            return []
        return [
            *self._alike(result, result.differences, result.cause),
            *self._alike(result, result.stable_differences, Cause.LOGIC_FIDELITY_GAP),
        ]

    def _alike(
        self, result: CaseResult, differences: Iterable[Difference], cause: Cause
    ) -> Iterator[Sighting]:
        alike: dict[tuple[object, ...], list[Difference]] = defaultdict(list)
        for each in differences:
            harm = _harm(each, cause)
            alike[each.output, each.pattern, each.kind, each.message, each.issue, harm].append(each)
        for found in alike.values():
            key = self._key(result, found[0], cause)
            yield Sighting(key, found[0], sum(each.count for each in found))

    def _key(self, result: CaseResult, found: Difference, cause: Cause) -> GroupKey:
        output, pattern = self._place(result.suite, found.output, found.pattern)
        message = drawing = ""
        if is_markup(found):
            message, pattern = found.message, self._elements[result.suite].place(found)
            drawing = drawing_of(found, pattern)
        return GroupKey(
            *(result.suite, output, pattern, found.kind),
            cause=Cause.INTENTIONAL_REGRESSION if found.issue else cause,
            issue=found.issue,
            message=message,
            harm=_harm(found, cause),
            problem=result.problem if cause in _BETWEEN_RUNS else "",
            drawing=drawing,
        )


def _harm(found: Difference, cause: Cause) -> Harm:
    """Between two runs of one side neither is the baseline, so nothing is lost or added."""
    harm = harm_of(found)
    return Harm.CHANGED if cause in _BETWEEN_RUNS and harm is not Harm.BROKEN else harm
