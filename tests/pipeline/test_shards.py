import json

import pytest

REWRITE = """
if x % 7 == 0: raise KeyError
return {"n": [x, float("nan")] if x % 3 else [None, 0.1 + x]}
"""


@pytest.fixture
def mixed(project):
    legacy = "return {'n': [x, float('nan')]}"
    project.functions(legacy, REWRITE, 'isolation = "worker"', cases=range(1, 41))
    return project


def outcomes(done):
    fields = ("suite", "case", "verdict", "cause", "difference_count", "differences")
    return [[case[field] for field in fields] for case in done.report["cases"]]


def shards(project, count, *arguments):
    names = [f"{index}.json" for index in range(1, count + 1)]
    for index, name in enumerate(names, 1):
        project.harness("run", "--shard", f"{index}/{count}", "--json", name, *arguments)
    return names


def test_one_job_many_jobs_and_merged_shards_agree(mixed):
    alone, many = mixed.run("--jobs", "1"), mixed.run("--jobs", "3")
    merged = mixed.reported("merge", *reversed(shards(mixed, 3)))
    assert len(set(alone.causes.values())) == 3
    assert outcomes(alone) == outcomes(many) == outcomes(merged)
    assert alone.report["groups"] == many.report["groups"] == merged.report["groups"]
    assert alone.code == many.code == merged.code == 1
    assert "NaN" in mixed.harness("show", "s/3").stdout


def test_shards_are_balanced_and_stable(mixed):
    def dealt():
        reports = (json.loads(mixed.read(name)) for name in shards(mixed, 3))
        return [{case["case"] for case in report["cases"]} for report in reports]

    first = dealt()
    assert sorted(map(len, first)) == [13, 13, 14]
    assert len(set().union(*first)) == 40
    assert dealt() == first


def test_a_missing_doubled_cut_or_foreign_shard_is_refused(mixed):
    def refusal(*names):
        done = mixed.harness("merge", *names)
        assert done.code == 2
        return done.stderr

    first, second = shards(mixed, 2)
    assert "shard 2/2 is missing" in refusal(first)
    assert "the same shard" in refusal(first, first, second)
    report = json.loads(mixed.read(second))
    mixed.write("cut.json", report | {"cases": report["cases"][1:]})
    assert "edited or cut" in refusal(first, "cut.json")
    mixed.write("newer.json", report | {"version": 2})
    assert "newer than this harness reads" in refusal(first, "newer.json")
    assert "not the report of a run" in refusal(first, "harness.toml")
    for what, change in (
        ("selection or corpus", lambda: mixed.lines(*range(2, 42))),
        ("code", lambda: mixed.function("new", "return 0")),
        ("tolerances.toml", lambda: mixed.write("tolerances.toml", "version = 1")),
    ):
        change()
        mixed.harness("run", "--shard", "2/2", "--json", "other.json")
        assert f"the {what} differs" in refusal(first, "other.json")


def test_merged_shards_lose_no_difference(project):
    project.functions("return [0] * 1500", "return [x] * 1500", cases=[1, 2])
    (cut, _) = project.run().report["cases"]
    assert (cut["difference_count"], len(cut["differences"])) == (1500, 1000)
    merged = project.reported("merge", *shards(project, 2))
    assert [len(case["differences"]) for case in merged.report["cases"]] == [1500, 1500]


def test_a_suite_that_every_shard_refused_is_not_green(project):
    project.functions("raise KeyError", "raise KeyError(x)", 'rejects = ["KeyError"]')
    merged = project.reported("merge", *shards(project, 2))
    assert (merged.code, merged.cause) == (3, "nothing_compared")


def test_fail_fast(mixed):
    done = mixed.run("--fail-fast", "--jobs", "1")
    assert (done.code, list(done.causes)) == (1, ["1", "2", "3"])
    assert "other cases did not run" in done.stdout
    names = shards(mixed, 1, "--fail-fast")
    assert "stopped at its first failure" in mixed.harness("merge", *names).stderr


def test_last_failed(mixed):
    failed = {case for case, cause in mixed.run().causes.items() if cause}
    mixed.function("new", "return {'n': [x + 0, float('nan')]}")
    again = mixed.run("--last-failed")
    assert (again.code, set(again.causes)) == (0, failed)
    assert mixed.run("--last-failed").code == 2


def test_last_failed_takes_up_what_fail_fast_left(project):
    project.functions("return x", "return 1")
    assert project.run("--fail-fast", "--jobs", 1).causes == {"1": None, "2": "logic_fidelity_gap"}
    project.function("new", "return min(x, 2)")
    assert project.run("--last-failed").causes == {"2": None, "3": "logic_fidelity_gap"}
