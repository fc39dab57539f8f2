"""The suites and cases that a rule or a check names must exist."""

import pytest


@pytest.mark.parametrize(
    ("demand", "told"),
    [
        (
            '[[check]]\nsuite = "ss"\nmax = 0',
            "tolerances.toml:2: no suite matches `ss`; did you mean `s`?",
        ),
        ('[[check]]\ncase = ["1", "22"]\nmax = 9', "no case matches `22`; did you mean `2`?"),
        ('[[rule]]\nsuite = "ss"\nidentical = true', "no suite matches `ss`"),
        ('[[rule]]\nsuite = "ss"\nhard = true', "no suite matches `ss`"),
    ],
)
def test_a_demand_that_a_slip_switches_off(project, demand, told):
    project.functions("return x", "return x", rules=demand)
    finished = project.run()
    assert finished.code == 2
    assert told in finished.stderr


def test_a_check_on_a_case_that_is_not_selected_is_no_slip(project):
    project.functions("return x", "return x", rules='[[check]]\ncase = "2"\nmax = 0')
    assert (project.run("--case", "1").code, project.run().code) == (0, 1)
