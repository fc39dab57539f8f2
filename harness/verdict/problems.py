"""Cases that failed for a reason other than a difference from the baseline, by that reason."""

from collections import defaultdict

from msgspec import Struct
from msgspec.structs import replace

from harness.model import CaseResult, Cause, Verdict
from harness.verdict.crashes import crash_of

_MOST_APART = 200
"""Families of one cause that are told apart. The rest count as one."""
_MOST_VARIANTS = 8
_OTHER_PROBLEMS = "other problems, each in its own words"
_EVERY_VARIANT = ""
_TOLD_BY_TRANSCRIPT = (Cause.REPLAY_ERROR, Cause.NOTHING_COMPARED, Cause.PREREQUISITE_MISSING)


class Problem(Struct, kw_only=True, eq=False):
    """Cases that failed for one reason. Its example is the one with the smallest input."""

    suite: str
    verdict: Verdict
    cause: Cause
    text: str
    """For a crash, its first line ends with the error that the example printed."""
    example: CaseResult
    cases: int = 1

    @property
    def shows_transcript(self) -> bool:
        """Whether how the example ran, and what it printed, helps to find the reason."""
        return self.cause in _TOLD_BY_TRANSCRIPT


class Problems:
    """Crashes are told apart by their error, and anything else by its first line."""

    def __init__(self) -> None:
        self._families: dict[tuple[str, Cause], dict[str, dict[str, Problem]]] = defaultdict(dict)

    def largest_first(self) -> list[Problem]:
        families = (family for known in self._families.values() for family in known.values())
        found = [problem for variants in families for problem in variants.values()]
        return sorted(found, key=lambda problem: -problem.cases)

    def of(self, result: CaseResult) -> Problem | None:
        """The very problem that counts one of the results."""
        if not (result.problem and result.cause):
            return None
        known = self._families[result.suite, result.cause]
        family, variant, _ = _identify(result)
        variants = known.get(family) or known.get(_OTHER_PROBLEMS, {})
        return variants.get(variant) or variants.get(_EVERY_VARIANT)

    def add(self, result: CaseResult, cause: Cause) -> None:
        known = self._families[result.suite, cause]
        family, variant, text = _identify(result)
        if family not in known and len(known) >= _MOST_APART:
            family, variant, text = _OTHER_PROBLEMS, _EVERY_VARIANT, f"{_OTHER_PROBLEMS}\n{text}"
        variants = known.setdefault(family, {})
        if _EVERY_VARIANT in variants:
            variant = _EVERY_VARIANT
        example = replace(
            result, differences=(), stable_differences=(), allowances=(), movements=()
        )
        new = Problem(
            suite=result.suite, verdict=result.verdict, cause=cause, text=text, example=example
        )
        variants[variant] = _joined([variants[variant], new]) if variant in variants else new
        if len(variants) > _MOST_VARIANTS:
            known[family] = {_EVERY_VARIANT: _joined(list(variants.values()))}


def _identify(result: CaseResult) -> tuple[str, str, str]:
    """Its family, its variant within that, and its text."""
    first, end, rest = result.problem.partition("\n")
    crash = crash_of(result)
    if crash is None:
        return first, _EVERY_VARIANT, result.problem
    return crash.family, crash.signature, _with_error(first, crash.error) + end + rest


def _with_error(problem: str, error: str) -> str:
    """`rewrite raised KeyError: 'a'`, which does not name the exception twice."""
    name, colon, message = error.partition(":")
    if problem.endswith(f" raised {name.rpartition('.')[2]}"):
        return problem + colon + message
    return f"{problem}: {error}"


def _joined(problems: list[Problem]) -> Problem:
    smallest = min(problems, key=lambda problem: problem.example.input_bytes)
    return replace(smallest, cases=sum(problem.cases for problem in problems))
