"""A side that dies, floods its output or closes its files costs that case alone."""

import pytest

from tests.support.faults import MODES, misbehaving

pytestmark = pytest.mark.usefixtures("real_processes")


@MODES
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("os.abort()", "SIGABRT"),
        ("os._exit(7)", "code 7"),
        ("[os.write(1, b'y' * 2**20) for _ in iter(int, 1)]", "more than 256 MiB"),
        ("[os.write(2, b'y' * 2**20) for _ in iter(int, 1)]", "more than 256 MiB"),
        ("os.closerange(0, 99)", "rewrite"),
        ("sys.stdout.close()", "rewrite"),
    ],
)
def test_a_fault_costs_one_case(project, mode, fault, words):
    misbehaving(project, mode, fault)
    done = project.run("--jobs", "1", env={"PYTHONUNBUFFERED": "1"})
    assert done.causes == {"1": None, "2": "replay_error", "3": None, "4": None}
    assert words in done.report["cases"][1]["problem"]


@pytest.mark.parametrize("mode", ["case", "worker"])
def test_leaving_without_returning_is_not_success(project, mode):
    misbehaving(project, mode, "os._exit(0)")
    assert project.run().causes["2"] == "replay_error"


@pytest.mark.parametrize("mode", ["case", "worker"])
def test_a_function_that_forks_answers_once(project, mode):
    misbehaving(project, mode, "os.fork()")
    assert project.run("--jobs", "1").code == 0
