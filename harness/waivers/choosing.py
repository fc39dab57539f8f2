"""Which of a run's differences an exception is asked to accept."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct

from harness.config import Project, case_matches
from harness.errors import ConfigError
from harness.frozen import text_digest, tolerances_digest
from harness.model import CaseResult, Cause, Difference, Kind
from harness.rules import Scope, contains, in_scope
from harness.verdict import Group, Run
from harness.waivers.every_case import claim_in_any_case
from harness.waivers.expiry import is_of_this_ledger, was_compared
from harness.waivers.ledger import Pin, read_ledger, utc_today
from harness.waivers.pins import claim
from harness.wording import counted


class Selector(Struct, frozen=True, kw_only=True):
    """What `--suite`, `--case`, `--output`, `--path` and `--kind` choose."""

    suites: tuple[str, ...] = ()
    cases: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    kinds: tuple[Kind, ...] = ()

    def takes_case(self, suite: str, case: str) -> bool:
        named = (case_matches(suite, case, pattern) for pattern in self.cases or ("*",))
        return in_scope(suite, self.suites) and any(named)

    def takes(self, found: Difference | Pin, *patterns: str) -> bool:
        """`patterns` are the other names that reports give its place."""
        places = (found.path, *patterns)
        return (
            in_scope(found.output, self.outputs)
            and (not self.kinds or found.kind in self.kinds)
            and (not self.paths or any(_is_at(p, path) for p in places for path in self.paths))
        )


class OpenGroup(Struct, frozen=True):
    """The selected differences of one cause that nothing accepts yet, each with its case."""

    group: Group
    found: list[tuple[str, Difference]]

    @property
    def cases(self) -> int:
        return len({case for case, _ in self.found})


def require_same_rules(project: Project, run: Run) -> None:
    made = run.provenance
    assert made is not None
    if made.tolerances_digest != tolerances_digest(project):
        raise ConfigError("the rules have changed since that run. Use `harness run` again first.")
    if made.settings_digest != text_digest(project.config):
        raise ConfigError(
            f"{project.config.name} has changed since that run. Use `harness run` again first."
        )


def require_whole(result: CaseResult) -> None:
    if any(found.unlisted for found in result.differences):
        raise ConfigError(
            f"{result.name} has {result.difference_count:,} differences, too many to list or to "
            "pin. Repair the commonest cause first, or write a rule for it in tolerances.toml."
        )
    if result.difference_count > len(result.differences):
        raise ConfigError(
            f"the report lists only {len(result.differences):,} of the "
            f"{result.difference_count:,} differences of {result.name}. "
            "Use `harness run` here, or a report of shards."
        )


def open_groups(
    project: Project, run: Run, selector: Selector, reopened: int | None = None
) -> list[OpenGroup]:
    """The largest first. Raises if there is none.

    What the issue `reopened` pins case by case counts as open too, at the places where other
    differences are open; or anywhere, if none is.
    """
    selected = list(_selected(project, run, selector, reopened))
    places = {each.place for each in selected if not (each.pinned or each.found.hard)}
    causes: dict[int, OpenGroup] = {}
    for each in selected:
        if not each.found.hard and (not places or each.place in places):
            cause = causes.setdefault(id(each.group), OpenGroup(each.group, []))
            cause.found.append((each.case, each.found))
    if not causes:
        raise _nothing_open(run, selector, sum(each.found.hard for each in selected))
    return sorted(causes.values(), key=lambda cause: -cause.cases)


class _Selected(NamedTuple):
    group: Group
    case: str
    found: Difference
    pinned: bool

    @property
    def place(self) -> tuple[object, ...]:
        return self.group.suite, self.found.output, self.found.pattern, self.found.kind


def _selected(
    project: Project, run: Run, selector: Selector, reopened: int | None
) -> Iterator[_Selected]:
    ledger, today = read_ledger(project.root), utc_today()
    own = pins_by_case(ledger[reopened].pins) if reopened else {}
    # One run can serve several calls, and none may accept what an earlier one did.
    since = () if is_of_this_ledger(project, run) else ledger.values()
    held = [pin for e in since if e.in_force(today) or e.status == "promoted" for pin in e.pins]
    single, general = pins_by_case(held), [pin for pin in held if pin.every_case]
    for result in run.cases:
        key, differences = (result.suite, result.case), result.differences
        is_open = result.cause is Cause.LOGIC_FIDELITY_GAP or (key in own and was_compared(result))
        if not is_open or not selector.takes_case(*key):
            continue
        require_whole(result)
        pinned, _ = claim(own.get(key, ()), differences)
        claimed, _ = claim(single.get(key, ()), differences)
        in_suite = [pin for pin in general if pin.suite == result.suite]
        claimed.update(claim_in_any_case(in_suite, result.case, differences))
        for index, found in enumerate(differences):
            if index in pinned or not (found.issue or index in claimed):
                group = run.summary.group_of(result, found)
                if group and selector.takes(found, found.pattern, group.pattern):
                    yield _Selected(group, result.case, found, index in pinned)


def pins_by_case(pins: Iterable[Pin]) -> dict[tuple[str, str], list[Pin]]:
    """Those that hold in one case each."""
    cases = defaultdict(list)
    for pin in pins:
        if not pin.every_case:
            cases[pin.suite, pin.case].append(pin)
    return dict(cases)


def _nothing_open(run: Run, selector: Selector, hard: int) -> ConfigError:
    if hard:
        return ConfigError(
            f"nothing can be accepted: {counted(hard, 'difference')} at a hard rule or check, "
            "which no exception covers. Correct the rewrite."
        )
    causes = {cause for _, cause in run.summary.causes} - {None, Cause.INTENTIONAL_REGRESSION}
    if Cause.LOGIC_FIDELITY_GAP in causes:
        if selector == Selector():
            return ConfigError("nothing is open: it is all accepted by now. Use `harness run`.")
        return ConfigError("no open difference matches the selectors. See them: harness show")
    if causes:
        return ConfigError(
            "nothing is open: only a logic_fidelity_gap can be accepted, and the last run has "
            f"{', '.join(sorted(map(str, causes)))}. Use `harness show` to see what to do."
        )
    return ConfigError("nothing is open: the last run passed. Use `harness run` after a change.")


def _is_at(place: str, asked: str) -> bool:
    """A reported place is selected by its own text, or by a rule's path to it or above it."""
    if place == asked:
        return True
    try:
        return contains(Scope(None, "path", asked), Scope(None, "path", place))
    except ValueError:
        return False
