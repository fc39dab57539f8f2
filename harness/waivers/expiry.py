"""Exceptions that have expired, or whose differences have gone."""

from collections.abc import Iterator
from typing import Literal

from harness.config import Project
from harness.frozen import tolerances_digest
from harness.model import CaseResult, Cause, Notice, Verdict
from harness.rules import Rule, in_scope
from harness.verdict import Run
from harness.waivers.ledger import Entry, read_ledger, utc_today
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


def ran_in_full(project: Project, run: Run, rule: Rule) -> bool:
    """Whether every case that the rule applies to was compared."""
    records = run.provenance.suites if run.provenance else {}
    suites = {name for name in project.suites if in_scope(name, rule.suite)}
    compared = sum(result.suite in suites and was_compared(result) for result in run.cases)
    return suites <= records.keys() and compared == sum(records[s].corpus_cases for s in suites)


def _staleness(project: Project, run: Run, entry: Entry) -> str:
    if cases := run.summary.stale[entry.issue]:
        example = next(result.name for result in run.cases if entry.issue in result.stale)
        return f"a difference that it accepts has gone from {counted(cases, 'case')} ({example})"
    idle = idle_rules(project, run, entry.issue)
    return f"its rule at {idle[0].origin} lets nothing through" if idle else ""
