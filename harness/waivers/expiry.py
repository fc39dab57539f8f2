"""Exceptions that have expired, or whose differences have gone."""

from collections.abc import Iterator
from typing import Literal

from harness.config import Project
from harness.frozen import frozen_digest, tolerances_digest
from harness.model import CaseResult, Cause, Notice, Verdict
from harness.rules import Rule, in_scope
from harness.verdict import Run
from harness.waivers.every_case import claim_in_any_case
from harness.waivers.ledger import Entry, Pin, read_ledger, utc_today
from harness.wording import counted


def ledger_notices(
    project: Project, run: Run, level: Literal["warning", "failure"] = "warning"
) -> Iterator[Notice]:
    """One for each exception that has expired or gone stale, and each rule that lacks one."""
    today, ledger = utc_today(), read_ledger(project.root)
    for rule in project.tolerances.rules:
        if rule.issue and (rule.issue not in ledger or ledger[rule.issue].status != "open"):
            yield Notice(
                "warning",
                f"{rule.origin} is not in force: there is no open exception #{rule.issue}\n"
                "remove the rule; `harness except --path P --epsilon E` adds both together",
            )
    for issue, entry in ledger.items():
        command = f"harness except --issue {issue}"
        if entry.has_expired(today):
            yield Notice(
                level,
                f"exception #{issue} expired on {entry.expires}, and accepts nothing\n"
                f"renew it with `{command} --expires DATE`, or end it with --promote or --revoke",
            )
        elif entry.in_force(today) and (how := _staleness(project, run, entry)):
            yield Notice(
                level,
                f"exception #{issue} is stale: {how}\n"
                f"drop what has gone with `{command} --prune`, or end it with --revoke",
            )


def was_compared(result: CaseResult) -> bool:
    return result.verdict is Verdict.FIDELITY_OK or result.cause is Cause.LOGIC_FIDELITY_GAP


def idle_rules(project: Project, run: Run, issue: int) -> list[Rule]:
    """The issue's temporary rules that let nothing through, in a run of all they apply to."""
    rules = [rule for rule in project.tolerances.rules if rule.issue == issue]
    if not rules or not run.provenance:
        return []
    if run.provenance.tolerances_digest != tolerances_digest(project):
        return []
    used = {found.rule for result in run.cases for found in result.differences if found.issue}
    return [rule for rule in rules if rule.origin not in used and ran_in_full(project, run, rule)]


def idle_pins(project: Project, run: Run, entry: Entry) -> list[Pin]:
    """The entry's pins for every case that accepted nothing, in a run of all of their suite."""
    general = [pin for pin in entry.pins if pin.every_case]
    if not general or not is_of_this_ledger(project, run):
        return []
    suites = {suite for suite in {pin.suite for pin in general} if compared_in_full(run, {suite})}
    idle = [pin for pin in general if pin.suite in suites or pin.suite not in project.suites]
    for result in run.cases:
        if own := [pin for pin in idle if pin.suite == result.suite]:
            is_cut = result.difference_count > len(result.differences)
            used = (
                own if is_cut else claim_in_any_case(own, result.case, result.differences).values()
            )
            idle = [pin for pin in idle if pin not in used]
    return idle


def is_of_this_ledger(project: Project, run: Run) -> bool:
    """Whether nothing in `frozen/` has changed since the run."""
    return bool(run.provenance and run.provenance.frozen_digest == frozen_digest(project.root))


def ran_in_full(project: Project, run: Run, rule: Rule) -> bool:
    """Whether every case that the rule applies to was compared."""
    return compared_in_full(run, {name for name in project.suites if in_scope(name, rule.suite)})


def compared_in_full(run: Run, suites: set[str]) -> bool:
    records = run.provenance.suites if run.provenance else {}
    compared = sum(result.suite in suites and was_compared(result) for result in run.cases)
    return suites <= records.keys() and compared == sum(records[s].corpus_cases for s in suites)


def _staleness(project: Project, run: Run, entry: Entry) -> str:
    if cases := run.summary.stale[entry.issue]:
        example = next(result.name for result in run.cases if entry.issue in result.stale)
        return f"a difference that it accepts has gone from {counted(cases, 'case')} ({example})"
    if unused := idle_pins(project, run, entry):
        return f"no case of {unused[0].suite} has the change that it accepts at {unused[0].path}"
    idle = idle_rules(project, run, entry.issue)
    return f"its rule at {idle[0].origin} lets nothing through" if idle else ""
