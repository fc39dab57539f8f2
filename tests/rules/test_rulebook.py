"""Which rule holds where."""

from decimal import Decimal

import pytest

from harness.errors import ConfigError
from harness.formats.outputs import compare_outputs
from harness.model.output import Output
from harness.rules.policy import Purpose
from tests.support.comparing import book, compared, failed, found


def test_on_one_place_an_open_issue_wins_then_a_suite_then_an_output():
    scopes = [{"issue": 7}, {"suite": "s"}, {"output": "*.json"}, {}]
    rules = [scope | {"path": "v", "epsilon": n} for n, scope in enumerate(scopes, 1)]
    for order in (rules, rules[::-1]):
        for options, epsilon in (
            ({"suite": "s", "open_issues": frozenset({7})}, 1),
            ({"suite": "s"}, 2),
            ({}, 3),
        ):
            [difference] = compared("a.json", {"v": 0}, {"v": 9}, *order, **options).differences
            assert difference.epsilon == epsilon


def test_two_owners_are_named_even_where_nothing_differs():
    rules = {"path": "cer_*", "epsilon": 1}, {"path": "*_raw", "compare": "exact"}
    with pytest.raises(ConfigError, match="rule:1 and rule:2"):
        compared("a.json", [{"cer_raw": 1}], [{"cer_raw": 1}], *rules)
    assert compared("a.json", {"cer_nfc": 1}, {"cer_nfc": 2}, *rules).equal


def test_exact_brings_back_a_place_inside_an_ignored_one():
    rules = {"path": "meta", "compare": "ignore"}, {"path": "meta.version", "compare": "exact"}
    a, b = ({"meta": {"at": n, "version": n}} for n in (1, 2))
    assert found("a.json", a, b, *rules) == [("$.meta.version", "changed")]
    assert found("a.json", a, {}, *rules) == [("$.meta", "removed")]


def test_a_temporary_rule_does_not_reach_a_hard_place():
    rules = {"path": "m.cer", "hard": True}, {"path": "m", "compare": "ignore", "issue": 7}
    a, b = ({"m": {"cer": n, "wer": n}} for n in (1, 2))
    [difference] = compared("a.json", a, b, *rules, open_issues=frozenset({7})).differences
    assert (difference.path, difference.hard) == ("$.m.cer", True)


@pytest.mark.parametrize(
    ("name", "legacy", "rewrite", "place"),
    [
        ("a.json", [{"cer": 1}], [], {"path": "cer"}),
        ("a.json", {"m": {"cer": 1}}, {"m": None}, {"path": "cer"}),
        ("a.csv", "k,cer\na,1\n", "k,cer\n", {"column": "cer"}),
        ("a.html", "<p><b>1</b></p><hr>", "<hr>", {"select": "b"}),
    ],
)
def test_losing_what_holds_a_hard_place_is_hard(name, legacy, rewrite, place):
    elsewhere = dict.fromkeys(place, "other")
    for scope, hard in ((place, True), (elsewhere, False)):
        [difference] = compared(name, legacy, rewrite, scope | {"hard": True}).differences
        assert difference.hard == hard


def test_masks_add_up_and_a_match_is_not_its_absence():
    rules = {"mask": r"\d+ms"}, {"path": "t", "mask": r"run-\w+"}
    assert compared("a.json", {"t": "run-a 5ms"}, {"t": "run-bc 17ms"}, *rules).equal
    assert found("a.json", {"t": "took 5ms"}, {"t": "took "}, *rules) == [("$.t", "changed")]


def test_two_runs_of_one_side_get_only_the_freedoms_of_their_purpose():
    rules = {"path": "v", "epsilon": 1, "noise": "measured"}, {"allow": "added"}
    noise = {("a.json", "$.v"): Decimal(5)}
    outcomes = {
        purpose: [
            compared("a.json", {"v": 0}, rewrite, *rules, purpose=purpose, noise=noise).equal
            for rewrite in ({"v": 1}, {"v": 5}, {"v": 6}, {"v": 0, "new": 1})
        ]
        for purpose in Purpose
    }
    assert outcomes == {
        Purpose.BASELINE: [True, True, False, True],
        Purpose.REPEAT_DECLARED: [True, False, False, False],
        Purpose.REPEAT_EXACT: [False, False, False, False],
    }
    assert book(*rules, noise=noise).measured_by_rule() == {"rule:1": 5}
    assert book(*rules).needs_noise(["a.json"])
    assert not book(*rules).needs_noise(["a.txt"])


