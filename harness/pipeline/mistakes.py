"""Settings under which a suite cannot compare what it seems to."""

from harness.config import Suite, read_contract
from harness.errors import ConfigError
from harness.model import Case
from harness.sides import misplaced_spreads, names_in, unknown_placeholders

_SAME_FOR_EVERY_CASE = {"output", "python", "root", "seed", "tmp", "port", "database"}


def refuse_mistakes(suite: Suite, cases: list[Case]) -> None:
    where, sides = f"[suite.{suite.name}]", suite.sides.values()
    if (suite.args or suite.kwargs) and all(side.kind in ("command", "service") for side in sides):
        raise ConfigError(
            f"{where}: `args` and `kwargs` are for functions, and this suite has none. "
            "Put the arguments in each side's `command`."
        )
    if misplaced := {spread for side in sides for spread in misplaced_spreads(side)}:
        raise ConfigError(
            f"{where}: {min(misplaced)} gives several arguments, so it must stand alone as an "
            "argument in `command` or `args`. Move it there, or remove the `*`."
        )
    for name, side in suite.sides.items():
        if side.database and "database" not in names_in([side.templates, suite.setup]):
            raise ConfigError(
                f"{where}: `{name}` is not told where its `database` is, and would write to "
                "another. Pass {database} in its `command`, `args` or `env`."
            )
    present = [case for case in cases if not case.missing]
    if len(present) > 1 and not _varies(suite, present):
        misspelt = sorted(unknown_placeholders(suite))
        why = f", as {misspelt[0]} is not a placeholder" if misspelt else ""
        raise ConfigError(
            f"{where}: all {len(present):,} cases would be the very same call{why}. Pass the case "
            'with {input}, {text} or {json}, as an argument or as stdin = "{text}".'
        )


def _varies(suite: Suite, cases: list[Case]) -> bool:
    sides = suite.sides.values()
    if suite.in_place or suite.fixtures or suite.has_service or any(side.plugin for side in sides):
        return True
    if any(database.varies for database in suite.databases):
        return True
    if names_in(suite.templates) - _SAME_FOR_EVERY_CASE:
        return True
    # Several contracts may each speak of one and the same call.
    contracts = list(map(read_contract, cases)) if suite.baseline == "expected" else []
    inputs = {repr(contract.input) for contract in contracts}
    return len(inputs) == 1 or any(contract.seed is not None for contract in contracts)
