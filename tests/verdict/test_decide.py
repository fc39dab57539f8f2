from itertools import chain, combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from harness import Cause, Evidence, Verdict, decide_verdict
from harness.config.tolerances import parse_tolerances
from harness.errors import UnreadableError
from harness.model.outcome import Outcome
from harness.model.output import Output
from harness.pipeline.rulebooks import Rulebooks
from harness.verdict.decide import Determinism, Match, Parity
from harness.verdict.outcomes import compare_outcomes
from harness.verdict.parity import judge_parity

FAULTS = [
    "prerequisite_missing",
    "corpus_changed",
    "same_code",
    "fixture_mismatch",
    "replay_error",
    "output_unreadable",
    "nothing_compared",
]
TOOLING, UNSTABLE = "INCONCLUSIVE_TOOLING", "NON_DETERMINISTIC"
DIVERGENCE, OK = "CANONICAL_DIVERGENCE", "FIDELITY_OK"
CLEAN = Evidence(
    determinism=Determinism.STABLE, has_baseline=True, parity=Parity.EQUAL, outputs=Match.EQUAL
)
ROWS = [
    *(({"faults": frozenset({Cause(fault)})}, TOOLING, fault) for fault in FAULTS),
    ({"determinism": Determinism.RESIDUE}, UNSTABLE, "numeric_residue"),
    ({"determinism": Determinism.UNSTABLE}, UNSTABLE, "real_instability"),
    ({"has_baseline": False}, TOOLING, "canonical_absent"),
    ({"noise_missing": True}, TOOLING, "epsilon_prod_unmeasured"),
    ({"parity": Parity.UNVERIFIABLE}, TOOLING, "env_parity_unverified"),
    ({"parity": Parity.DIFFERS}, DIVERGENCE, "env_parity_gap"),
    ({"outputs": Match.ACCEPTED}, OK, "intentional_regression"),
    ({"outputs": Match.DIFFERENT}, DIVERGENCE, "logic_fidelity_gap"),
]


def all_evidence():
    subsets = chain.from_iterable(combinations(map(Cause, FAULTS), n) for n in range(8))
    both = (False, True)
    for faults, *rest in product(subsets, Determinism, both, both, both, Parity, Match):
        names = Evidence.__struct_fields__
        yield Evidence(**dict(zip(names, (frozenset(faults), *rest), strict=True)))


def rows_that_hold(e):
    """The table with each row's condition written out in full, so that no order is relied on."""
    ran = not e.faults
    residue = e.determinism == "residue" and not e.residue_allowed
    steady = ran and not residue and e.determinism != "unstable"
    ready = steady and e.has_baseline and not e.noise_missing
    judged = ready and e.parity == "equal"
    table = {
        (UNSTABLE, "numeric_residue"): ran and residue,
        (UNSTABLE, "real_instability"): ran and e.determinism == "unstable",
        (TOOLING, "canonical_absent"): steady and not e.has_baseline,
        (TOOLING, "epsilon_prod_unmeasured"): steady and e.has_baseline and e.noise_missing,
        (TOOLING, "env_parity_unverified"): ready and e.parity == "unverifiable",
        (DIVERGENCE, "env_parity_gap"): ready and e.parity == "differs",
        (OK, None): judged and e.outputs == "equal",
        (OK, "intentional_regression"): judged and e.outputs == "accepted",
        (DIVERGENCE, "logic_fidelity_gap"): judged and e.outputs == "different",
    }
    for index, fault in enumerate(FAULTS):
        table[TOOLING, fault] = fault in e.faults and not e.faults & set(FAULTS[:index])
    table[TOOLING, "nothing_compared"] |= judged and e.outputs == "not_compared"
    return [row for row, holds in table.items() if holds]


def test_every_combination_has_exactly_one_verdict():
    seen = [(rows_that_hold(evidence), decide_verdict(evidence)) for evidence in all_evidence()]
    assert len(seen) == 2**7 * 4 * 2**3 * 3 * 4
    assert all(rows == [decision] for rows, decision in seen)
    assert {decision.cause for _, decision in seen} == {None, *Cause}


@pytest.mark.parametrize(("change", "verdict", "cause"), ROWS)
def test_each_row(change, verdict, cause):
    assert decide_verdict(replace(CLEAN, **change)) == (verdict, cause)


def test_an_earlier_question_wins():
    for (first, verdict, cause), (later, _, _) in combinations(ROWS, 2):
        both = later | first
        if "faults" in first and "faults" in later:
            both["faults"] = first["faults"] | later["faults"]
        assert decide_verdict(replace(CLEAN, **both)) == (verdict, cause)


def test_knowing_nothing_is_not_a_pass():
    assert decide_verdict(Evidence()).verdict is Verdict.INCONCLUSIVE_TOOLING


def test_the_baseline_never_affects_the_determinism_result():
    for evidence in all_evidence():
        alone = replace(CLEAN, faults=evidence.faults, determinism=evidence.determinism)
        alone = decide_verdict(replace(alone, residue_allowed=evidence.residue_allowed))
        found = decide_verdict(evidence)
        if UNSTABLE in (alone.verdict, found.verdict):
            assert found == alone


def test_logic_is_blamed_only_when_parity_is_equal():
    blamed = [e for e in all_evidence() if decide_verdict(e).cause is Cause.LOGIC_FIDELITY_GAP]
    assert {evidence.parity for evidence in blamed} == {Parity.EQUAL}


NAMES = st.sampled_from(["python", "platform", "packages.a", "probes.b", "pins.TZ"])
DIMENSIONS = st.dictionaries(NAMES, st.sampled_from("12"))


@given(DIMENSIONS, DIMENSIONS, st.sets(NAMES))
def test_an_unknown_dimension_is_never_a_difference(legacy, rewrite, demanded):
    required = demanded | ({"pins.TZ"} & {*legacy, *rewrite})
    parity = judge_parity(legacy, rewrite, demanded).parity
    if required - (legacy.keys() & rewrite.keys()):
        assert parity is Parity.UNVERIFIABLE
    else:
        assert (parity is Parity.EQUAL) == all(legacy[name] == rewrite[name] for name in required)


PIECES = st.sampled_from([b"NaN", b"[", b"]", b"1e999", b",", b'"', b"\n", b"<a>", b"\xff", b"\0"])
GARBAGE = st.one_of(st.binary(max_size=12), st.lists(PIECES, max_size=6).map(b"".join))
SUFFIXES = st.sampled_from(["json", "jsonl", "csv", "html", "svg", "txt", "bin"])


@given(SUFFIXES, GARBAGE, GARBAGE)
def test_garbage_is_compared_or_unreadable_and_never_an_exception(suffix, first, second):
    rules = parse_tolerances('version = 1\n[[rule]]\nepsilon = 0.1\nwhy = "w"', "t.toml")
    books = Rulebooks(rules, "s")
    runs = [
        Outcome(status="ok", outputs={f"out.{suffix}": Output(content)})
        for content in (first, second)
    ]
    try:
        differences = compare_outcomes(*runs, books.baseline).differences
        determinism = books.stability("rewrite", runs).determinism
    except UnreadableError:
        return
    assert not differences or determinism is Determinism.UNSTABLE
