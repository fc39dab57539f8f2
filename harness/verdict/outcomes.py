"""Comparing two executions: how they ended, then what they wrote."""

import json
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from harness.formats import Rulebook, canonical_forms, compare_outputs, with_logs_apart
from harness.model import Comparison, Difference, Former, Kind, Outcome, Output, Outputs, SideName
from harness.rules import is_hard
from harness.verdict.decide import Determinism
from harness.verdict.observed import comparable, with_shared_observations
from harness.wording import shortened

OUTCOME = "(outcome)"
_INLINE_BYTES = 60
_LAST_WORDS = 200


class Stability(Struct, frozen=True):
    determinism: Determinism
    differences: tuple[Difference, ...] = ()


def compare_outcomes(baseline: Outcome, rewrite: Outcome, rulebook: Rulebook) -> Comparison:
    """Every difference between two executions, their endings included."""
    if "rejected" in (baseline.status, rewrite.status):
        return replace(_compare_refusals(baseline, rewrite, rulebook), compared=1)
    comparison = _compare_outputs(baseline, rewrite, rulebook)
    if baseline.ending == rewrite.ending:
        return comparison
    codes = _difference("exit code", "exit code changed", int(baseline.ending), int(rewrite.ending))
    return replace(comparison, differences=(codes, *comparison.differences))


def _compare_refusals(baseline: Outcome, rewrite: Outcome, rulebook: Rulebook) -> Comparison:
    """An exception for another code must not cover what else two refusals say or leave behind."""
    if baseline.status != rewrite.status:
        return Comparison(differences=(_refusal(baseline, rewrite, rulebook),))
    comparison = _compare_outputs(baseline, rewrite, rulebook)
    if baseline.by != rewrite.by or baseline.ending == rewrite.ending:
        return comparison
    refusal = _refusal(baseline, rewrite, rulebook)
    return replace(comparison, differences=(refusal, *comparison.differences))


def _compare_outputs(baseline: Outcome, rewrite: Outcome, rulebook: Rulebook) -> Comparison:
    baseline, rewrite = with_shared_observations(baseline, rewrite, rulebook)
    comparison = compare_outputs(baseline.outputs, rewrite.outputs, rulebook)
    if baseline.observed.isdisjoint(baseline.outputs):
        return comparison
    contents = baseline.content.keys() | rewrite.content.keys()
    passed_over = comparison.passed_over | (baseline.outputs.keys() - contents)
    return replace(comparison, compared=len(contents - passed_over), passed_over=passed_over)


def judge_stability(runs: Sequence[Outcome], exact: Rulebook, declared: Rulebook) -> Stability:
    """From one side's runs alone. Every pair counts: two runs can each be within ε of a third."""
    if len(runs) < 2:
        return Stability(Determinism.UNCHECKED)
    found = Stability(Determinism.STABLE)
    unlike = distinct(runs)
    for index, first in enumerate(unlike):
        for second in unlike[index + 1 :]:
            if differences := compare_outcomes(first, second, exact).differences:
                if beyond := compare_outcomes(first, second, declared).differences:
                    return Stability(Determinism.UNSTABLE, beyond)
                found = Stability(Determinism.RESIDUE, differences)
    return found


def distinct(runs: Sequence[Outcome]) -> list[Outcome]:
    """The runs, without those that repeat an earlier one exactly."""
    kept: list[Outcome] = []
    for run in runs:
        if not any(_content(run) == _content(earlier) for earlier in kept):
            kept.append(run)
    return kept


def _content(run: Outcome) -> tuple[object, ...]:
    return run.status, run.ending, run.outputs


def _refusal(baseline: Outcome, rewrite: Outcome, rulebook: Rulebook) -> Difference:
    both = baseline.status == rewrite.status
    message = "refused in another way" if both else "refused by one side only"
    summaries = _summary(baseline, rulebook, "legacy"), _summary(rewrite, rulebook, "rewrite")
    refuser = rewrite if rewrite.status == "rejected" else baseline
    last_words = shortened(refuser.stderr.strip().rpartition("\n")[2], _LAST_WORDS)
    hard = baseline.status == "ok" and _holds_hard(baseline, rulebook)
    found = replace(_difference("refusal", message, *summaries), detail=last_words, hard=hard)
    former = _former_refusal(baseline, rewrite, rulebook)
    if former is None and not both and rewrite.observed:
        former = Former(found.path, found.legacy_json, found.rewrite_json)
    if not both:
        found = replace(found, rewrite_json=pinned_ending(rewrite, baseline, rulebook))
    return replace(found, former=former)


def pinned_ending(outcome: Outcome, other: Outcome, rulebook: Rulebook) -> str:
    """The rewrite's value where only one side refuses. Nothing else compares what was observed."""
    value = _summary(outcome, rulebook, "rewrite")
    if outcome.observed:
        names = comparable(outcome, other) & outcome.outputs.keys()
        observed = {name: outcome.outputs[name] for name in names}
        value["observed"] = _in_brief(observed, rulebook, "rewrite")
    return json.dumps(value)


def _former_refusal(baseline: Outcome, rewrite: Outcome, rulebook: Rulebook) -> Former | None:
    """If release 0.1 read some of the outputs as bytes."""
    were_bytes = frozenset(filter(rulebook.was_bytes, [*baseline.outputs, *rewrite.outputs]))
    if not were_bytes:
        return None
    released = rulebook.by_digest(were_bytes)
    ours, theirs = (
        replace(each, outputs=with_logs_apart(each.outputs, were_bytes))
        for each in (baseline, rewrite)
    )
    summaries = _summary(ours, released, "legacy"), _summary(theirs, released, "rewrite")
    return Former("refusal", *map(json.dumps, summaries))


def _holds_hard(baseline: Outcome, rulebook: Rulebook) -> bool:
    if not any(map(is_hard, rulebook.rules)):
        return False
    lost = compare_outputs(baseline.outputs, {}, rulebook).differences
    # A contract made only of assertions has no outputs.
    return not baseline.own_outputs or any(found.hard for found in lost)


def _summary(outcome: Outcome, rulebook: Rulebook, side: SideName) -> dict[str, object]:
    """What was accepted is part of the value, so an exception for it covers no other output."""
    if outcome.status == "rejected":
        return {"refused": outcome.ending}
    return {"accepted": _in_brief(outcome.own_outputs, rulebook, side)}


def _in_brief(outputs: Outputs, rulebook: Rulebook, side: SideName) -> dict[str, str]:
    forms = canonical_forms(outputs, rulebook, side)
    return {name: _brief(content) for name, content in sorted(forms.items())}


def _brief(output: Output) -> str:
    if output.size <= _INLINE_BYTES and output.read().isascii():
        return output.read().decode()
    return f"sha256:{output.digest}"


def _difference(place: str, message: str, legacy: object, rewrite: object) -> Difference:
    return Difference(
        output=OUTCOME,
        path=place,
        pattern=place,
        kind=Kind.CHANGED,
        legacy_json=json.dumps(legacy),
        rewrite_json=json.dumps(rewrite),
        message=message,
    )
