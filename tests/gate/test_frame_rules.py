"""Rules for returned frames, as the gate sees them."""

import pytest

from harness.config import load_project
from harness.gate.loosening.suites import possible_outputs
from tests.gate.test_looser_rules import looser

LOOSE = {"column": "amount", "epsilon": 1}


@pytest.mark.parametrize(
    "demand",
    [
        {"path": "orders", "ordered": True},
        {"output": "result.frames", "path": "$.orders[*].amount", "compare": "exact"},
    ],
)
def test_dropping_a_demand_on_one_frame_is_a_loosening(demand):
    assert looser([LOOSE, demand], [LOOSE])


def test_a_rule_for_a_frame_can_apply_to_any_function(project):
    project.functions("return x", "return x", 'result = "a.json"')
    (suite,) = load_project(project.root).suites.values()
    assert {"result.frame", "result.frames"} <= {*possible_outputs(suite, None)}
