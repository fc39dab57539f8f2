"""What `harness except` does to one issue's entry. Each step checks all before it writes."""

from datetime import date, timedelta
from decimal import Decimal
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from harness.config import Project, list_cases
from harness.diff import WHOLE
from harness.errors import ConfigError
from harness.model import CaseResult, Difference
from harness.rules import Rule, in_scope, scopes_of, tolerance_of
from harness.verdict import Run
from harness.waivers import temporary
from harness.waivers.choosing import (
    OpenGroup,
    pins_by_case,
    require_each_but_used,
    require_same_rules,
    require_whole,
)
from harness.waivers.expiry import idle_pins, idle_rules
from harness.waivers.ledger import EXCEPTIONS, Entry, Pin, read_ledger, utc_today, version_for
from harness.waivers.pins import claim, pin_of, without
from harness.waivers.selectors import Selector
from harness.wording import counted

DEFAULT_DAYS = 90
UNPAIRED = "the content of an output that only one side has is not compared"
"""How the hint starts that a case gets for an output that may have been renamed."""


class Suggestion(Struct, frozen=True):
    """Of the places that were pinned case by case, `--every-case` would accept some."""

    first: Selector
    alike: int
    places: int


class LedgerEdit(Struct, frozen=True):
    entry: Entry
    told: str
    verb: str
    """How the commit's message starts."""
    tolerances: str | None = None
    """The new text of `tolerances.toml`."""
    causes: tuple[OpenGroup, ...] = ()
    """Those that it accepts."""
    warning: str = ""
    stated: tuple[Pin, ...] = ()
    """The pins for every case that it makes."""
    suggestion: Suggestion | None = None
    inputs: frozenset[str] | None = None
    """For a promotion, the digests of the inputs that there are now."""


def existing_entry(project: Project, issue: int, *statuses: str) -> Entry:
    entry = read_ledger(project.root).get(issue)
    if entry is None:
        raise ConfigError(f"there is no exception #{issue}. See them: harness except --list")
    if entry.status not in statuses:
        raise ConfigError(f"exception #{issue} is {entry.status}. See: harness except --list")
    return entry


def opened_entry(before: Entry | None, issue: int, reason: str, expires: date | None) -> Entry:
    today = utc_today()
    lasts = expires or today + timedelta(DEFAULT_DAYS)
    if before is None:
        return Entry(issue=issue, date=today, reason=reason, expires=lasts, status="open")
    reasons = before.reason if reason in before.reason else f"{before.reason}; {reason}"
    kept = before.in_force(today) and expires is None
    return replace(before, reason=reasons, expires=before.expires if kept else lasts)


def accept_differences(
    project: Project, entry: Entry, run: Run, causes: list[OpenGroup]
) -> LedgerEdit:
    """In the cases that it adds to, pins whose differences have gone make way."""
    chosen: dict[tuple[str, str], list[Difference]] = {}
    for cause in causes:
        for case, found in cause.found:
            chosen.setdefault((cause.group.suite, case), []).append(found)
    pins, warning = pins_by_case(entry.pins), ""
    for result in (result for result in run.cases if (result.suite, result.case) in chosen):
        key = result.suite, result.case
        kept, covered = _still_found(pins.get(key, []), result, entry.issue)
        # What an expired exception pins is open again, and must not be pinned twice.
        fresh = without(chosen[key], without(covered, _accepted(result, entry.issue)))
        pins[key] = kept + [pin_of(*key, found) for found in fresh]
        if any(found.path == WHOLE for found in chosen[key]):
            warning = warning or next((h for h in result.hints if h.startswith(UNPAIRED)), "")
    general = [pin for pin in entry.pins if pin.every_case]
    entry = with_pins(project, entry, [*general, *chain.from_iterable(pins.values())])
    count = counted(sum(map(len, chosen.values())), "difference")
    told = f"accepts {count} in {counted(len(chosen), 'case')}, until {entry.expires}"
    return LedgerEdit(
        entry, told, "Accept", warning=warning and f"{warning}, and revoke these pins"
    )


def relax_tolerance(
    project: Project, entry: Entry, causes: list[OpenGroup], selector: Selector, epsilon: Decimal
) -> LedgerEdit:
    found = [(cause.group.suite, each) for cause in causes for _, each in cause.found]
    within = [(suite, each) for suite, each in found if temporary.is_within(each, epsilon)]
    if not within:
        raise ConfigError(
            f"--epsilon {epsilon} lets none of these differences through. "
            "Give a larger one, or leave it out to pin them."
        )
    relative = max(each.relative for _, each in within)
    bounds = {"epsilon": epsilon} | ({"relative": relative} if relative else {})
    text = temporary.tolerances_text(project)
    scopes = temporary.scopes_for(project, within, selector)
    for scope in scopes:
        text = temporary.with_rule(
            text, {**scope, **bounds, "issue": entry.issue, "why": entry.reason}
        )
        text = temporary.without_rules(text, _superseded(project, *temporary.rules_in(text)))
    suites = {*entry.suites, *(suite for suite, _ in within)}
    told = (
        f"lets {len(within):,} of {counted(len(found), 'difference')} through "
        f"with ε = {epsilon} {temporary.reach_in_words(scopes)}, until {entry.expires}"
    )
    return LedgerEdit(_in_suites(project, entry, suites), told, "Accept", text)


