"""Which changes to the rules for sheets, database tables and fixed-width files are loosenings."""

import random

import pytest

from harness.gate.loosening.state import Level
from harness.model import Output
from tests.gate.test_looser_rules import looser, newly_passed
from tests.support.table_files import database

A, B = ({"table": name, "epsilon": 1} for name in "ab")
ALL = {"output": "*.db", "epsilon": 1}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ([], [A], "table a: ε none -> 1"),
        ([A], [B], "table b: ε none -> 1"),
        ([A | {"table": "*"}], [{"epsilon": 1}], "every output: ε none -> 1"),
        ([ALL, A | {"epsilon": 0}], [ALL], "table a: ε 0 -> 1"),
        ([], [{"table": "a", "formulas": "text"}], "`formulas`"),
        ([{"table": "a", "empty": False}], [{"table": "b", "empty": False}], "was dropped"),
        ([{"widths": {"a": 1, "b": 2}}], [{"widths": {"b": 2, "a": 1}}], "`widths`"),
    ],
)
def test_these_are_loosenings(old, new, words):
    assert any(words in each.words for each in looser(old, new))


@pytest.mark.parametrize(("old", "new"), [([A, B], [A]), ([A | {"table": "*"}], [A])])
def test_a_freedom_for_fewer_tables_is_not(old, new):
    assert looser(old, new) == []


def test_a_hard_column_is_hard_in_its_own_table():
    hard = {"table": "a", "column": "v", "hard": True}
    levels = [{each.level for each in looser([hard], [hard, new])} for new in (A, B)]
    assert levels == [{Level.HARD}, {Level.MAINTENANCE}]


def test_whenever_new_rules_pass_what_the_old_failed_it_is_a_loosening():
    def holding(a, b):
        make = "create table {0}(id primary key, v); insert into {0} values {1};"
        return {"o.db": Output(database(make.format("a", a) + make.format("b", b)))}

    same, others = "(1, 1), (2, 1)", ["(1, 2), (2, 1)", "(2, 1), (1, 1)", "(1, 1), (3, 1)"]
    pairs = [[holding(same, same), holding(*p)] for o in others for p in ((same, o), (o, same))]
    scopes = [{"output": "o.db"}, {"output": "o.db", "table": "a"}, *({"table": t} for t in "ab*")]
    options = [{"epsilon": 0}, {"epsilon": 1}, {"compare": "exact"}, {"compare": "ignore"}]
    options += [option | {"column": "v"} for option in options] + [{"ordered": True}, {"key": "v"}]
    chance, cleared = random.Random(3), 0
    for _ in range(250):
        rules = [chance.choice(scopes) | chance.choice(options) for _ in range(3)]
        old, new = (chance.sample(rules, chance.randint(1, 3)) for _ in range(2))
        if old != new and not looser(old, new):
            cleared += 1
            assert next(newly_passed(old, new, pairs), None) is None, (old, new)
    assert cleared > 30
