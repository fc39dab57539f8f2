"""Both values of whatever the rules let through in one case.

A run only counts them. So the case is run again, and compared once more without each freedom.
"""

import glob
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing

from msgspec.structs import replace

from harness.config import Project, Selection
from harness.errors import ConfigError
from harness.formats import Rulebook
from harness.model import Allowance, CaseResult, Comparison, Difference, Outcome
from harness.pipeline import Assignment, Findings, Job, Judging, make_plan
from harness.rules import Rule
from harness.system.scratch import scratch_folder
from harness.verdict import compare_outcomes

_TOLERANCE = frozenset({"epsilon", "relative", "noise", "class"})
_IDS = frozenset({"id", "ids"})

_Freedom = frozenset[str]
"""Names of options, and values of `compare`, that are taken away together."""


def with_allowed(project: Project, earlier: CaseResult, *, live: bool) -> CaseResult:
    """The case's new result. If it could be judged, its differences are those that were allowed."""
    selection = Selection(suites=(glob.escape(earlier.suite),), cases=(glob.escape(earlier.name),))
    plan = make_plan(project, selection, only={(earlier.suite, earlier.case)})
    tasks = plan.tasks.get(earlier.suite)
    if not tasks:
        raise ConfigError(f"{earlier.name} is no longer a case. Use `harness run` again first.")
    repeats = 2 if project.suites[earlier.suite].baseline == "expected" else 1
    assignment = Assignment(project=project, suites=plan.suites, repeats=repeats, live=live)
    with scratch_folder() as scratch, closing(Job(_Allowing, assignment, scratch)) as job:
        return job.do(tasks).results[0]


class _Allowing(Judging):
    _allowed: tuple[Difference, ...] = ()

    def compare(self, baseline: Outcome, run: Outcome, rulebook: Rulebook) -> Comparison:
        comparison = super().compare(baseline, run, rulebook)
        self._allowed = tuple(_let_through(baseline, run, rulebook, comparison))
        return comparison

    def result(self, findings: Findings) -> CaseResult:
        result = findings.conclude()
        if not result.verdict.is_judged:
            return result
        count = sum(found.count for found in self._allowed)
        return replace(result, differences=self._allowed, difference_count=count)


def _let_through(
    baseline: Outcome, run: Outcome, rulebook: Rulebook, comparison: Comparison
) -> Iterator[Difference]:
    """A freedom is taken from every rule at once, or a wider rule would stand in for another."""
    rules = {rule.origin: rule for rule in rulebook.rules}
    uses: dict[_Freedom, list[Allowance]] = defaultdict(list)
    for allowance in comparison.allowances:
        if allowance.rule in rules:
            uses[_freedom(rules[allowance.rule], allowance.option)].append(allowance)
    known = set(map(_identity, comparison.differences))
    for freedom, allowances in uses.items():
        stricter = rulebook.with_rules(_without(rule, freedom) for rule in rulebook.rules)
        for found in compare_outcomes(baseline, run, stricter).differences:
            if _identity(found) not in known:
                known.add(_identity(found))
                note = f"let through by {_granted_by(found, allowances)}"
                yield replace(found, detail=note, rule=None)


def _freedom(rule: Rule, option: str) -> _Freedom:
    """Where the rule does not name the option itself, all that the rule frees."""
    for together in (_TOLERANCE, _IDS):
        if option in together:
            return together
    freed = {_name(each.name, value) for each, value in rule.given() if each.frees(value)}
    return frozenset({option} if option in freed | rule.options.keys() else freed - {"issue"})


def _without(rule: Rule, freedom: _Freedom) -> Rule:
    return rule.keeping(lambda option: _name(option.name, rule.options[option.name]) not in freedom)


def _name(option: str, value: object) -> str:
    return str(value) if option == "compare" else option


def _identity(found: Difference) -> tuple[object, ...]:
    return found.output, found.path, found.kind, found.legacy_json, found.rewrite_json


def _granted_by(found: Difference, allowances: list[Allowance]) -> str:
    """The use at its very place, or else those above it, or else all that it could be."""
    in_output = [each for each in allowances if each.output == found.output] or allowances
    at = [each for each in in_output if each.pattern == found.pattern]
    above = [each for each in in_output if found.pattern.startswith(each.pattern)]
    uses = (f"`{each.option}` ({each.rule})" for each in at or above or in_output)
    return " or ".join(dict.fromkeys(uses))
