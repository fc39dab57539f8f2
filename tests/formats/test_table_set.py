"""Rules and checks for an output of several tables."""

from decimal import Decimal

import pytest

from harness.errors import ConfigError, UnreadableError
from harness.formats import Reach, canonical_forms, compare_outputs, targets, value_at
from harness.model import Output
from tests.support.comparing import book, compared, failed, found
from tests.support.table_files import database, workbook


def tables(**values):
    """Each has one row, with this value."""
    make = "create table {0}(id primary key, v); insert into {0} values (1, {1});"
    return database("".join(make.format(*each) for each in values.items()))


LEGACY, MOVED = tables(orders=1.0, log=1.0), tables(orders=1.5, log=1.5)
ORDERS, LOG = "$.orders[id=1].v", "$.log[id=1].v"


@pytest.mark.parametrize(
    ("rules", "paths"),
    [
        ([{"table": "ord*", "epsilon": 1}], [LOG]),
        ([{"table": ["orders", "log"], "column": "v", "epsilon": 1}], []),
        ([{"output": "a.db", "epsilon": 1}, {"table": "log", "epsilon": 0.1}], [LOG]),
        (
            [{"column": "v", "epsilon": 1}, {"table": "log", "column": "v", "compare": "exact"}],
            [LOG],
        ),
        ([{"table": "log", "compare": "ignore"}], [ORDERS]),
        ([{"compare": "ignore"}, {"table": "log", "compare": "exact"}], [LOG]),
    ],
)
def test_table_narrows_a_rule(rules, paths):
    assert [path for path, _ in found("a.db", LEGACY, MOVED, *rules)] == paths


def test_a_rule_for_tables_reaches_no_other_output():
    assert found("a.csv", "v\n1\n", "v\n2\n", {"table": "*", "column": "v", "epsilon": 9})
    assert found("a.json", 1, 2, {"table": "*", "compare": "ignore"})


def test_tables_on_one_side():
    fewer = tables(orders=1.0)
    assert found("a.db", LEGACY, fewer, {"allow": "added"}) == [("$.log", "removed")]
    assert found("a.db", fewer, LEGACY) == [("$.log", "added")]
    assert compared("a.db", fewer, LEGACY, {"table": "log", "allow": "added"}).equal
    assert compared("a.db", LEGACY, fewer, {"table": "log", "compare": "ignore"}).equal
    hard = {"table": "log", "column": "v", "hard": True}
    assert compared("a.db", LEGACY, fewer, hard).differences[0].hard


def test_to_ignore_every_table_is_to_compare_nothing():
    for rule in ({"table": "*"}, {"column": "*"}):
        assert not compared("a.db", LEGACY, LEGACY, rule | {"compare": "ignore"}).compared
    beside_a_blank = workbook({"blank": [], "s": [["v"], [1]]})
    assert not compared(
        "a.xlsx", *[beside_a_blank] * 2, {"table": "s", "compare": "ignore"}
    ).compared


def test_a_key_for_no_table_is_for_those_that_have_it():
    sides = [workbook({"s": [["k"], [a], [b]], "t": [["x"], [a], [b]]}) for a, b in ("ab", "ba")]
    assert found("a.xlsx", *sides, {"key": "k"}) == [("$.t[0]", "order")]
    for rule in ({"key": "kk"}, {"key": "k", "table": "t"}):
        with pytest.raises(UnreadableError, match=r"the table `.`: its header has no key column"):
            compared("a.xlsx", *sides, rule)


def test_what_a_rule_let_through_and_its_noise_are_told_by_table():
    rule, noise = {"column": "v", "noise": "measured"}, {("a.db", "$.log[*].v"): Decimal(1)}
    comparison = compared("a.db", LEGACY, MOVED, rule, noise=noise)
    assert [difference.path for difference in comparison.differences] == [ORDERS]
    assert [(each.pattern, each.largest) for each in comparison.allowances] == [("$.log[*].v", 0.5)]
    assert [moved.pattern for moved in comparison.movements] == ["$.log[*].v", "$.orders[*].v"]
    assert book(rule, noise=noise).measured_by_rule() == {"rule:1": 1}


def test_table_narrows_a_check_and_each_name_must_be_there():
    content = tables(orders=5, log=0)
    assert failed("a.db", content, {"column": "v", "min": 1}) == [(LOG, "must be at least 1")]
    assert failed("a.db", content, {"table": ["orders", "gone"], "column": "v", "min": 1}) == [
        ("v", "no value to check in the table `gone`")
    ]
    partly = database("create table a(v); create table b(v); insert into b values (1)")
    assert not failed("a.db", partly, {"empty": False})
    assert failed("a.db", partly, {"table": "*", "empty": False}) == [("$.a", "must not be empty")]


def test_names_that_match_nothing_are_found():
    rules = book({"table": ["log", "gone"], "column": ["v", "w"], "epsilon": 1})
    rules.reach = Reach(rules.rules)
    content = {"a.db": Output(database("create table log(v); create table other(w)"))}
    compare_outputs(content, content, rules)
    unmet = [each.unmet for each in targets(rules.rules[0]) if each not in rules.reach.found]
    assert unmet == ["rule:1: table `gone` matches nothing", "rule:1: column `w` matches nothing"]


def test_each_reported_value_can_be_found_again():
    def hide(book):
        book["a b"].sheet_state = "hidden"

    rows = [["k", "v"], ["a", "=1"]]
    legacy = workbook({"s": rows, "a b": rows, "gone": rows})
    rewrite = workbook({"a b": [["v", "k"], ["=2", "a"]], "s": rows}, hide)
    differences = compared("a.xlsx", legacy, rewrite).differences
    assert len(differences) == 5
    for each in differences:
        assert (
            value_at(Output(rewrite), "a.xlsx", each.path, book(), "rewrite") == each.rewrite_json
        )


def test_only_equal_outputs_share_a_canonical_form():
    def form(content):
        rules = book({"table": "log", "compare": "ignore"})
        return canonical_forms({"a.db": Output(content)}, rules, "legacy")["a.db"].digest

    assert form(LEGACY) == form(tables(log=9, orders=1.0))
    assert len({form(each) for each in (LEGACY, MOVED, tables(other=1.0), tables(orders=1))}) == 4


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ({"table": [], "epsilon": 1}, "`table` is empty"),
        ({"table": "a", "format": "csv"}, "a rule without `table`"),
        ({"table": "a", "identical": True}, "a rule without `table`"),
    ],
)
def test_a_rule_that_cannot_be_for_one_table_is_refused(rule, words):
    with pytest.raises(ConfigError, match=words):
        book(rule)
