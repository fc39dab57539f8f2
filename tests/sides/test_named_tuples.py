"""A named tuple is stored as an array, and a rule names its items by index or by field."""

from collections import namedtuple

import pandas as pd
import pytest

import harness
from tests.support.pull_request import branch_off

Result = namedtuple("Result", "statistic pvalue")
Turned = namedtuple("Turned", "pvalue statistic")
TUPLES = "from collections import namedtuple\nR = namedtuple('R', 'statistic pvalue')"
RULES = """
[[rule]]
path = "pvalue"
epsilon = 0.01
why = "another approximation"
"""


def paths(legacy, rewrite, path, *more, **options):
    rules = [{"path": path, "why": "a test", **(options or {"epsilon": 0.01})}, *more]
    return [found.path for found in harness.compare(legacy, rewrite, tolerances=rules).differences]


@pytest.mark.parametrize("options", [{"epsilon": 0.01}, {"compare": "ignore"}])
@pytest.mark.parametrize("path", ["pvalue", "$.pvalue", "$[1]"])
def test_a_rule_reaches_that_item_alone(path, options):
    assert paths(Result(1.0, 0.5), Result(1.001, 0.501), path, **options) == ["$[0]"]


def test_each_tuple_has_its_own_fields_at_any_depth():
    def nested(a, b):
        return {"x": [Result(a, b), Turned(a, b), (a, b)], "y": Result(Result(a, b), None)}

    found = paths(nested(1.0, 0.5), nested(1.001, 0.501), "pvalue")
    assert found == ["$.x[0][0]", "$.x[1][1]", "$.x[2][0]", "$.x[2][1]", "$.y[0][0]"]


def test_the_fields_are_those_of_legacy():
    assert paths(Result(1.0, 0.5), [1.0, 0.9], "pvalue", compare="ignore") == []
    assert paths(Result(1.0, 0.5), Turned(2.0, 0.5), "pvalue", compare="ignore") == ["$[0]"]
    assert paths((1.0, 0.5), Result(1.0, 0.9), "pvalue", compare="ignore") == ["$[1]"]


def test_a_wildcard_names_no_field():
    assert paths(Result(1.0, 0.5), Result(1.0, 0.501), "$.*") == ["$[1]"]


def test_fields_hold_in_a_set_and_beside_a_frame():
    as_set = {"path": "$", "compare": "set", "why": "a test"}
    ours = [Result(1.0, 0.5), Result(2.0, 0.6)]
    assert not paths(ours, [Result(2.0, 0.601), Result(1.0, 0.501)], "pvalue", as_set)
    assert paths(ours, [Result(2.001, 0.6), Result(1.0, 0.5)], "pvalue", as_set)
    frame = pd.DataFrame({"a": [1]})
    assert not paths(Result(frame, 0.5), Result(frame, 0.501), "pvalue")


def test_a_run_its_checks_and_an_audit_know_the_fields(project):
    check = '[[check]]\npath = "pvalue"\nmax = 1\nwhy = "a probability"'
    project.functions("", "", cases=[0.5, 1.0], rules=RULES + check, top="strict = true")
    project.function("old", "return R(7.0, x)", TUPLES)
    project.function("new", "return R(7.0, x + 0.001)", TUPLES)
    done = project.run()
    within, past = (case["differences"] for case in done.report["cases"])
    assert (within, [(found["kind"], found["path"]) for found in past]) == ([], [("check", "$[1]")])
    assert "matches nothing" not in done.text + project.harness("audit").text


def test_a_snapshot_keeps_the_fields_and_the_gate_watches_them(project):
    project.functions("", "", 'baseline = "snapshot"', cases=[0.5], rules=RULES)
    project.function("old", "return R(7.0, x)", TUPLES)
    project.function("new", "return [7.0, x + 0.001]")
    project.harness("freeze")
    assert project.run().code == 0
    branch_off(project)
    project.function("new", "return [7.001, x]")
    assert project.run().code == 1
    manifest = "frozen/snapshots/s/manifest.json"
    project.edit(manifest, '"statistic"', '"pvalue"')
    project.commit("Rename a field")
    done = project.harness("gate", "--base", "main")
    assert (done.code, "the fields of its named tuples" in done.stdout) == (1, True)
