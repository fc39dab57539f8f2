"""What is looser in one state of a project than in another."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from harness.config import Suite
from harness.gate.loosening.calls import looser_calls
from harness.gate.loosening.checks import looser_checks
from harness.gate.loosening.former_bytes import all_looser_rules
from harness.gate.loosening.snapshots import SnapshotChanges
from harness.gate.loosening.state import Level, Loosening, State, SuiteEvidence
from harness.gate.loosening.suites import looser_evidence, looser_settings, possible_outputs
from harness.gate.loosening.waivers import looser_ledger
from harness.rules import Check, Rule, Scoped, in_scope, is_hard

UNKNOWN_PAST = ("unknown past",)


def loosenings(old: State | None, new: State, *, explain: bool = False) -> list[Loosening]:
    """`old` is `None` before the project adopted the harness.

    `explain` finds the same subjects, but reads every changed snapshot to say what is in it.
    """
    if old is None or old is new or new.problem:
        return []
    if old.problem:
        words = f"the earlier state cannot be loaded, so anything may be looser ({old.problem})"
        return [Loosening(UNKNOWN_PAST, words)]
    found = list(looser_ledger(old, new))
    if old.strict and not new.strict:
        found.append(Loosening(("strict",), "`strict` was dropped"))
    if old.seed != new.seed:
        found.append(Loosening(("seed",), f"`seed` {old.seed} -> {new.seed}"))
    for name in old.suites:
        if name in new.suites:
            found += _kept_suite(name, old, new, explain)
        else:
            found += _lost_suite(name, old, new)
    return found


def _kept_suite(name: str, old: State, new: State, explain: bool) -> Iterator[Loosening]:
    before, now = old.suites[name], new.suites[name]
    was, evidence = (state.evidence.get(name, SuiteEvidence()) for state in (old, new))
    rules = rules_of(old, name), rules_of(new, name)
    if _meanings(rules[0]) != _meanings(rules[1]):
        yield from all_looser_rules(name, *rules, possible_outputs(now, evidence.snapshots))
    checks = _checks(old, name), _checks(new, name)
    if _meanings(checks[0]) != _meanings(checks[1]):
        yield from looser_checks(name, *checks)
    # A rule finds its place by the result's name and format; a contract needs its baseline.
    is_hard_key = {"result": any(map(is_hard, rules[0])), "baseline": bool(was.hard_cases)}
    is_hard_key["pairs"] = is_hard_key["result"]  # Both decide the name that a rule meets.
    is_hard_key["rewrite.database"] = is_hard_key["result"] and not now.rewrite.database
    hard_keys = [key for key, hard in is_hard_key.items() if hard]
    yield from looser_settings(_with_respelt_ref(before, now, was, evidence), now, hard_keys)
    yield from looser_evidence(before, now, was, evidence)
    yield from looser_calls(before, now, was, evidence)
    if before.baseline == now.baseline == "snapshot":
        yield from SnapshotChanges(before, rules[0], was, evidence).loosenings(explain=explain)


def _with_respelt_ref(before: Suite, now: Suite, was: SuiteEvidence, new: SuiteEvidence) -> Suite:
    """Another name for the locked commit is no change. A lock that is out of date fails anyway."""
    if not (before.legacy and before.legacy.ref and now.legacy and now.legacy.ref):
        return before
    then, locked = (each.locked and each.locked.refs.get("legacy") for each in (was, new))
    if not then or then != locked:
        return before
    return replace(before, legacy=replace(before.legacy, ref=now.legacy.ref))


def _lost_suite(name: str, old: State, new: State) -> Iterator[Loosening]:
    """Replacing a suite must not be a way to shed what was hard in it."""
    kept = _meanings([*new.tolerances.rules, *new.tolerances.checks])
    entries: list[Rule | Check] = [*rules_of(old, name), *_checks(old, name)]
    hard = _meanings(entry for entry in entries if is_hard(entry))
    contracts = _hard_contracts(old.evidence.get(name, SuiteEvidence()))
    heirs = map(_hard_contracts, new.evidence.values())
    if hard <= kept and (not contracts or any(contracts <= cases for cases in heirs)):
        yield Loosening(("suite", name), f"the suite {name} was dropped")
    else:
        words = f"the suite {name} was dropped, and with it what was hard in it"
        yield Loosening(("suite", name), words, Level.HARD)


def _hard_contracts(evidence: SuiteEvidence) -> set[tuple[str, str | None]]:
    digests = evidence.locked.cases if evidence.locked else {}
    return {(case, digests.get(case)) for case in evidence.hard_cases}


def rules_of(state: State, suite: str) -> list[Rule]:
    """Expiry plays no part: a renewal is a loosening of its own."""
    open_issues = {None, *(n for n, entry in state.ledger.items() if entry.status == "open")}
    rules, name = state.tolerances.rules, state.former_names.get(suite, suite)
    return [rule for rule in rules if in_scope(name, rule.suite) and rule.issue in open_issues]


def _checks(state: State, suite: str) -> list[Check]:
    name = state.former_names.get(suite, suite)
    return [check for check in state.tolerances.checks if in_scope(name, check.suite)]


def _meanings(entries: Iterable[Scoped]) -> set[str]:
    """Only whether an entry names a suite bears on which one wins."""
    return {repr(replace(e, origin="", why="", suite=("*",) if e.suite else ())) for e in entries}
