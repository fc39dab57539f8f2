"""Each side's time, and `max_slowdown`. No test depends on how busy the machine is."""

import json
import re
from decimal import Decimal

import jsonschema
import pytest

from harness.config import load_project
from harness.errors import ConfigError
from harness.gate.loosening.suites import looser_settings
from harness.model import Outcome, ProcessorTime, Slowdown
from harness.pipeline import confirmed
from harness.pipeline.timing import processor_time_of
from harness.verdict import slowdown_notice
from tests.report.test_json import SCHEMA
from tests.support.pull_request import append, branch_off, lock
from tests.support.shop import shops
from tests.test_pytest_plugin import ONE_LINE, run_pytest

LIMIT = "max_slowdown = 2\n"
BURN = """
import time
def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
"""
# A function that moves its own clock on is slow at no cost to the tests.
PRETEND = """
def spend(seconds):
    now = time.process_time
    time.process_time = lambda: now() + seconds
"""


def pretending(project, legacy, rewrite, **options):
    project.functions("", "", LIMIT, **options)
    project.function("old", f"spend({legacy}); return x", PRETEND)
    project.function("new", f"spend({rewrite}); return x + 0", PRETEND)


def measured(done):
    return done.report["provenance"]["suites"]["s"]["slowdown"]


def only_notice(done):
    (notice,) = (each for each in done.report["notices"] if "max_slowdown" in each["text"])
    return notice["level"], notice["text"]


def test_a_run_ends_with_each_sides_time(project):
    project.functions("time.sleep(0.1); return x", "return x + 0", cases=(1,))
    done = project.harness("run", "--markdown", "run.md")
    last = done.stdout.splitlines()[-1]
    assert re.fullmatch(r"time: legacy [\d.]+ s, rewrite [\d.]+ m?s", last)
    assert f"- {last}" in project.read("run.md")
    project.edit("harness.toml", "[suite.s]", '[suite.s]\nbaseline = "snapshot"')
    project.harness("freeze")
    assert re.search(r"\ntime: rewrite [\d.]+ m?s\n\Z", project.harness("run").stdout)


def test_a_slow_rewrite_fails_the_run_and_its_cases_keep_their_verdicts(project):
    pretending(project, 100, 300)
    done = project.run("--jobs", 2, "--junit", "r.xml", "--markdown", "r.md", "--html", "r.html")
    assert (done.code, done.cause, only_notice(done)[0]) == (1, None, "failure")
    for name in ("first", "second"):
        time = measured(done)[name]
        assert [round(time[side], -1) for side in ("legacy", "rewrite")] == [300, 900]
    assert done.stdout.splitlines()[-1].startswith("time: ")
    for report in (done.stdout, *map(project.read, ("r.xml", "r.md", "r.html"))):
        assert "s is slower than max_slowdown = 2 allows" in report
    jsonschema.validate(done.report, SCHEMA)


def test_only_one_repeat_counts(project):
    pretending(project, 100, 150)
    done = project.run("--repeats", 3)
    assert (done.code, measured(done)["second"]) == (0, None)
    assert "s is within max_slowdown = 2: legacy 300." in only_notice(done)[1]


def test_a_rewrite_that_was_slow_only_once_passes(project):
    pretending(project, 100, "100 if os.path.exists('ran') else 900); open('ran', 'w'", cases=(1,))
    done = project.run()
    assert done.code == 0
    assert "within max_slowdown = 2 when measured again" in only_notice(done)[1]


def test_imports_and_waiting_are_left_out(project):
    project.functions("return x", "", LIMIT, cases=(1,))
    for name in ("early", "late"):
        project.write(f"{name}.py", BURN + "burn(0.25)")
    project.function("new", "import late; time.sleep(0.25); return x", "import early")
    done = project.run("--repeats", 1)
    assert done.code == 0
    assert measured(done)["first"]["rewrite"] < 0.2


def test_a_functions_threads_and_children_count(project):
    body = """
    thread = threading.Thread(target=burning.burn, args=[0.2]); thread.start(); thread.join()
    child = [sys.executable, "-Suc", "import burning as b; b.burn(0.2); print(); input()"]
    subprocess.run(child, input=b"\\n", stdout=-1)
    kept = subprocess.Popen(child, stdin=-1, stdout=-1); kept.stdout.readline()
    return x
    """
    project.functions("return x", "", "max_slowdown = 1e9", cases=(1,))
    project.write("burning.py", BURN)
    project.function("new", body, "import burning, subprocess, threading")
    assert measured(project.run("--repeats", 1))["first"]["rewrite"] > 0.5


def test_a_commands_time_is_that_of_all_its_processes(project):
    project.write("burning.py", BURN + "burn(1)")
    rewrite = 'rewrite.command = ["sh", "-c", "\\"$0\\" -S burning.py; echo 1", "{python}"]'
    project.configure(f'{LIMIT}legacy.command = "echo 1"\n{rewrite}')
    done = project.run("--repeats", 1)
    assert (done.code, done.cause, only_notice(done)[0]) == (1, None, "failure")


