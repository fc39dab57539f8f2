"""Digests of the files that fill a suite's databases."""

import os
from pathlib import Path

from msgspec.structs import replace

from harness.config import Database, Suite, seed_path
from harness.errors import ConfigError
from harness.frozen.conditions import Conditions
from harness.frozen.digests import digest_of, measure
from harness.model import Case


class SuiteSeeds:
    """A seed that begins with `{input}` has no digest here, since it is a part of the case."""

    def __init__(self, root: Path, suite: Suite) -> None:
        self._root = root
        self._suite = suite
        self._known: dict[str, str] = {}

    def of(self, case: Case) -> dict[str, str]:
        """By path, for both sides."""
        entries = (entry for database in self._suite.databases for entry in database.seeds)
        names = filter(None, (self._name(entry, case) for entry in entries))
        return {name: self._digest(name) for name in names}

    def added_to(self, conditions: Conditions, case: Case) -> Conditions:
        """The rewrite's own seeds may change and leave a snapshot current."""
        shared, legacy = self._suite.database, self._suite.legacy
        if shared:
            conditions = replace(conditions, suite_seeds=self._in_order(shared, case))
        if legacy and legacy.database:
            conditions = replace(conditions, legacy_seeds=self._in_order(legacy.database, case))
        return conditions

    def _in_order(self, database: Database, case: Case) -> str:
        names = ((entry, self._name(entry, case)) for entry in database.seeds)
        return digest_of([self._digest(name) if name else entry for entry, name in names])[:12]

    def _name(self, entry: str, case: Case) -> str | None:
        if case.missing or entry.startswith("{input}"):
            return None
        return os.path.relpath(seed_path(self._root, entry, case.id), self._root)

    def _digest(self, name: str) -> str:
        if name not in self._known:
            if not (self._root / name).is_file():
                raise ConfigError(
                    f"[suite.{self._suite.name}]: `database`: there is no file {name}. "
                    "Create it, or correct `seed`."
                )
            self._known[name] = measure(self._root / name)[0]
        return self._known[name]
