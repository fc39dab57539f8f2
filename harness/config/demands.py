"""Demands in `tolerances.toml` that a slip in a name would switch off without a word."""

from collections.abc import Collection, Mapping, Sequence

from harness.config.project import TOLERANCES
from harness.config.settings import Project
from harness.errors import ConfigError, did_you_mean
from harness.model import Case
from harness.rules import Looser, Rule, Scoped, in_scope, is_exact, is_hard

_MISNAMED = ("tolerance.toml", "tolerences.toml", "Tolerances.toml", "tolerances.toml.txt")
_MOST_NAMES = 2000


def require_demands_in_force(project: Project, listed: Mapping[str, Sequence[Case]]) -> None:
    """Refuses a check or a tightening rule that names no real suite or case among `listed`."""
    _require_right_file_name(project)
    rules, checks = project.tolerances.rules, project.tolerances.checks
    for demand in (*filter(_tightens, rules), *checks):
        _require_matches(demand, "suite", demand.suite, project.suites)
    for check in (check for check in checks if check.case):
        suites = [name for name in project.suites if in_scope(name, check.suite)]
        if listed.keys() >= {*suites}:
            ids = [case.id for name in suites for case in listed[name]]
            _require_matches(check, "case", check.case, ids)


def _require_right_file_name(project: Project) -> None:
    found = [name for name in _MISNAMED if (project.root / name).exists()]
    if found and not (project.root / TOLERANCES).exists():
        raise ConfigError(f"{found[0]} is never read. Rename it to {TOLERANCES}.")


def _tightens(rule: Rule) -> bool:
    demands = (value for option, value in rule.given() if option.looser is Looser.WHEN_UNSET)
    return is_exact(rule) or is_hard(rule) or any(demands)


def _require_matches(
    demand: Scoped, key: str, globs: tuple[str, ...], names: Collection[str]
) -> None:
    for glob in globs:
        if not any(in_scope(name, (glob,)) for name in names):
            hint = did_you_mean(glob, list(names)[:_MOST_NAMES])
            raise ConfigError(f"{demand.origin}: no {key} matches `{glob}`{hint}")