def test_a_servers_time_is_that_of_its_requests(project):
    shops(project, {"a": "GET /status/200"}, "max_slowdown = 1e9", more="")
    project.write("old/app.py", f"{BURN}burn(0.3)\n{project.read('old/app.py')}".encode())
    slow = (
        "from http.server import BaseHTTPRequestHandler as H\nusual = H.end_headers\n"
        "H.end_headers = lambda self: (burn(0.3), usual(self))\n"
    )
    project.write("new/app.py", f"{BURN}{slow}{project.read('new/app.py')}".encode())
    time = measured(project.run("--repeats", 1))["first"]
    assert time["cases"] == 1
    assert time["legacy"] < 0.25 < time["rewrite"]


def test_shards_that_are_each_under_a_second_fail_when_merged_and_at_the_gate(project):
    pretending(project, 0, 0.6, cases=(1, 2))
    project.write(".gitignore", "*.json\n!frozen/*\n__pycache__\n")
    lock(project)
    branch_off(project)
    for index in (1, 2):
        shard = project.harness("run", "--shard", f"{index}/2", "--json", f"{index}.json")
        assert "only `harness merge` judges max_slowdown = 2" in shard.stdout
    merged = project.harness("merge", "1.json", "2.json", "--json", "all.json")
    assert merged.code == 1
    assert json.loads(project.read("all.json"))["provenance"]["suites"]["s"]["slowdown"]["second"]
    gated = project.reported("gate", "--base", "main", "--from", "all.json")
    assert (gated.code, only_notice(gated)[0]) == (1, "failure")


def test_under_pytest_it_is_a_test_of_its_own_that_a_warm_cache_does_not_pass(project):
    pretending(project, 100, "0 if x in seen else 300); seen.add(x", cases=(1,))
    append(project, "new.py", "\nseen = set()")
    append(project, "harness.toml", 'isolation = "worker"')
    project.write("test_it.py", ONE_LINE.format(""))
    printed = run_pytest(project)[1]
    assert "1 failed, 1 passed" in printed
    assert "s is slower than max_slowdown = 2 allows" in printed


@pytest.mark.parametrize(
    ("time", "level"),
    [
        (ProcessorTime(1, 0.0, 0.99), "note"),
        (ProcessorTime(1, 0.0, 1.0), "failure"),
        (ProcessorTime(1, 1.0, 2.0), "note"),
        (ProcessorTime(1, 1.0, 2.01), "failure"),
        (ProcessorTime(1, 1.0, 1.0, unmeasured=1), "inconclusive"),
        (ProcessorTime(), "inconclusive"),
    ],
)
def test_the_limit_and_its_floor(time, level):
    assert slowdown_notice("s", confirmed(Slowdown(Decimal(2), time), lambda: time)).level == level


def test_a_second_measurement_that_lost_cases_clears_nothing():
    slow = Slowdown(Decimal(2), ProcessorTime(2, 1.0, 9.0))
    again = confirmed(slow, lambda: ProcessorTime(1, 0.5, 0.5))
    assert slowdown_notice("s", again).level == "failure"


def test_a_side_that_tells_no_time_is_not_taken_for_quick():
    timed, untimed = Outcome(status="ok", processor_seconds=1.0), Outcome(status="ok")
    assert processor_time_of({"legacy": timed, "rewrite": untimed}) == ProcessorTime(unmeasured=1)


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ("max_slowdown = 0", "must be a number above 0"),
        ("max_slowdown = inf", "must be a number above 0"),
        ('max_slowdown = "2"', "expected a number"),
        (f'{LIMIT}baseline = "snapshot"', 'needs baseline = "live"'),
    ],
)
def test_a_limit_that_cannot_hold_is_refused(project, keys, told):
    project.functions("return x", "return x", keys)
    with pytest.raises(ConfigError, match=told):
        load_project(project.root)


def test_a_server_at_a_url_cannot_be_timed(project):
    sides = 'legacy.service.url = "http://a.invalid"\nrewrite.service.url = "http://b.invalid"'
    project.configure(f'{LIMIT}corpus = "requests"\n{sides}')
    with pytest.raises(ConfigError, match="cannot measure the processor time of a server"):
        load_project(project.root)


def test_raising_or_removing_the_limit_is_a_loosening(project):
    def suite(limit):
        project.functions("return x", "return x", f"max_slowdown = {limit}" if limit else "")
        return load_project(project.root).suites["s"]

    def is_looser(before, now):
        return bool([*looser_settings(suite(before), suite(now), ())])

    assert [is_looser(2, now) for now in (2.5, None, 2.0, 1.5)] == [True, True, False, False]
    assert not is_looser(None, 9)
