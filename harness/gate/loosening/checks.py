"""Whether every old check is still made, as strictly."""

from collections.abc import Iterator, Sequence
from typing import Any

from harness.gate.loosening.options import is_as_strict
from harness.gate.loosening.state import Level, Loosening
from harness.rules import Check, Scope, glob_covers, is_hard, same_place, scopes_of, tolerance_of
from harness.values import BY_VALUE, canonical, from_python


def looser_checks(suite: str, old: Sequence[Check], new: Sequence[Check]) -> Iterator[Loosening]:
    for check in old:
        level = Level.HARD if is_hard(check) else Level.MAINTENANCE
        for scope in scopes_of(check):
            heirs = [other for other in new if _looks_at(other, check, scope)]
            for name in check.assertions:
                alike = [other for other in heirs if name in other.assertions]
                if not all(_is_kept(check, name, case, alike) for case in check.case or (None,)):
                    fate = "weakened" if alike else "dropped"
                    what = f"hard check `{name}`" if is_hard(check) else f"check `{name}`"
                    where = f"case {', '.join(check.case) or '*'}" if name == "rejected" else scope
                    subject = ("check", suite, str(scope), name, *check.case)
                    yield Loosening(subject, f"{where}: the {what} was {fate}", level, suite=suite)


def _looks_at(new: Check, old: Check, scope: Scope) -> bool:
    """Wider outputs are not plainly stricter: a check fails when they hold no value for it."""
    same_outputs = set(new.output) == set(old.output)
    alike = (other for other in scopes_of(new) if other.table == scope.table)
    return same_outputs and any(same_place(scope, other) for other in alike)


def _is_kept(old: Check, name: str, case: str | None, heirs: list[Check]) -> bool:
    return any(
        any(glob_covers(glob, case) for glob in new.case or (None,))
        and (is_hard(new) or not is_hard(old))
        and _demands_as_much(name, new, old)
        for new in heirs
    )


def _demands_as_much(name: str, new: Check, old: Check) -> bool:
    now, before = getattr(new, name), getattr(old, name)
    if name in ("equals", "one_of"):
        tolerances = (tolerance_of(check) or BY_VALUE for check in (new, old))
        choices = [_spellings(v if name == "one_of" else [v]) for v in (now, before)]
        return choices[0] <= choices[1] and is_as_strict("tolerance", *tolerances)
    return bool(
        now >= before if name == "min" else now <= before if name == "max" else now == before
    )


def _spellings(values: Sequence[Any]) -> set[str]:
    """Python would take `true` for 1."""
    return {canonical(from_python(value)) for value in values}
