"""All that decides what passes at one point in a project's history, and one way it got looser."""

from enum import Enum

from msgspec import Struct

from harness.config import Suite
from harness.frozen import LockedSuite, Manifest, Noise
from harness.rules import Tolerances
from harness.waivers import Ledger


class Level(Enum):
    """Each value lists the labels that an issue may have to stand for such a change."""

    EXCEPTION = ("regression-intentional",)
    MAINTENANCE = ("regression-intentional", "regression-maintenance")
    HARD = ("regression-hard-change",)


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


class SuiteEvidence(Struct, frozen=True, kw_only=True):
    """What one suite is judged on."""

    locked: LockedSuite | None = None
    hard_cases: frozenset[str] = frozenset()
    snapshots: Manifest | None = None
    noise: Noise | None = None
    legacy_code: dict[str, str] = {}
    """A digest for each file."""


class State(Struct, frozen=True, kw_only=True):
    seed: int = 42
    strict: bool = False
    suites: dict[str, Suite] = {}
    tolerances: Tolerances = Tolerances()
    evidence: dict[str, SuiteEvidence] = {}
    ledger: Ledger = {}
    problem: str = ""
    """Why the state could not be loaded; the rest is then empty."""
