"""Checks: what must hold of the rewrite alone."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from msgspec import UNSET
from msgspec.structs import replace

from harness.diff import WHOLE, Found
from harness.formats.base import UntypedText
from harness.formats.members import checks_member, with_members
from harness.formats.naming import with_parts_gathered
from harness.formats.observed import meant_for
from harness.formats.reading import Reading
from harness.formats.rulebook import Rulebook
from harness.model import Difference, Kind, Outputs
from harness.rules import Check, in_scope, is_hard, key_step, tolerance_of
from harness.values import (
    ABSENT,
    BY_VALUE,
    Tolerance,
    Value,
    canonical,
    exact,
    from_python,
    read_number,
)
from harness.wording import shortened

_CASE = "(case)"


def check_outputs(
    rewrite: Outputs, rulebook: Rulebook, *, case: str | None = None, rejected: bool = False
) -> tuple[Difference, ...]:
    """A difference for each check that the rewrite's outputs fail."""
    checks = [check for check in rulebook.checks if in_scope(case, check.case)]
    if not checks:
        return ()
    failures = [
        _failure(check, _CASE, Found(_CASE, _CASE, rejected), _refusal(check))
        for check in checks
        if check.rejected is not None and check.rejected != rejected
    ]
    waiting = [
        (each, set(check.places or [WHOLE]))
        for check in checks
        if check.rejected is None and _speaks_of(check, rejected=rejected)
        # Each table that a check names must hold something to check.
        for each in [replace(check, table=(glob,)) for glob in check.table] or [check]
    ]
    rewrite = with_parts_gathered(rewrite, rulebook)
    for name in sorted(rewrite):
        named = [each for each in waiting if in_scope(name, each[0].output)]
        failures += _check_output(name, rewrite, rulebook, named)
    if any(check.output for check, _ in waiting):
        members = with_members(rewrite, rulebook)
        for name in sorted(members.keys() - rewrite.keys()):
            named = [each for each in waiting if checks_member(each[0], name, rulebook)]
            failures += _check_output(name, members, rulebook, named)
    for check, unseen in waiting:
        for place in sorted(unseen):
            output = ", ".join(check.output) or _CASE
            lack = "no value to check" + "".join(f" in the table `{t}`" for t in check.table)
            failures.append(_failure(check, output, Found(place, place, ABSENT), lack))
    return tuple(failures)


def _speaks_of(check: Check, *, rejected: bool) -> bool:
    """A refused case has its message to check, and an accepted one all the rest."""
    return "(error)" in check.output if rejected else check.output != ("(error)",)


def _refusal(check: Check) -> str:
    return "the input must be refused" if check.rejected else "the input must not be refused"


def _check_output(
    name: str, outputs: Outputs, rulebook: Rulebook, waiting: list[tuple[Check, set[str]]]
) -> list[Difference]:
    rules = rulebook.for_output(name)
    meant = (each for each in waiting if meant_for(each[0], name))
    fitting = [(c, unseen) for c, unseen in meant if rules.fits(c)]
    if not fitting:
        return []
    failures = []
    with Reading(rules, "rewrite") as reading:
        format = reading.format
        read = cache(lambda: reading.read(outputs[name], "rewrite"))
        for check, unseen in fitting:
            kind, other = check.place_kind, check.greater_than
            document = format.narrowed(read(), check.table)
            ceilings = _ceilings(format.find(document, kind, other)) if other else {}
            for place in check.places or [WHOLE]:
                for found in format.find(document, kind, place):
                    unseen.discard(place)
                    for at, demand in _faults(check, found, ceilings):
                        failures.append(_failure(check, name, at, demand))
    return failures


