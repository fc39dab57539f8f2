"""`harness audit`: tests the tolerances on the baseline's outputs. The rewrite does not run."""

import re
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from random import Random

from msgspec import Struct
from msgspec.structs import replace

from harness.config import (
    Project,
    Selection,
    contract_tolerances,
    expected_json,
    read_contract,
    result_name,
)
from harness.errors import ConfigError, likely_meant
from harness.formats import Reach, Reading, Rulebook, Target, compare_outputs, targets, with_members
from harness.frozen import tolerances_digest
from harness.model import OBSERVABLES, CaseResult, Cause, Output, Outputs
from harness.pipeline import (
    Assignment,
    Findings,
    Plan,
    Progress,
    Snapshots,
    Task,
    Work,
    do_locally,
    last_run,
    make_plan,
)
from harness.rules import Encodings, Renames, Rule, in_scope
from harness.triage.planting import Trial, plant, with_rules

PLANTED_CASES = 5
"""Of each suite. Every case is searched for what the rules name."""
_MOST_NAMES = 5000
_WORD = re.compile(r"[.#]?[\w-]+")


class Survey(Struct):
    """What the baseline of one case showed."""

    outputs: dict[str, bool] = {}
    """Each with whether anything in it is compared."""
    reached: set[Target] = set()
    names: set[tuple[str, str]] = set()
    trials: list[Trial] = []


class Audit(Struct):
    trials: dict[str, Counter[Trial]] = {}
    """By suite."""
    dead: dict[Target, str | None] = {}
    """Each with the nearest real name."""
    blind: list[tuple[str, str]] = []
    """The suite and name of each output in which nothing is compared."""
    unsound: list[CaseResult] = []
    """Cases that gave no baseline."""
    unjudged: int = 0
    """Rules that matched nothing here, but also apply to cases that were not looked at."""

    @property
    def planted(self) -> int:
        return sum(trials.total() for trials in self.trials.values())

    @property
    def misses(self) -> list[tuple[str, Trial, int]]:
        everything = [(s, *item) for s, trials in self.trials.items() for item in trials.items()]
        return [(suite, trial, count) for suite, trial, count in everything if not trial.caught]

    @property
    def caught(self) -> int:
        return self.planted - sum(count for _, _, count in self.misses)

    def falls_short(self, share: float) -> bool:
        return bool(self.planted) and self.caught / self.planted < share

    def exit_code(self, min_caught: float) -> int:
        unexplained = any(not trial.rules for _, trial, _ in self.misses)
        if self.dead or self.blind or unexplained or self.falls_short(min_caught):
            return 1
        return 3 if self.unsound or not self.planted else 0


class Auditing(Work[tuple[CaseResult, Survey]]):
    def __init__(self, assignment: Assignment, suite: str, scratch: Path) -> None:
        super().__init__(assignment, suite, scratch)
        self._frozen = Snapshots(assignment.project, self.suite)
        self._book = _reading_legacy(self.books.baseline)
        self._reach = Reach(self.books.baseline.rules)
        self._survey = Survey()

    def investigate(self, findings: Findings) -> None:
        outputs, book = self._baseline(findings)
        outputs = {} if findings.evidence.faults else with_members(outputs, book)
        for name in sorted(outputs):
            self._examine(findings.task, book, name, outputs)

    def result(self, findings: Findings) -> tuple[CaseResult, Survey]:
        survey, self._survey = self._survey, Survey()
        absent = Cause.CANONICAL_ABSENT in findings.problems
        return findings.conclude() if absent else findings.conclude_alone(), survey

    def _baseline(self, findings: Findings) -> tuple[Outputs, Rulebook]:
        case = findings.task.case
        if self.suite.baseline == "expected":
            contract = read_contract(case)
            book = self.books.including(contract_tolerances(contract, self.suite)).baseline
            name = result_name(self.suite)
            return {name: Output(expected_json(case))} if contract.expects_fields else {}, book
        if self.suite.baseline == "snapshot":
            reference = self._frozen.reference(findings)
            return reference.outcome.outputs if reference else {}, self._book
        outcome = self.sides.execute(findings, "legacy")
        findings.require_outputs(outcome)
        return outcome.outputs, self._book

    def _examine(self, task: Task, book: Rulebook, name: str, outputs: Outputs) -> None:
        rules, survey, content = book.for_output(name), self._survey, outputs[name]
        compared = compare_outputs({name: content}, {name: content}, book).compared
        survey.outputs[name] = bool(compared)
        with Reading(rules, "legacy") as reading:
            document = None if rules.skipped else reading.read(content, "legacy")
            self._reach.look(rules, reading.documents)
        survey.reached |= self._reach.found
        if task.position < PLANTED_CASES and document is not None:
            survey.names.update(reading.format.names(document))
            random = Random(f"{self.assignment.project.seed} {task.case.id} {name}")
            survey.trials += plant(book, name, outputs, document, random)