def renew_entry(entry: Entry, expires: date) -> LedgerEdit:
    return LedgerEdit(replace(entry, expires=expires), f"now expires on {expires}", "Renew")


def prune_entry(project: Project, entry: Entry, run: Run) -> LedgerEdit:
    require_same_rules(project, run)
    if not entry.in_force(utc_today()):
        raise ConfigError(f"exception #{entry.issue} has expired. Renew it: --expires DATE")
    suites = (project.suites[name] for name in {p.suite for p in entry.pins} & {*project.suites})
    known = {(case.suite, case.id) for suite in suites for case in list_cases(project.root, suite)}
    pins = {key: listed for key, listed in pins_by_case(entry.pins).items() if key in known}
    for result in run.cases:
        if entry.issue in result.stale and (key := (result.suite, result.case)) in pins:
            require_whole(result)
            pins[key], _ = _still_found(pins[key], result, entry.issue)
    unused = idle_pins(project, run, entry)
    kept = [p for p in entry.pins if p.every_case and p.suite in project.suites and p not in unused]
    kept += chain.from_iterable(pins.values())
    idle, rules = idle_rules(project, run, entry.issue), own_rules(project, entry)
    if len(kept) == len(entry.pins) and not idle:
        raise ConfigError(f"nothing of exception #{entry.issue} had gone in the last run.")
    if not kept and len(idle) == len(rules):
        return revoke_entry(project, entry, Selector())
    gone = counted(len(entry.pins) - len(kept), "pin") + f" and {counted(len(idle), 'rule')}"
    return LedgerEdit(
        replace(entry, pins=tuple(kept)), f"lost {gone}", "Narrow", rules_without(project, idle)
    )


def revoke_entry(project: Project, entry: Entry, selector: Selector) -> LedgerEdit:
    if selector == Selector():
        ended = replace(entry, status="revoked", promotion=0)
        return LedgerEdit(
            ended, "is revoked", "Revoke", rules_without(project, own_rules(project, entry))
        )
    taken = [p for p in entry.pins if selector.takes_case(p.suite, p.case) and selector.takes(p)]
    used = set[str]().union(*map(selector.buts_at, taken))
    require_each_but_used(selector, used, "pin that is selected")
    dropped = {pin for pin in taken if not selector.buts_at(pin)}
    kept = [pin for pin in entry.pins if pin not in dropped]
    if len(kept) == len(entry.pins):
        raise ConfigError(f"no pin matches the selectors. See {EXCEPTIONS}/{entry.issue}.jsonl.")
    if not kept and not own_rules(project, entry):
        return revoke_entry(project, entry, Selector())
    told = f"lost {counted(len(entry.pins) - len(kept), 'pin')}"
    return LedgerEdit(replace(entry, pins=tuple(kept)), told, "Narrow")


def _accepted(result: CaseResult, issue: int) -> list[Difference]:
    return [found for found in result.differences if found.issue == issue]


def _still_found(
    pins: list[Pin], result: CaseResult, issue: int
) -> tuple[list[Pin], list[Difference]]:
    """The pins that cover a difference of this case, and those differences."""
    differences = _accepted(result, issue) + [d for d in result.differences if d.issue is None]
    claimed, unused = claim(pins, differences)
    gone = set(map(id, unused))
    return [pin for pin in pins if id(pin) not in gone], [differences[n] for n in claimed]


def own_rules(project: Project, entry: Entry) -> list[Rule]:
    return [rule for rule in project.tolerances.rules if rule.issue == entry.issue]


def rules_without(project: Project, rules: list[Rule]) -> str | None:
    """The text of `tolerances.toml` less these rules, or `None` if it stays as it is."""
    return temporary.without_rules(temporary.tolerances_text(project), rules) if rules else None


def with_pins(project: Project, entry: Entry, pins: list[Pin]) -> Entry:
    suites = {*entry.suites, *(pin.suite for pin in pins)}
    return _in_suites(project, replace(entry, pins=tuple(pins), version=version_for(pins)), suites)


def _in_suites(project: Project, entry: Entry, suites: set[str]) -> Entry:
    phases = {project.suites[name].phase for name in suites & project.suites.keys()}
    known = sorted((phase for phase in phases if phase is not None), key=str)
    return replace(entry, suites=tuple(sorted(suites)), phase=tuple(known))


def _superseded(project: Project, *rules: Rule) -> list[Rule]:
    """The temporary rules for the same place as the last: two could not both own it."""
    *earlier, added = rules
    alike = [
        rule
        for rule in earlier
        if rule.issue and tolerance_of(rule) and scopes_of(rule) == scopes_of(added)
        if bool(rule.suite) and any(in_scope(suite, rule.suite) for suite in added.suite)
    ]
    ledger = read_ledger(project.root)
    for rule in alike:
        other = ledger.get(rule.issue or 0)
        if rule.issue != added.issue and other and other.status == "open":
            raise ConfigError(
                f"exception #{rule.issue} already relaxes that place ({rule.origin}). "
                "Widen that one, or end it first."
            )
    return [rule for rule in alike if rule.issue == added.issue]
