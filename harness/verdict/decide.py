"""The verdict table, as one pure and total function."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from harness.model import Cause, Verdict

FAULTS = (
    Cause.PREREQUISITE_MISSING,
    Cause.CORPUS_CHANGED,
    Cause.SAME_CODE,
    Cause.FIXTURE_MISMATCH,
    Cause.REPLAY_ERROR,
    Cause.OUTPUT_UNREADABLE,
    Cause.NOTHING_COMPARED,
)


class Determinism(StrEnum):
    UNCHECKED = "unchecked"
    STABLE = "stable"
    RESIDUE = "residue"
    UNSTABLE = "unstable"


class Parity(StrEnum):
    EQUAL = "equal"
    DIFFERS = "differs"
    UNVERIFIABLE = "unverifiable"


class Match(StrEnum):
    NOT_COMPARED = "not_compared"
    EQUAL = "equal"
    ACCEPTED = "accepted"
    DIFFERENT = "different"


class Evidence(Struct, kw_only=True):
    """All that is known of one case. Left at its defaults, it is never a pass."""

    faults: frozenset[Cause] = frozenset()
    """What kept the case from being set up, run or read."""
    determinism: Determinism = Determinism.UNCHECKED
    residue_allowed: bool = False
    has_baseline: bool = False
    noise_missing: bool = False
    parity: Parity = Parity.UNVERIFIABLE
    outputs: Match = Match.NOT_COMPARED


class Decision(NamedTuple):
    verdict: Verdict
    cause: Cause | None


def decide_verdict(evidence: Evidence) -> Decision:
    """Asks in order: did it run, is it deterministic, are environments equal, are outputs equal."""
    if evidence.faults:
        first = next((cause for cause in FAULTS if cause in evidence.faults), Cause.REPLAY_ERROR)
        return Decision(Verdict.INCONCLUSIVE_TOOLING, first)
    if evidence.determinism == Determinism.RESIDUE and not evidence.residue_allowed:
        return Decision(Verdict.NON_DETERMINISTIC, Cause.NUMERIC_RESIDUE)
    if evidence.determinism == Determinism.UNSTABLE:
        return Decision(Verdict.NON_DETERMINISTIC, Cause.REAL_INSTABILITY)
    if not evidence.has_baseline:
        return Decision(Verdict.INCONCLUSIVE_TOOLING, Cause.CANONICAL_ABSENT)
    if evidence.noise_missing:
        return Decision(Verdict.INCONCLUSIVE_TOOLING, Cause.EPSILON_PROD_UNMEASURED)
    if evidence.parity == Parity.DIFFERS:
        return Decision(Verdict.CANONICAL_DIVERGENCE, Cause.ENV_PARITY_GAP)
    if evidence.parity != Parity.EQUAL:
        return Decision(Verdict.INCONCLUSIVE_TOOLING, Cause.ENV_PARITY_UNVERIFIED)
    return _BY_OUTPUTS.get(evidence.outputs, _NOTHING_COMPARED)


_NOTHING_COMPARED = Decision(Verdict.INCONCLUSIVE_TOOLING, Cause.NOTHING_COMPARED)
_BY_OUTPUTS = {
    Match.EQUAL: Decision(Verdict.FIDELITY_OK, None),
    Match.ACCEPTED: Decision(Verdict.FIDELITY_OK, Cause.INTENTIONAL_REGRESSION),
    Match.DIFFERENT: Decision(Verdict.CANONICAL_DIVERGENCE, Cause.LOGIC_FIDELITY_GAP),
}


def exit_code(verdicts: Iterable[Verdict]) -> int:
    seen = set(verdicts)
    if seen & {Verdict.CANONICAL_DIVERGENCE, Verdict.NON_DETERMINISTIC}:
        return 1
    if not seen:
        return 2
    return 0 if seen == {Verdict.FIDELITY_OK} else 3
