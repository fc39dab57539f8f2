"""`--phase`, `--suite` and `--case`."""

from fnmatch import fnmatchcase

from msgspec import Struct

from harness.config.settings import Project, Suite
from harness.errors import ConfigError, did_you_mean
from harness.model import Case


class Selection(Struct, frozen=True):
    """Globs. Each one must match something, so that a typing slip cannot leave work out."""

    phases: tuple[str, ...] = ()
    suites: tuple[str, ...] = ()
    cases: tuple[str, ...] = ()


def select_suites(project: Project, selection: Selection) -> list[Suite]:
    suites = list(project.suites.values())
    if not suites:
        raise ConfigError(f"{project.config.name} has no suite. Add a [suite.NAME] table.")
    for phase in selection.phases:
        if not any(_in_phase(suite, phase) for suite in suites):
            known = sorted({str(suite.phase) for suite in suites if suite.phase is not None})
            raise ConfigError(
                f"no case selected: no suite is in phase {phase}. "
                f"The phases are: {', '.join(known) or 'none'}."
            )
    if selection.phases:
        suites = [s for s in suites if any(_in_phase(s, phase) for phase in selection.phases)]
    for pattern in selection.suites:
        if not any(fnmatchcase(suite.name, pattern) for suite in suites):
            within = " in that phase" if selection.phases else ""
            hint = did_you_mean(pattern, (s.name for s in suites), ". `harness list` names them.")
            raise ConfigError(f"no case selected: no suite{within} matches `{pattern}`{hint}")
    patterns = selection.suites or ("*",)
    return [suite for suite in suites if any(fnmatchcase(suite.name, p) for p in patterns)]


def narrow(cases: dict[str, list[Case]], selection: Selection) -> dict[str, list[Case]]:
    """Of each suite's cases, those that `--case` selects; a suite left with none is dropped."""
    for name, listed in cases.items():
        if not listed:
            raise ConfigError(
                f"no case selected: suite {name} has no cases. Check its `corpus` and `cases`."
            )
    if not selection.cases:
        return cases
    everything = [case for listed in cases.values() for case in listed]
    for pattern in selection.cases:
        if not any(case_matches(case.suite, case.id, pattern) for case in everything):
            hint = did_you_mean(pattern, [case.id for case in everything[:2000]])
            raise ConfigError(f"no case selected: no case matches `{pattern}`{hint}")
    chosen: dict[str, list[Case]] = {}
    for case in everything:
        if any(case_matches(case.suite, case.id, pattern) for pattern in selection.cases):
            chosen.setdefault(case.suite, []).append(case)
    return chosen


def case_matches(suite: str, case_id: str, pattern: str) -> bool:
    """A pattern is a glob or the very name, of `CASE` or of `SUITE/CASE`."""
    names = (case_id, f"{suite}/{case_id}") if "/" in pattern else (case_id,)
    return any(name == pattern or fnmatchcase(name, pattern) for name in names)


def _in_phase(suite: Suite, pattern: str) -> bool:
    phase = str(suite.phase)
    return suite.phase is not None and (
        fnmatchcase(phase, pattern) or fnmatchcase(phase, f"{pattern}.*")
    )
