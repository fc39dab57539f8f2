"""What a run found for each case, and what it was made from."""

from decimal import Decimal
from typing import Literal

from msgspec import Struct

from harness.model.difference import Allowance, Difference, Movement
from harness.model.exchange import Exchange
from harness.model.scene import Scene
from harness.model.signs import Signs
from harness.model.tables import TableSummary
from harness.model.timing import Slowdown
from harness.model.verdict import Cause, Doubt, Verdict


class Execution(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How one side ran, in a case that could not be judged."""

    command: str
    """With its placeholders filled. Of a function or a service, what the settings call."""
    ending: str
    """The exit code, exception name, signal name or `timeout`; empty if it has none."""
    failed: bool = False
    stdout: str = ""
    """Its start and its end. A function or a service has all that it printed under `stderr`."""


class CaseResult(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One case's verdict, with all that a report says of it."""

    suite: str
    case: str
    position: int
    """Its place among the selected cases, the same in every shard."""
    verdict: Verdict
    cause: Cause | None
    problem: str = ""
    """What went wrong, in words that other cases with the same trouble share."""
    advice: str = ""
    difference_count: int = 0
    differences: tuple[Difference, ...] = ()
    """Accepted ones included. Under `NON_DETERMINISTIC`, between two runs of one side."""
    stable_differences: tuple[Difference, ...] = ()
    """Under `NON_DETERMINISTIC`, those from the baseline at places that did not vary."""
    allowances: tuple[Allowance, ...] = ()
    movements: tuple[Movement, ...] = ()
    tables: tuple[TableSummary, ...] = ()
    """In a run, only those whose rows differ."""
    hints: tuple[str, ...] = ()
    stale: tuple[int, ...] = ()
    """Issues whose exception pins a difference that this case no longer has."""
    uneven: tuple[str, ...] = ()
    """Places of exceptions for every case, where the baseline does not foretell the change."""
    stderr: dict[str, str] = {}
    """For each side, the start and the end of it."""
    executions: dict[str, Execution] = {}
    empty: bool = False
    """Both sides refused it, or left only empty outputs to compare."""
    refused: bool = False
    """Both sides refused it."""
    unobserved: dict[str, str] = {}
    """For each name that `observe` could have and that would find a difference, an example."""
    input_bytes: int = 0
    legacy_seconds: float | None = None
    rewrite_seconds: float | None = None
    exchanges: tuple[Exchange, ...] = ()
    scenes: tuple[Scene, ...] = ()
    """Pictures of its images that differ. Only some cases get them."""

    @property
    def name(self) -> str:
        return f"{self.suite}/{self.case}"

    @property
    def baseline_differences(self) -> tuple[Difference, ...]:
        """Those between the two sides, and not between two runs of one."""
        unstable = self.verdict is Verdict.NON_DETERMINISTIC
        return self.stable_differences if unstable else self.differences

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.FIDELITY_OK


class Notice(Struct, frozen=True, omit_defaults=True):
    """Something about the run as a whole. The first two levels decide the exit code too."""

    level: Literal["failure", "inconclusive", "warning", "note"]
    text: str
    name: Doubt | None = None


class SideRecord(Struct, frozen=True, kw_only=True):
    call: str
    commit: str | None = None
    loaded_from: str | None = None
    code: tuple[str, ...] = ()
    """The repository's files that a function loaded."""
    environments: tuple[dict[str, str], ...] = ()
    """More than one where machines or snapshots differ."""
    seconds: float | None = None


class Spread(Struct, frozen=True, order=True):
    """How far the numbers at one place move between runs of the legacy side."""

    output: str
    path: str
    spread: Decimal


class Bound(Struct, frozen=True, kw_only=True):
    """One rule's tolerance in one suite."""

    rule: str
    declared: Decimal
    relative: Decimal
    measured: Decimal | None


class SuiteRecord(Struct, frozen=True, kw_only=True):
    phase: int | str | None
    baseline: Literal["live", "snapshot", "expected"]
    corpus_cases: int
    selected_cases: int
    corpus_digest: str
    """Of the selected cases."""
    fixtures_digest: str | None = None
    requests_left_out: int = 0
    """Entries of its HAR files that are for other hosts."""
    network: Literal["blocked", "proxy"] | None = None
    epsilons: tuple[Bound, ...] = ()
    noise: tuple[Spread, ...] = ()
    legacy: SideRecord | None = None
    rewrite: SideRecord | None = None
    signs: Signs = Signs()
    no_doubt: dict[Doubt, str] = {}
    slowdown: Slowdown | None = None


class Shard(Struct, frozen=True):
    index: int
    count: int


class Provenance(Struct, frozen=True, kw_only=True):
    """What a run was made from."""

    harness: str
    started: str
    commit: str | None
    uncommitted_changes: bool
    seed: int
    repeats: int
    determinism_checked: bool
    locked: bool
    settings_digest: str
    tolerances_digest: str
    frozen_digest: str
    code_digest: str | None = None
    """Only where the work is split between machines."""
    shard: Shard | None = None
    merged_shards: int = 0
    stopped_early: bool = False
    strict: bool = False
    reasons: dict[str, str] = {}
    """The `why` of each rule that has one."""
    suites: dict[str, SuiteRecord]
