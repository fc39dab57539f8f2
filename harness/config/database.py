"""What `database` can say."""

import os
import re

from msgspec import Struct

from harness.errors import ConfigError

SQLITE = "sqlite"
_POSTGRES = ("postgresql://", "postgres://")
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})", re.ASCII)
_SEED = re.compile(r"(?:\{input\})?(?:[^{}\0]|\{case\})*")


class Database(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """In a side of a loaded project, neither key is `None`."""

    url: str | None = None
    seed: tuple[str, ...] | None = None

    def __repr__(self) -> str:
        return f"Database(seed={self.seed!r})"  # The URL may hold a password.

    @property
    def variable(self) -> str | None:
        """The name in `url = "$NAME"`."""
        found = _VARIABLE.fullmatch(self.url or "")
        return found and (found[1] or found[2])

    @property
    def address(self) -> str:
        """The `url`, or its variable's value. It is empty if that is not set."""
        return os.environ.get(self.variable, "").strip() if self.variable else self.url or ""

    @property
    def is_sqlite(self) -> bool:
        return self.address == SQLITE

    @property
    def is_postgres(self) -> bool:
        return self.address.startswith(_POSTGRES)

    @property
    def seeds(self) -> tuple[str, ...]:
        return self.seed or ()

    @property
    def shared_seeds(self) -> tuple[str, ...]:
        """Those that come before the first one that depends on the case."""
        own = (position for position, entry in enumerate(self.seeds) if "{" in entry)
        return self.seeds[: next(own, None)]

    @property
    def varies(self) -> bool:
        return self.shared_seeds != self.seeds


def check_database(database: Database, where: str) -> None:
    """No message quotes the URL."""
    if not (database.variable or database.is_sqlite or database.is_postgres):
        raise ConfigError(
            f'{where}: `database` needs a `url`: "sqlite", "postgresql://HOST/NAME", or "$NAME" '
            "for a variable that holds one of them. For another engine, use `setup` and `teardown`."
        )
    for entry in database.seeds:
        if not entry or not _SEED.fullmatch(entry):
            raise ConfigError(
                f"{where}: `database`: the seed {entry!r} is not a file's name. It may begin with "
                "{input} and may hold {case}, but no other placeholder."
            )
