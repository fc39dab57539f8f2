"""Which of a run's differences an exception is asked to accept."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from harness.config import Project, case_matches
from harness.errors import ConfigError
from harness.frozen import frozen_digest, text_digest, tolerances_digest
from harness.model import CaseResult, Cause, Difference, Kind
from harness.rules import Scope, contains, in_scope
from harness.verdict import Group, Run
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


def open_groups(project: Project, run: Run, selector: Selector) -> list[OpenGroup]:
    """The largest first. Raises if there is none."""
    causes: dict[int, OpenGroup] = {}
    hard, newer = 0, _pins_since(project, run)
    for result in run.cases:
        suite, case = result.suite, result.case
        if result.cause is not Cause.LOGIC_FIDELITY_GAP or not selector.takes_case(suite, case):
            continue
        require_whole(result)
        claimed, _ = claim(newer.get((suite, case), ()), result.differences)
        for index, found in enumerate(result.differences):
            group = None if found.issue or index in claimed else run.summary.group_of(result, found)
            if group and selector.takes(found, found.pattern, group.pattern):
                hard += found.hard
                if not found.hard:
                    causes.setdefault(id(group), OpenGroup(group, [])).found.append((case, found))
    if not causes:
        raise _nothing_open(run, selector, hard)
    return sorted(causes.values(), key=lambda cause: -cause.cases)


def pins_by_case(pins: Iterable[Pin]) -> dict[tuple[str, str], list[Pin]]:
    cases = defaultdict(list)
    for pin in pins:
        cases[pin.suite, pin.case].append(pin)
    return dict(cases)


def _pins_since(project: Project, run: Run) -> dict[tuple[str, str], list[Pin]]:
    """One run can serve several calls, and none may accept what an earlier one did."""
    if run.provenance and run.provenance.frozen_digest == frozen_digest(project.root):
        return {}
    entries, today = read_ledger(project.root).values(), utc_today()
    held = (entry for entry in entries if entry.in_force(today) or entry.status == "promoted")
    return pins_by_case(pin for entry in held for pin in entry.pins)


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
