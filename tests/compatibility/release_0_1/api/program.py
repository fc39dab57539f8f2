"""Uses all that release 0.1 documents of its Python API. Run it in a copy of its folder."""

import dataclasses
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np

import harness
from harness import (
    CaseResult,
    Cause,
    Comparator,
    Comparison,
    ConfigError,
    Difference,
    Evidence,
    HarnessError,
    Project,
    Run,
    UnreadableError,
    Verdict,
)
from harness.compare import Context

NEAR = [{"path": "bleu", "epsilon": 1e-9, "why": "sums may be reordered"}]
SOUND = {"determinism": "stable", "has_baseline": True, "parity": "equal", "outputs": "equal"}
FAULTS = [
    "prerequisite_missing",
    "corpus_changed",
    "same_code",
    "fixture_mismatch",
    "replay_error",
    "output_unreadable",
    "nothing_compared",
]


@dataclasses.dataclass
class Point:
    x: int
    tags: set


class Words(Comparator):
    """The first word is a title, and the rest are data."""

    def read(self, content: bytes, context: Context) -> list[str]:
        if not content:
            raise ValueError(f"no words in {context.output}")
        return context.decode(content).split()

    def compare(self, legacy: list[str], rewrite: list[str], context: Context) -> None:
        if legacy[0] != rewrite[0]:
            context.report(path="title", legacy=legacy[0], rewrite=rewrite[0], message="retitled")
        context.compare_data(legacy={"rest": legacy[1:]}, rewrite={"rest": rewrite[1:]})


def raised(kind, function, *arguments, **options):
    try:
        function(*arguments, **options)
    except kind as error:
        return error
    raise SystemExit(f"{function.__name__} raised no {kind.__name__}")


def places(result):
    return [(found.path, found.legacy, found.rewrite) for found in result.differences]


def names(run):
    return [case.name for case in run.cases]


def public_names():
    types = "CaseResult Cause Comparator Comparison ConfigError Difference Evidence HarnessError"
    more = "Project Run UnreadableError Verdict as_tests assert_equivalent"
    rest = "assert_html_semantically_equal compare decide_verdict load_project run"
    assert set(f"{types} {more} {rest}".split()) <= set(harness.__all__)


def comparisons():
    result = harness.compare({"bleu": 0.3}, {"bleu": 0.1 + 0.2}, tolerances=NEAR)
    assert isinstance(result, Comparison)
    assert (result.equal, len(result.differences), len(result.allowances)) == (True, 0, 1)
    raised(TypeError, bool, result)
    result = harness.compare(legacy="k,v\na,1\n", rewrite="k,v\na,2\n", format="csv")
    assert (result.equal, places(result)) == (False, [('$[k="a"].v', "1", "2")])


def differences():
    sides = '{"bleu": 0.30000000000000000001}', '{"bleu": 0.5}'
    [found] = harness.compare(*sides, tolerances=NEAR, name="stats.json").differences
    assert isinstance(found, Difference)
    assert (found.output, found.path, found.kind) == ("stats.json", "$.bleu", "changed")
    assert (found.legacy, found.rewrite) == (0.3, 0.5)
    assert (found.legacy_json, found.rewrite_json) == ("0.30000000000000000001", "0.5")
    assert (found.epsilon, found.rule, found.issue) == (Decimal("1e-9"), "rule 1", None)


def kinds_of_side():
    assert harness.compare(Point(1, {"b", "a"}), {"x": 1, "tags": ["a", "b"]}).equal
    assert places(harness.compare(np.array([1, 2]), [np.int64(1), 3])) == [("$[1]", 2, 3)]
    assert not harness.compare(b"a\n", b"a\r\n").equal
    assert harness.compare("a\n", "a\r\n").equal
    one, two = Path("cases/one.txt"), Path("cases/two.txt")
    assert places(harness.compare(one, two)) == [("line 1", "1", "2")]
    assert places(harness.compare(str(one), str(two))) == [("line 1", str(one), str(two))]
    assert harness.compare(Path("cases"), Path("cases")).equal


def rules_from_a_file():
    for rules in ("tolerances.toml", Path("tolerances.toml")):
        assert harness.compare(1.0, 1.25, tolerances=rules, name="out.json").equal
        assert not harness.compare(1.0, 1.25, tolerances=rules, name="other.json").equal


def assertions():
    harness.assert_equivalent({"bleu": 0.3}, {"bleu": 0.1 + 0.2}, tolerances=NEAR)
    harness.assert_equivalent(legacy="[1]", rewrite="[ 1 ]", name="stats.json")
    harness.assert_equivalent("[1]", "[ 1 ]", format="json")
    error = raised(AssertionError, harness.assert_equivalent, {"bleu": 1}, {"bleu": 2})
    assert "$.bleu" in str(error)


