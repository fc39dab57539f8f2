"""The pool of job processes."""

import json

import pytest

from tests.support.faults import misbehaving

pytestmark = pytest.mark.usefixtures("real_processes")


def test_a_job_that_is_killed_costs_one_case(project):
    misbehaving(project, "command", "os.kill(os.getppid(), signal.SIGKILL)")
    done = project.run("--jobs", "2")
    assert done.causes == {"1": None, "2": "replay_error", "3": None, "4": None}


def test_cases_run_at_the_same_time(project):
    """Each case waits for the other's mark, so one job at a time could never finish."""
    meet = "Path(f'mark{x}').touch()\nwhile not Path(f'mark{3 - x}').exists(): time.sleep(0.01)"
    project.functions("return x", f"{meet}\nreturn x", "timeout = 20", cases=[1, 2])
    assert json.dumps(project.run("--jobs", "2").causes) == '{"1": null, "2": null}'
