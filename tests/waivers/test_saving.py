"""`harness except` beside other calls, and when it is killed or cannot write."""

import subprocess
import sys

import pytest

from tests.support.scratch import HARNESS, clean_environment
from tests.waivers.test_except import ENTRY, PINS, accept, differing, excepted

RELAX = ("--path", "v", "--epsilon", "0.5")
SABOTEUR = """
import errno, os, sys
from harness.cli import main

how, target = sys.argv.pop(1), sys.argv.pop(1)

def on_event(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith(target):
        if how == "kill":
            os.kill(os.getpid(), 9)
        raise OSError(errno.ENOSPC, "No space left on device")

sys.addaudithook(on_event)
main()
"""


def start(project, program, *arguments):
    command = [*program, "except", "--issue=7", *arguments]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, cwd=project.root, env=clean_environment(), **quiet)


def sabotaged(project, how, target, *arguments):
    assert start(project, [sys.executable, "-c", SABOTEUR, how, target], *arguments).wait() != 0


def test_calls_at_the_same_time_keep_each_other_s_pins(project):
    cases = (1, 2, 3, 4)
    differing(project, "x", "-x", cases=cases)
    calls = [start(project, HARNESS, "--reason=r", f"--case={case}") for case in cases]
    assert [call.wait() for call in calls] == [0] * len(cases)
    assert len(project.read(PINS).splitlines()) == len(cases)


@pytest.mark.parametrize("how", ["kill", "full disk"])
@pytest.mark.parametrize("target", ["tolerances.toml", "7.toml"])
def test_a_call_that_ends_half_way_accepts_nothing_and_can_be_repeated(project, how, target):
    differing(project, '{"v": 1.0}', '{"v": 1.2}')
    sabotaged(project, how, target, "--reason=r", *RELAX)
    assert not (project.root / ENTRY).exists()
    if how != "kill":
        assert not (project.root / "tolerances.toml").exists()
    accept(project, *RELAX)
    assert project.read("tolerances.toml").count("[[rule]]") == 1
    assert project.run().cause == "intentional_regression"


def test_the_rule_that_a_killed_revoke_left_has_no_effect_and_does_not_come_back(project):
    differing(project, '{"v": 1.0}', '{"v": 1.2}', rules="")
    before = project.read("tolerances.toml")
    accept(project, *RELAX)
    sabotaged(project, "kill", "tolerances.toml", "--revoke")
    assert project.run().code == 1
    assert project.harness("except", "--issue=7", "--revoke").code == 2
    assert project.read("tolerances.toml").strip() == before.strip()
    project.run()
    excepted(project, "--reason=r")
    assert "[[rule]]" not in project.read("tolerances.toml")