def audit(
    project: Project, selection: Selection, jobs: int | None, progress: Progress | None = None
) -> Audit:
    plan = make_plan(project, selection)
    tasks = {suite: _shuffled(listed, project.seed) for suite, listed in plan.tasks.items()}
    found, count = Audit({suite: Counter() for suite in tasks}), 0
    seen: dict[str, Survey] = defaultdict(Survey)
    assignment = Assignment(project=project, suites=plan.suites, repeats=1)
    with closing(do_locally(Auditing, assignment, tasks, jobs)) as batches:
        for done in batches:
            for result, survey in done.results:
                found.unsound += [] if result.passed else [result]
                found.trials[done.suite].update(survey.trials)
                _add(seen[done.suite], survey)
            count += len(done.results)
            if progress is not None:
                progress(count, len(found.unsound), plan.size)
    found.blind = [(suite, name) for suite in tasks for name in _blind(seen[suite], found, suite)]
    _find_dead(project, _wholly_seen(project, plan, found), seen, found)
    return found


def _reading_legacy(book: Rulebook) -> Rulebook:
    """Both sides of an audit are the baseline's, so both are in its encoding."""
    rules = [
        replace(r, options=r.options | {"encoding": r.encoding.legacy})
        if isinstance(r.encoding, Encodings)
        else r
        for r in book.rules
    ]
    if Renames(rules).reuses_names:  # Or an output would differ from itself, and catch everything.
        rules = [rule.keeping(lambda option: option.name != "renamed") for rule in rules]
    return with_rules(book, rules)


def _shuffled(tasks: list[Task], seed: int) -> list[Task]:
    """Changes are planted in the first positions."""
    drawn = Random(seed).sample(tasks, len(tasks))
    return [replace(task, position=position) for position, task in enumerate(drawn)]


def _add(known: Survey, new: Survey) -> None:
    for name, compared in new.outputs.items():
        known.outputs[name] = compared or known.outputs.get(name, False)
    known.reached |= new.reached
    known.names |= new.names


def _blind(seen: Survey, found: Audit, suite: str) -> list[str]:
    """A mask can leave an output as uncompared as an ignore, which shows as no catch at all."""
    trials = found.trials[suite]
    never = {trial.output for trial in trials} - {trial.output for trial in trials if trial.caught}
    blind = {name for name, compared in seen.outputs.items() if not compared or name in never}
    # `(files)` may hold nothing but the one line end that a rule frees.
    return sorted(blind - {each.output for each in OBSERVABLES.values() if not each.is_content})


def _wholly_seen(project: Project, plan: Plan, found: Audit) -> set[str]:
    """A contract holds only some of a result's fields, so it cannot show that one is absent."""
    whole = {
        name for name, suite in plan.suites.items() if suite.selected_cases == suite.corpus_cases
    }
    partial = {name for name in whole if project.suites[name].baseline == "expected"}
    return whole - partial - {result.suite for result in found.unsound}


def _find_dead(project: Project, whole: set[str], seen: dict[str, Survey], found: Audit) -> None:
    alive = {target for survey in seen.values() for target in survey.reached}
    for rule in (rule for rule in project.tolerances.rules if rule.issue is None):
        for glob in rule.suite:
            if not any(in_scope(name, (glob,)) for name in project.suites):
                found.dead[Target(rule.origin, "suite", glob)] = likely_meant(glob, project.suites)
        missing = [t for t in targets(rule) if t not in alive and t.option != "option"]
        suites = [name for name in project.suites if in_scope(name, rule.suite)]
        if not (missing and suites) or _is_about_the_rewrite(project, rule, missing):
            continue
        if not whole.issuperset(suites):
            found.unjudged += 1
            continue
        no_output = not any(target.option == "output" for target in alive & {*targets(rule)})
        for target in missing:
            if target.option == "output" or not (rule.output and no_output):
                found.dead[target] = _nearest(target, [seen[name] for name in suites])


def _is_about_the_rewrite(project: Project, rule: Rule, missing: list[Target]) -> bool:
    """What only the rewrite writes is in no baseline. The last run knows whether it was there."""
    if rule.allow:
        return True
    if rule.compare != "ignore":
        return False
    try:
        run = last_run(project.root)
    except ConfigError:
        return False
    if not run.provenance or run.provenance.tolerances_digest != tolerances_digest(project):
        return False
    allowances = [a for suite in run.summary.verdicts for a in run.summary.allowances(suite)]
    used = " ".join(f"{a.output} {a.pattern}" for a in allowances if a.rule == rule.origin)
    words = [re.findall(r"\w+", target.name) for target in missing]
    return bool(used) and all(each and each[-1] in used for each in words)


def _nearest(target: Target, surveys: list[Survey]) -> str | None:
    """The target with each unknown word in it replaced by the real name most like it."""
    if target.option == "output":
        known = {name for survey in surveys for name in survey.outputs}
    else:
        known = {name for s in surveys for option, name in s.names if option == target.option}
    names = sorted(known)[:_MOST_NAMES]
    if target.option in ("output", "table", "column"):
        nearest = likely_meant(target.name, names)
    else:
        words = _WORD if target.option == "select" else re.compile(r"[^\W\d][\w-]*")
        nearest = words.sub(lambda found: likely_meant(found[0], names) or found[0], target.name)
    return None if nearest == target.name else nearest
