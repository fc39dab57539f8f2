"""All that decides what passes at one point in a project's history, and one way it got looser."""

from enum import Enum
from typing import Protocol

from msgspec import Struct

from harness.config import Suite
from harness.frozen import LockedSuite, Manifest, Noise
from harness.model import Output
from harness.rules import Scope, Tolerances
from harness.waivers import Ledger


class Level(Enum):
    """Each value lists the labels that an issue may have to stand for such a change."""

    EXCEPTION = ("regression-intentional",)
    MAINTENANCE = ("regression-intentional", "regression-maintenance")
    HARD = ("regression-hard-change",)


class Reach(Struct, frozen=True):
    """A freedom and a hard place that meet only if the data nests one in the other."""

    freedom: Scope
    hard: Scope
    from_above: bool
    """Whether the freedom would also hold at a hard place that is inside its own."""


class Loosening(Struct, frozen=True, gc=False):
    subject: tuple[str, ...]
    """What got looser, named so that the same thing is known again in another pair of states.

    The first part is its family, such as `rule` or `case`.
    """
    words: str
    level: Level = Level.MAINTENANCE
    issue: int | None = None
    """The one issue that can stand for it, where no other can."""
    suite: str = ""
    item: str = ""
    """One of the many cases or files that `words` may be true of."""
    detail: str = ""
    """What is true of that one alone."""
    reaches: tuple[Reach, ...] = ()
    spent_issue: int | None = None
    """An issue that cannot stand for it, since that one's change was settled before."""


class Program(Struct, frozen=True, kw_only=True):
    """What a side starts: one of the project's files, an installed tool, or that tool on a file."""

    tool: str = ""
    file: str = ""
    function: str = ""

    def __str__(self) -> str:
        return f"{self.tool} {self.file}".strip() + (f":{self.function}" if self.function else "")


class SnapshotFiles(Protocol):
    def output(self, case: str, name: str) -> Output | None:
        """`None` if it is not there."""


class SuiteEvidence(Struct, frozen=True, kw_only=True):
    """What one suite is judged on."""

    locked: LockedSuite | None = None
    hard_cases: frozenset[str] = frozenset()
    contracts_unread: str = ""
    """Why the contracts could not be read. Every case then counts as hard."""
    snapshots: Manifest | None = None
    snapshot_files: SnapshotFiles | None = None
    noise: Noise | None = None
    legacy_code: dict[str, str] = {}
    """A digest for each file."""
    legacy_program: Program | None = None
    rewrite_program: Program | None = None


class State(Struct, frozen=True, kw_only=True):
    seed: int = 42
    strict: bool = False
    suites: dict[str, Suite] = {}
    """A suite that was renamed since has today's name, here and in `evidence` and `ledger`."""
    former_names: dict[str, str] = {}
    """For each such suite, the name by which `tolerances` knows it."""
    tolerances: Tolerances = Tolerances()
    evidence: dict[str, SuiteEvidence] = {}
    ledger: Ledger = {}
    problem: str = ""
    """Why the state could not be loaded; the rest is then empty."""
