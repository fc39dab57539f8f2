"""A function that keeps state in a shared worker fails however the work is split, and says why."""

import pytest

WORKER = 'isolation = "worker"'
COUNTS = "seen.append(x)\nreturn x + len(seen) - 1"
CACHES_TOO_WIDELY = "return cache.setdefault(x % 2, x)"
LEAKS_THE_LAST = "seen.append(x)\nreturn max(seen[-2:])"


def stateful(project, body, cases=(1, 2, 3)):
    project.functions("return x", "", WORKER, cases=cases)
    project.function("new", body, "seen, cache = [], {}")


@pytest.mark.parametrize("jobs", ["1", "3"])
@pytest.mark.parametrize("body", [COUNTS, CACHES_TOO_WIDELY, LEAKS_THE_LAST])
def test_state_fails_at_any_number_of_jobs(project, body, jobs):
    stateful(project, body)
    done = project.run("--jobs", jobs)
    assert (done.code, done.causes["1"]) == (1, "real_instability")
    assert 'set isolation = "case"' in " ".join(done.stdout.split())


def test_state_fails_in_a_shard_of_one_case(project):
    stateful(project, COUNTS)
    assert project.run("--shard", "1/3").cause == "real_instability"


def test_a_sound_cache_passes(project):
    stateful(project, "return cache.setdefault(x, x)")
    done = project.run()
    assert done.code == 0
    assert "state" not in done.stdout


@pytest.mark.parametrize("fault", ["return -x", "raise KeyError"])
def test_a_failure_that_an_earlier_case_caused_says_so(project, fault):
    stateful(project, f"seen.append(x)\nif seen[-2:] == [2, 3]: {fault}\nreturn x")
    assert "run alone, the rewrite" in " ".join(project.run("--repeats", "1").stdout.split())


def test_a_plain_difference_is_not_put_down_to_state(project):
    stateful(project, "return -x")
    done = project.run()
    assert done.cause == "logic_fidelity_gap"
    assert "state" not in done.stdout


def test_state_is_not_frozen(project):
    project.functions("", "return x", f'{WORKER}\nbaseline = "snapshot"')
    project.function("old", COUNTS, "seen = []")
    assert project.harness("freeze").code == 1
