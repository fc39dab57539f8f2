"""Which of a run's differences an exception is asked to accept."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from harness.config import Project
from harness.errors import ConfigError
from harness.formats import Rulebook
from harness.frozen import text_digest, tolerances_digest
from harness.model import CaseResult, Cause, Difference
from harness.verdict import Group, Run
from harness.waivers.every_case import claim_in_any_case
from harness.waivers.expiry import is_of_this_ledger, was_compared
from harness.waivers.ledger import Pin, read_ledger, utc_today
from harness.waivers.locating import OutputSource, located, needs_output
from harness.waivers.pins import claim
from harness.waivers.selectors import Selector
from harness.wording import counted


class OpenGroup(Struct, frozen=True):
    """The selected differences of one cause that nothing accepts yet, each with its case."""

    group: Group
    found: list[tuple[str, Difference]]
    printed: Group
    """The cause that `run` prints for them, into which it may fold other groups too."""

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
    project: Project, run: Run, selector: Selector, source: OutputSource, reopened: int | None
) -> list[OpenGroup]:
    """The most harmful first. Raises if there is none.

    What the issue `reopened` pins case by case counts as open too, at the places where other
    differences are open; or anywhere, if none is.
    """
    selected = _selected(
        project, list(_candidates(project, run, selector, reopened)), selector, source
    )
    places = {each.place for each in selected if not (each.pinned or each.found.hard)}
    causes: dict[tuple[Group, Group], OpenGroup] = {}
    for each in selected:
        if not each.found.hard and (not places or each.place in places):
            empty = OpenGroup(each.group, [], each.printed)
            cause = causes.setdefault((each.group, each.printed), empty)
            cause.found.append((each.result.case, each.found))
    if not causes:
        raise _nothing_open(run, selector, sum(each.found.hard for each in selected))
    return sorted(causes.values(), key=lambda cause: (cause.printed.harm, -cause.cases))


def as_printed(causes: list[OpenGroup]) -> list[OpenGroup]:
    """One for each cause that `run` prints, so that the parts of a folded one are chosen as one."""
    parts: dict[Group, list[OpenGroup]] = defaultdict(list)
    for cause in causes:
        parts[cause.printed].append(cause)
    return [
        OpenGroup(printed, [each for part in own for each in part.found], printed)
        if len(own) > 1
        else own[0]
        for printed, own in parts.items()
    ]


def require_each_but_used(selector: Selector, used: set[str], what: str) -> None:
    """A misspelt `--but` would otherwise let through the very place that it was to leave out."""
    for place in (place for place in selector.buts if place not in used):
        raise ConfigError(f"--but {place}: no {what} is there. Correct it, or leave it out.")


class _Candidate(Struct, frozen=True):
    """A difference that nothing accepts yet, in a case that is selected."""

    result: CaseResult
    index: int
    group: Group
    printed: Group
    pinned: bool

    @property
    def found(self) -> Difference:
        return self.result.differences[self.index]

    @property
    def place(self) -> tuple[object, ...]:
        return self.group.suite, self.found.output, self.found.pattern, self.found.kind


def _candidates(
    project: Project, run: Run, selector: Selector, reopened: int | None
) -> Iterator[_Candidate]:
    ledger, today = read_ledger(project.root), utc_today()
    own = pins_by_case(ledger[reopened].pins) if reopened else {}
    # One run can serve several calls, and none may accept what an earlier one did.
    since = () if is_of_this_ledger(project, run) else ledger.values()
    held = [pin for e in since if e.in_force(today) or e.status == "promoted" for pin in e.pins]
    single, general = pins_by_case(held), [pin for pin in held if pin.every_case]
    anywhere = replace(selector, paths=())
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
            if (index in pinned or not (found.issue or index in claimed)) and anywhere.takes(found):
                group = run.summary.group_of(result, found)
                printed = run.summary.folded_of(result, found)
                if group and printed:
                    yield _Candidate(result, index, group, printed, index in pinned)


def _selected(
    project: Project, candidates: list[_Candidate], selector: Selector, source: OutputSource
) -> list[_Candidate]:
    """Those that `--path` takes and `--but` leaves."""
    places = _looked_up(project, candidates, selector, source)
    selected, used = [], set[str]()
    for each in candidates:
        patterns = each.found.pattern, each.group.pattern
        within = places.get(each.result.name, {}).get(each.index, set())
        if selector.takes(each.found, *patterns, within=within):
            buts = selector.buts_at(each.found, *patterns, within=within)
            used |= buts
            selected += [] if buts else [each]
    if selected or used:
        require_each_but_used(selector, used, "difference that is open and selected")
    return selected


def _looked_up(
    project: Project, candidates: list[_Candidate], selector: Selector, source: OutputSource
) -> dict[str, dict[int, set[str]]]:
    """For each case whose outputs are needed, what `located` finds in them."""
    # As a report prints it, `a[href]` is that attribute, and not each link that has one.
    printed = {
        name for c in candidates for name in (c.found.path, c.found.pattern, c.group.pattern)
    }
    asked = [p for p in (*selector.paths, *selector.buts) if not (p in printed and p.endswith("]"))]
    books = {suite: Rulebook(project.tolerances, suite=suite) for suite in project.suites}
    needs: dict[str, set[str]] = defaultdict(set)
    for each in candidates:
        book = books[each.result.suite]
        needs[each.result.name].update(p for p in asked if needs_output(p, each.found, book))
    results = {each.result.name: each.result for each in candidates if needs[each.result.name]}
    places = {}
    for result, sides in source(list(results.values())):
        within = located(asked, result, sides, books[result.suite]) if sides else None
        if within is not None:
            places[result.name] = within
        # A `--path` that was copied from a report can do without: it then takes less, not more.
        elif unsure := needs[result.name] - (printed - set(selector.buts)):
            raise ConfigError(
                f"`{min(unsure)}` must be looked up in the outputs of {result.name}, which that "
                "run did not keep and its sides no longer give. Use `harness run` again first."
            )
    return places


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