def _faults(
    check: Check, found: Found, ceilings: dict[object, Decimal | None]
) -> Iterator[tuple[Found, str]]:
    value, tolerance = found.value, tolerance_of(check) or BY_VALUE
    if check.empty is not None and (value in ("", [], {})) != check.empty:
        yield found, "must be empty" if check.empty else "must not be empty"
    elif check.empty is False and value is None:
        yield found, "must not be empty"
    if check.equals is not UNSET and not _equals(
        wanted := from_python(check.equals), value, tolerance
    ):
        yield found, f"must equal {shortened(canonical(wanted), 200)}"
    if check.one_of is not None:
        choices = from_python(check.one_of)
        if not any(_equals(choice, value, tolerance) for choice in choices):
            yield found, f"must be one of {shortened(canonical(choices), 200)}"
    if check.min is not None or check.max is not None or check.greater_than:
        for leaf in _leaves(found):
            yield from ((leaf, demand) for demand in _range_faults(check, leaf, ceilings))


def _range_faults(
    check: Check, found: Found, ceilings: dict[object, Decimal | None]
) -> Iterator[str]:
    number = _number(found.value)
    if number is None:
        yield "must be a number"
        return
    if check.min is not None and number < check.min:
        yield f"must be at least {check.min}"
    if check.max is not None and number > check.max:
        yield f"must be at most {check.max}"
    if check.greater_than:
        holders = (found.lineage[:n] for n in range(len(found.lineage), -1, -1))
        ceiling = next((ceilings[holder] for holder in holders if holder in ceilings), None)
        if ceiling is None:
            yield f"must be greater than {check.greater_than}, which holds no number"
        elif number <= ceiling:
            yield f"must be greater than {check.greater_than}"


def _ceilings(others: Iterator[Found]) -> dict[object, Decimal | None]:
    """The largest number within each holder, or `None` if something there is not a number."""
    ceilings: dict[object, Decimal | None] = {}
    for found in others:
        for leaf in _leaves(found):
            number = _number(leaf.value)
            for length in range(len(found.lineage) + 1):
                known = ceilings.get(found.lineage[:length], number)
                unsound = known is None or number is None
                ceilings[found.lineage[:length]] = None if unsound else max(known, number)  # type: ignore[type-var]
    return ceilings


def _leaves(found: Found) -> Iterator[Found]:
    """A bound on an array or object is a bound on each thing in it."""
    path, pattern, value, lineage, _ = found
    if value and isinstance(value, list):
        for index, item in enumerate(value):
            yield from _leaves(Found(f"{path}[{index}]", f"{pattern}[*]", item, lineage))
    elif value and isinstance(value, dict) and path != WHOLE:
        for key, item in value.items():
            yield from _leaves(Found(path + key_step(key), f"{pattern}.*", item, lineage))
    else:
        yield found


def _as_number(value: Value) -> bytes | None:
    if isinstance(value, UntypedText):
        return read_number(value.strip(), value.decimal)
    return value if isinstance(value, bytes) else None


def _number(value: Value) -> Decimal | None:
    number = _as_number(value)
    return None if number in (None, b"NaN") else exact(number)


def _equals(wanted: Value, value: Value, tolerance: Tolerance) -> bool:
    if isinstance(wanted, bytes):
        number = _as_number(value)
        return number is not None and tolerance.holds(wanted, number)
    if isinstance(wanted, list) and isinstance(value, list) and len(wanted) == len(value):
        return all(_equals(a, b, tolerance) for a, b in zip(wanted, value, strict=True))
    if isinstance(wanted, dict) and isinstance(value, dict) and wanted.keys() == value.keys():
        return all(_equals(wanted[key], value[key], tolerance) for key in wanted)
    return bool(wanted == value)


def _failure(check: Check, output: str, found: Found, demand: str) -> Difference:
    tolerance = tolerance_of(check) or BY_VALUE
    return Difference(
        output=output,
        path=found.path,
        pattern=found.pattern,
        kind=Kind.CHECK,
        rewrite_json=None if found.value is ABSENT else canonical(found.value),
        message=demand,
        detail=check.why,
        epsilon=tolerance.epsilon,
        relative=tolerance.relative,
        rule=check.origin,
        hard=is_hard(check),
    )