def test_each_side_can_have_its_own_encoding():
    rule = {"encoding": {"legacy": "cp037", "rewrite": "utf-8"}}
    old = "é\n".encode("cp037")
    assert compared("a.txt", old, "é\n", rule).equal
    assert compared("a.txt", old, old, rule, purpose=Purpose.REPEAT_EXACT, side="legacy").equal


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("a.json", '{"m": {"at": 1}}', {"path": "at"}),
        ("a.csv", "at\n1\n", {"column": "at"}),
        ("a.html", "<!DOCTYPE html><p>1</p>", {"select": "p"}),
        ("a.txt", "1", {}),
    ],
)
def test_an_output_that_is_all_ignored_is_not_a_pass(name, text, place):
    result = compared(name, text, text, place | {"compare": "ignore"})
    assert (result.compared, result.equal) == (0, False)


def test_an_output_on_one_side_is_one_difference_unless_it_is_ignored():
    rules = book({"output": "*.log", "compare": "ignore"}, {"path": "v", "hard": True})
    result = compare_outputs(
        {"a.json": Output(b'{"v":1}')}, {"b.json": Output(b"{}"), "c.log": Output()}, rules
    )
    summary = [(d.output, d.kind, d.hard) for d in result.differences]
    assert summary == [("a.json", "removed", True), ("b.json", "added", False)]


def test_checks():
    rows = [{"lo": 1, "hi": 2}, {"lo": 5, "hi": 6}, {"lo": 3, "hi": 3}]
    assert failed("a.json", rows, {"path": "hi", "greater_than": "lo"}) == [
        ("$[2].hi", "must be greater than lo")
    ]
    assert failed("a.json", '{"v": [0, NaN, true]}', {"path": "v", "min": 0}) == [
        ("$.v[1]", "must be a number"),
        ("$.v[2]", "must be a number"),
    ]
    assert failed("a.json", {"v": 0.51}, {"path": "v", "equals": 0.5, "class": "heuristic"}) == []
    assert failed("a.json", {"v": True}, {"path": "v", "one_of": [1, "true"]}) != []
    assert failed("a.json", {"v": None}, {"path": "v", "empty": True}) != []
    assert failed("a.json", {"v": 1}, {"path": ["v", "w"], "min": 0}) == [
        ("w", "no value to check")
    ]
    assert failed("a.csv", "k,v\na,1\nb,3\n", {"column": "v", "max": 2}) == [
        ("$[1].v", "must be at most 2")
    ]
    assert failed("a.html", "<p> 3 </p>", {"select": "p", "equals": 3}) == []
    assert failed("a.txt", "ok\n", {"equals": "ok"}) == []
    assert failed("a.txt", "", {"case": "bad*", "rejected": True}, case="bad1") != []
    assert failed("a.txt", "", {"case": "bad*", "rejected": True}, case="good") == []


def test_what_each_rule_let_through_is_counted_once():
    rules = {"path": "v", "epsilon": Decimal("0.5")}, {"path": "at", "compare": "ignore"}
    legacy = [{"id": n, "v": n, "at": n} for n in range(4)]
    rewrite = [{"id": 9}, *({"id": n, "v": n + n / 10, "at": n % 3} for n in range(4))]
    result = compared("a.json", legacy, rewrite, *rules)
    allowed = {(a.option, a.pattern, a.count, round(a.share, 6)) for a in result.allowances}
    assert allowed == {("epsilon", "$[*].v", 3, 0.6), ("ignore", "$[*].at", 1, 0)}
    [movement] = result.movements
    assert (movement.largest, movement.sample) == (Decimal("0.3"), (0.1, 0.2, 0.3))
