"""What `harness.toml` can say."""

from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from harness.config.database import Database
from harness.config.service import Service
from harness.model import SideName
from harness.rules import Tolerances

Seed = Annotated[int, Meta(ge=0, lt=2**32)]


class Side(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One side of one suite, with the file's defaults for that side filled in."""

    command: tuple[str, ...] | str | None = None
    """Always a tuple once the project is loaded."""
    function: str | None = None
    service: Service | None = None
    interpreter: str | None = None
    args: tuple[Any, ...] | None = None
    kwargs: dict[str, Any] | str | None = None
    stdin: str | None = None
    cwd: str = "."
    env: dict[str, str] = {}
    pythonpath: tuple[str, ...] = ()
    ref: str | None = None
    adapters: tuple[str, ...] = ()
    """Files of the work tree that are added to the export of `ref`."""
    sources: tuple[str, ...] = ()
    probes: dict[str, tuple[str, ...] | str] = {}
    build: tuple[str, ...] | str | None = None
    setup: tuple[str, ...] | str | None = None
    teardown: tuple[str, ...] | str | None = None
    database: Database | None = None
    plugin: dict[str, Any] = {}
    """For a kind of side that a plugin adds: its key, with what was written under that."""

    @property
    def alone(self) -> "Side":
        """The call, without what only describes it or runs around it."""
        return replace(self, sources=(), probes={}, build=None, setup=None, teardown=None)

    @property
    def steps(self) -> tuple[Sequence[str], ...]:
        """The words of `build`, `setup` and `teardown`."""
        return self.build or (), self.setup or (), self.teardown or ()

    @property
    def templates(self) -> list[object]:
        """All that may hold a placeholder."""
        call = [self.command, self.args, self.kwargs, self.stdin, self.cwd, self.env, self.plugin]
        return [*call, self.setup, self.teardown]

    @property
    def kinds(self) -> list[str]:
        """As written, exactly one. Once it is loaded, a service has its `command` after it."""
        built_in = {"service": self.service, "command": self.command, "function": self.function}
        return [kind for kind, given in (built_in | self.plugin).items() if given is not None]

    @property
    def kind(self) -> str:
        return self.kinds[0]


class Suite(Struct, frozen=True, kw_only=True):
    name: str
    legacy: Side | None
    rewrite: Side
    phase: int | str | None = None
    corpus: tuple[str, ...] = ()
    cases: str | None = None
    args: tuple[Any, ...] | None = None
    kwargs: dict[str, Any] | str | None = None
    result: str | bool | None = None
    outputs: tuple[str, ...] = ()
    pairs: dict[str, str] = {}
    """By legacy's name for an output, the name that the rewrite writes it under."""
    in_place: bool = False
    ok_codes: tuple[int, ...] = (0,)
    rejects: tuple[int | str, ...] = ()
    residue: Literal["fail", "allow"] = "fail"
    baseline: Literal["live", "snapshot", "expected"] = "live"
    parity: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    fixtures: tuple[str, ...] = ()
    network: Literal["auto", "blocked", "proxy"] = "auto"
    timeout: Decimal = Decimal(60)
    isolation: Literal["case", "worker"] = "case"
    no_doubt: dict[str, str] = {}
    observe: tuple[str, ...] | None = None
    setup: tuple[str, ...] | str | None = None
    teardown: tuple[str, ...] | str | None = None
    serial: bool = False
    min_coverage: Annotated[float, Meta(ge=0, le=100)] = 0
    max_slowdown: Decimal | None = None
    database: Database | None = None
    """What its sides have where they do not say otherwise."""

    @property
    def templates(self) -> list[object]:
        """All that may hold a placeholder, in the suite and in its sides."""
        return [self.setup, self.teardown, *(side.templates for side in self.sides.values())]

    @property
    def result_names(self) -> set[str]:
        """The names that a result may have."""
        return {self.result} if isinstance(self.result, str) else {"result.txt", "result.json"}

    @property
    def sides(self) -> dict[SideName, Side]:
        both: dict[SideName, Side | None] = {"legacy": self.legacy, "rewrite": self.rewrite}
        return {name: side for name, side in both.items() if side}

    @property
    def has_service(self) -> bool:
        """Whether its cases are conversations."""
        return any(side.service is not None for side in self.sides.values())

    @property
    def databases(self) -> list[Database]:
        return [side.database for side in self.sides.values() if side.database]

    def side(self, name: SideName) -> Side | None:
        return self.legacy if name == "legacy" else self.rewrite


class Project(Struct, frozen=True, kw_only=True):
    """A loaded `harness.toml` with the `tolerances.toml` beside it."""

    config: Path
    seed: int
    suites: dict[str, Suite]
    tolerances: Tolerances
    strict: bool = False

    @property
    def root(self) -> Path:
        return self.config.parent


class ProjectFile(Struct):
    """The top of `harness.toml`, before its tables are read."""

    version: int
    seed: Seed = 42
    strict: bool = False
    legacy: dict[str, Any] = {}
    rewrite: dict[str, Any] = {}
    suite: dict[str, Any] = {}
