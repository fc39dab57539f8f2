"""One side's `database`: a new one for each execution, and the output that it becomes."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from harness.config import Suite, read_text, seed_path
from harness.databases import Engine, Instance, Script, SeedError, open_engine, passwords_in
from harness.errors import ConfigError, PrerequisiteError, UnreadableError
from harness.formats import SourceTable, fingerprints_of, write_dump
from harness.model import Outcome, Output
from harness.sides.case_folder import CaseFolder, InputError
from harness.sides.launcher import Launcher
from harness.sides.outputs import written_by
from harness.sides.tokens import Tokens
from harness.values import Unreadable

_PASSWORD = b"@harness-password@"
# Data may hold such a word by chance, and must not change with the password of the day.
_PLAIN_WORD = re.compile(r".{,5}|[^\W\d_]{,15}|\d{,15}")


class SideDatabase:
    """For a side that has a `database`. The engine starts when the first case does."""

    def __init__(self, launcher: Launcher, root: Path, run: str) -> None:
        database = launcher.location.side.database
        assert database is not None
        self._database, self._root, self._run = database, root, run or launcher.scratch
        self._suite, self._scratch = launcher.suite, launcher.scratch
        self._engine: Engine | None = None
        self._missing = ""
        self._instance = Instance("", "")
        self._seeded: dict[str, dict[str, bytes]] | None = None

    @contextmanager
    def provided_to(self, case: CaseFolder) -> Iterator[None]:
        """A block in which `{database}` is a new, seeded database."""
        own = self._database.seeds[len(self._database.shared_seeds) :]
        try:
            scripts = [self._script(entry, case) for entry in own]
            with self._started(case).new_database(scripts) as self._instance:
                case.provided["database"] = self._instance.address
                yield
        except SeedError as error:
            raise InputError(str(error)) from None

    def note_seeded(self, *, was_set_up: bool) -> None:
        """Just before the side runs. What `setup` wrote is not the side's doing either."""
        if self._seeded is None or was_set_up or self._database.varies:
            with self._tables() as tables:
                self._seeded = fingerprints_of(tables)

    def dump(self) -> Output:
        assert self._engine is not None
        assert self._seeded is not None
        with self._tables() as tables:
            engine, seeded = self._engine.name, self._seeded
            return written_by(lambda file: write_dump(file, engine, tables, seeded), self._scratch)

    def hidden_in(self, outcome: Outcome) -> Outcome:
        """Without the last execution's `{database}`, and without any password of the suite."""
        compared, shown = (
            _Hiding(self._scratch, self._instance, self._suite, every_word=every_word)
            for every_word in (False, True)
        )
        return replace(
            outcome,
            outputs={name: compared.applied_to(each) for name, each in outcome.outputs.items()},
            unobserved={
                name: compared.applied_to(each) for name, each in outcome.unobserved.items()
            },
            problem=shown.text(outcome.problem),
            command=tuple(map(shown.text, outcome.command)),
            stdout=shown.text(outcome.stdout),
            stderr=shown.text(outcome.stderr),
            requests=tuple(replace(sent, text=shown.text(sent.text)) for sent in outcome.requests),
        )

    def close(self) -> None:
        engine, self._engine = self._engine, None
        if engine is not None:
            engine.close()

    def _started(self, case: CaseFolder) -> Engine:
        if self._missing:  # Or each case would wait for the server again.
            raise PrerequisiteError(self._missing)
        if self._engine is None:
            shared = [self._script(entry, case) for entry in self._database.shared_seeds]
            seconds, folder = float(self._suite.timeout), Path(self._scratch).parent
            try:
                self._engine = open_engine(self._database, shared, seconds, folder, self._run)
            except PrerequisiteError as error:
                self._missing = str(error)
                raise
        return self._engine

    def _script(self, entry: str, case: CaseFolder) -> Script:
        name = entry.replace("{case}", case.case.id)
        try:
            if not entry.startswith("{input}"):
                path = seed_path(self._root, entry, case.case.id)
            elif case.case.line is None:
                path = self._root / (name := name.replace("{input}", str(case.case.path), 1))
            else:
                raise ConfigError(
                    '{input} is a line of JSON. Use a file, as in "seeds/{case}.sql".'
                )
            sql = read_text(path, name)
        except ConfigError as error:
            raise SeedError(f"the seed {error}") from None
        if "\0" in sql:
            raise SeedError(f"the seed {name} is not text. Give it as SQL, in UTF-8.")
        return Script(name, sql)

    @contextmanager
    def _tables(self) -> Iterator[Iterator[SourceTable]]:
        assert self._engine is not None
        try:
            with self._engine.tables(self._instance) as tables:
                yield tables
        except Unreadable as error:
            raise UnreadableError(f"left {{database}} unreadable ({error})") from None


class _Hiding(Tokens):
    """Both sides hide the same passwords, so that hiding makes no difference between them."""

    def __init__(self, scratch: str, instance: Instance, suite: Suite, *, every_word: bool) -> None:
        own = {instance.address: b"@harness-database@", instance.name: b"@harness-database-name@"}
        tokens = {os.fsencode(text): token for text, token in own.items() if text}
        for password in {each for database in suite.databases for each in passwords_in(database)}:
            is_plain = not every_word and _PLAIN_WORD.fullmatch(password)
            for form in (b":%s@", b"password=%s") if is_plain else (b"%s",):
                tokens[form % os.fsencode(password)] = form % _PASSWORD
        super().__init__(scratch, list(tokens))
        self._tokens = tokens

    def apply(self, content: bytes) -> bytes:
        present = sorted((each for each in self._tokens if each in content), key=len, reverse=True)
        if not present or b"\0" in content:
            return content
        return re.sub(b"|".join(map(re.escape, present)), lambda at: self._tokens[at[0]], content)

    def text(self, text: str) -> str:
        parts = text.encode(errors="surrogatepass").split(b"\0")
        return b"\0".join(map(self.apply, parts)).decode(errors="surrogatepass")
