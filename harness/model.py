"""The values that flow from a case to its verdict."""

import json
from collections.abc import Mapping
from decimal import Decimal
from enum import StrEnum
from typing import Any, Literal

from msgspec import Struct

SideName = Literal["legacy", "rewrite"]
Outputs = Mapping[str, bytes]


class Kind(StrEnum):
    CHANGED = "changed"
    ADDED = "added"
    REMOVED = "removed"
    TYPE = "type"
    ORDER = "order"
    CHECK = "check"


class Verdict(StrEnum):
    FIDELITY_OK = "FIDELITY_OK"
    CANONICAL_DIVERGENCE = "CANONICAL_DIVERGENCE"
    NON_DETERMINISTIC = "NON_DETERMINISTIC"
    INCONCLUSIVE_TOOLING = "INCONCLUSIVE_TOOLING"


class Cause(StrEnum):
    PREREQUISITE_MISSING = "prerequisite_missing"
    CORPUS_CHANGED = "corpus_changed"
    SAME_CODE = "same_code"
    FIXTURE_MISMATCH = "fixture_mismatch"
    REPLAY_ERROR = "replay_error"
    OUTPUT_UNREADABLE = "output_unreadable"
    NOTHING_COMPARED = "nothing_compared"
    NUMERIC_RESIDUE = "numeric_residue"
    REAL_INSTABILITY = "real_instability"
    CANONICAL_ABSENT = "canonical_absent"
    EPSILON_PROD_UNMEASURED = "epsilon_prod_unmeasured"
    ENV_PARITY_UNVERIFIED = "env_parity_unverified"
    ENV_PARITY_GAP = "env_parity_gap"
    INTENTIONAL_REGRESSION = "intentional_regression"
    LOGIC_FIDELITY_GAP = "logic_fidelity_gap"


class Case(Struct, frozen=True):
    """One input: a file or folder, a line of a `.jsonl` corpus, or nothing at all."""

    suite: str
    id: str
    path: str | None = None
    """Relative to the project's root. For a line, the corpus file."""
    line: str | None = None
    line_number: int = 0
    missing: bool = False
    """The lock has it, and the corpus does not."""


class Traffic(Struct, frozen=True):
    """What one execution asked of the cloud fixtures."""

    used: frozenset[str] = frozenset()
    """A readable, stable name for each exchange that was served."""
    misses: tuple[str, ...] = ()
    """For each request that had no answer, why not and what to do."""


class Outcome(Struct, frozen=True, kw_only=True):
    """How one execution of one side ended."""

    status: Literal["ok", "rejected", "error"]
    ending: str = "0"
    """The exit code, exception name, signal name or `timeout`."""
    by: Literal["command", "function"] = "command"
    outputs: dict[str, bytes] = {}
    cause: Cause = Cause.REPLAY_ERROR
    """With `problem`, why the status is `error`."""
    problem: str = ""
    stderr: str = ""
    seconds: float = 0.0
    traffic: Traffic | None = None


class Difference(Struct, frozen=True, kw_only=True, gc=False):
    """One place where the rewrite departs from the baseline, or fails a check.

    Values are held as canonical JSON text, so that no digit is lost and an exception can pin them.
    """

    output: str
    path: str
    pattern: str
    """The path with indices and data keys wildcarded; differences that share it are one cause."""
    kind: Kind
    legacy_json: str | None = None
    """`None` where the side has nothing at this place."""
    rewrite_json: str | None = None
    message: str = ""
    """A few words that hold for the whole cause, such as `text changed`."""
    detail: str = ""
    """What only this difference can say, such as the offset of the first changed byte."""
    epsilon: Decimal = Decimal(0)
    relative: Decimal = Decimal(0)
    rule: str | None = None
    hard: bool = False
    unordered: bool = False
    """A whole item of a set, so the position in its path means nothing."""
    byte_change: str = ""
    """Under `identical`: a digest of how the whole output's bytes differ."""
    issue: int | None = None
    """The issue whose exception accepts it."""

    @property
    def legacy(self) -> Any:
        return None if self.legacy_json is None else json.loads(self.legacy_json)

    @property
    def rewrite(self) -> Any:
        return None if self.rewrite_json is None else json.loads(self.rewrite_json)


class Allowance(Struct, frozen=True, kw_only=True, gc=False):
    """What one rule let through at one pattern."""

    rule: str
    option: str
    """The freedom that was used: `epsilon`, `ignore`, `mask`, `set`, `allow` and so on."""
    output: str
    pattern: str
    count: int
    largest: float = 0.0
    """For a numeric freedom, the largest absolute delta or error rate."""
    epsilon: float = 0.0
    """The bound that was in force there."""
    share: float = 0.0
    """The largest delta as a share of its bound."""


class Movement(Struct, frozen=True, kw_only=True, gc=False):
    """The finite numbers that are not equal at one pattern, whether within tolerance or not."""

    output: str
    pattern: str
    count: int
    total: float
    """The sum of rewrite minus legacy."""
    largest: Decimal
    share: float | None
    """The largest delta as a share of its bound; `None` where the bound is zero."""
    sample: tuple[float, ...]
    """Signed deltas: all of them, or an even sample of at most 200."""


class Comparison(Struct, frozen=True, kw_only=True):
    """The whole result of comparing two sets of outputs. Nothing in it is cut."""

    differences: tuple[Difference, ...] = ()
    allowances: tuple[Allowance, ...] = ()
    movements: tuple[Movement, ...] = ()
    compared: int = 0
    """How many outputs had anything left to compare once the rules' ignores were applied."""
    passed_over: frozenset[str] = frozenset()
    """The names of the others."""

    @property
    def equal(self) -> bool:
        return self.compared > 0 and not self.differences

    def __bool__(self) -> bool:
        """Or `assert compare(a, b)` would always pass."""
        raise TypeError("a Comparison is neither true nor false. Use its `equal`.")
