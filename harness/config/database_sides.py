"""Each side's `database`, and the files that fill it."""

from pathlib import Path

from msgspec.structs import replace

from harness.config.case_paths import path_for_case
from harness.config.database import Database, check_database
from harness.config.settings import Side, Suite
from harness.errors import ConfigError
from harness.model import SideName


def with_databases(suite: Suite, where: str) -> Suite:
    """The suite with a whole `database` in each side that has one, or that gets the suite's."""
    sides = {name: _with_database(name, suite, where) for name in suite.sides}
    suite = replace(suite, **sides)
    if not suite.corpus and any(database.varies for database in suite.databases):
        raise ConfigError(f"{where}: `database`: a seed of the case needs a `corpus`. Add one.")
    if suite.network == "blocked" and any(not each.is_sqlite for each in suite.databases):
        raise ConfigError(
            f'{where}: under network = "blocked" no side could reach PostgreSQL. Remove it.'
        )
    return suite


def _with_database(name: SideName, suite: Suite, where: str) -> Side:
    side = suite.sides[name]
    if side.database is None and suite.database is None:
        return side
    own, shared = side.database or Database(), suite.database or Database()
    database = Database(
        url=own.url or shared.url, seed=shared.seeds if own.seed is None else own.seed
    )
    check_database(database, f"{where}: `{name}`" if side.database else where)
    if side.service is not None and side.service.url is not None:
        raise ConfigError(
            f"{where}: `{name}`: a server that runs at a `url` cannot be given a new `database`. "
            "Give the service a `command`, or remove `database`."
        )
    return replace(side, database=database)


def seed_path(root: Path, entry: str, case_id: str) -> Path:
    """The file for an entry of `seed` that does not begin with `{input}`."""
    return path_for_case(root, entry, case_id, "seed")