def html_assertions():
    same = harness.assert_html_semantically_equal
    same(a='<p class="a b">x</p>', b='<p class="b a">\n  x\n</p>')
    links = '<a href="one">x</a>', '<a href="two">x</a>'
    same(*links)
    assert "href" in str(raised(AssertionError, same, *links, attributes=["href"]))
    for name in ("data-n", "aria-label", "id", "class"):
        raised(AssertionError, same, f'<p {name}="a">x</p>', f'<p {name}="b">x</p>')


def errors():
    wrong_call = raised(ConfigError, harness.run, ".", suite="absent")
    wrong_file = raised(ConfigError, harness.load_project, "absent/harness.toml")
    malformed = raised(UnreadableError, harness.compare, "{", "{}", format="json")
    assert all(isinstance(error, HarnessError) for error in (wrong_call, wrong_file, malformed))


def a_format_of_ones_own():
    rules = [{"format": "words", "encoding": "cp1252"}]
    result = harness.compare(b"caf\xe9 a b", b"tea  a c", tolerances=rules)
    assert sorted(places(result)) == [("$.rest[1]", "b", "c"), ("title", "café", "tea")]
    error = raised(UnreadableError, harness.compare, "a", "", format="words", name="a.words")
    assert "no words in a.words" in str(error)


def passing_runs():
    project = harness.load_project(".")
    assert isinstance(project, Project)
    assert (project.root, project.seed) == (Path.cwd(), 7)
    assert list(project.suites) == ["same", "different", "unfrozen"]
    run = harness.run(project, phase=1, jobs=1, repeats=3)
    assert isinstance(run, Run)
    assert (run.passed, run.exit_code, run.provenance.repeats) == (True, 0, 3)
    assert names(run) == names(run) == ["same/one", "same/two"]
    raised(TypeError, bool, run)
    live = harness.run(Path("harness.toml"), suite="unfrozen", case="t*", live=True)
    assert (live.passed, names(live)) == (True, ["unfrozen/two"])


def a_failing_run():
    run = harness.run(".", phase=2, jobs=1, fail_fast=True)
    [case] = run.cases
    assert isinstance(case, CaseResult)
    assert (run.passed, run.exit_code, case.passed) == (False, 1, False)
    assert (case.suite, case.case, places(case)) == ("different", "one", [("$", 1, 5)])
    assert case.verdict is Verdict.CANONICAL_DIVERGENCE
    assert case.cause is Cause.LOGIC_FIDELITY_GAP


def an_inconclusive_run():
    run = harness.run("harness.toml", case="unfrozen/one")
    [case] = run.cases
    assert (run.exit_code, case.verdict) == (3, "INCONCLUSIVE_TOOLING")
    assert case.cause == "canonical_absent"
    assert "snapshot" in case.problem
    assert "freeze" in case.advice


def decides(verdict, cause, **evidence):
    found_verdict, found_cause = harness.decide_verdict(Evidence(**SOUND | evidence))
    assert found_verdict is Verdict[verdict] is Verdict(verdict)
    assert found_cause is (cause and Cause[cause.upper()])
    assert found_cause == cause


def verdicts():
    assert harness.decide_verdict(Evidence())[0] == "INCONCLUSIVE_TOOLING"
    for fault in FAULTS:
        decides("INCONCLUSIVE_TOOLING", fault, faults=frozenset({Cause(fault)}))
    decides("NON_DETERMINISTIC", "numeric_residue", determinism="residue")
    decides("NON_DETERMINISTIC", "real_instability", determinism="unstable")
    decides("INCONCLUSIVE_TOOLING", "canonical_absent", has_baseline=False)
    decides("INCONCLUSIVE_TOOLING", "epsilon_prod_unmeasured", noise_missing=True)
    decides("INCONCLUSIVE_TOOLING", "env_parity_unverified", parity="unverifiable")
    decides("INCONCLUSIVE_TOOLING", "nothing_compared", outputs="not_compared")
    decides("CANONICAL_DIVERGENCE", "env_parity_gap", parity="differs")
    decides("CANONICAL_DIVERGENCE", "logic_fidelity_gap", outputs="different")
    decides("FIDELITY_OK", "intentional_regression", outputs="accepted")
    decides("FIDELITY_OK", None, determinism="residue", residue_allowed=True)
    decides("FIDELITY_OK", None, determinism="unchecked")


if __name__ == "__main__":
    if sys.flags.optimize:
        raise SystemExit("asserts are turned off")
    public_names()
    comparisons()
    differences()
    kinds_of_side()
    rules_from_a_file()
    assertions()
    html_assertions()
    errors()
    a_format_of_ones_own()
    passing_runs()
    a_failing_run()
    an_inconclusive_run()
    verdicts()
    print("done")
