"""`harness coverage`, `min_coverage`, and a user's own measurement of a function side."""

import subprocess
import sys
import venv

import coverage
import pytest

from tests.support.pull_request import MAINTENANCE, branch_off, failure, gate, lock
from tests.support.scratch import FUNCTION_SUITE, clean_environment

PRICE = """
def f(x):
    if x > 100:
        import rare
        return rare.VALUE
    if x > 0:
        x += 1  # <b>
    return x
"""


def start(project, suite=""):
    project.write("old.py", PRICE)
    project.write("rare.py", "VALUE = 1\n")
    project.write("new.py", "def f(x):\n    return x + (x > 0) if x <= 100 else 1\n")
    project.lines(1, 2)
    project.configure(FUNCTION_SUITE + suite)


def gaps(done):
    return {
        (each["side"], each["file"]): (each["missing_lines"], each["missing_branches"])
        for each in done.report["coverage"]
    }


GAPS = {
    ("legacy", "old.py"): ([3, 4], [[2, 3], [5, 7]]),
    ("legacy", "rare.py"): ([1], []),
    ("rewrite", "new.py"): ([], []),
}


@pytest.mark.parametrize(("isolation", "jobs"), [("case", 2), ("worker", 1)])
def test_it_shows_what_no_case_reaches_in_an_environment_without_coverage(
    project, tmp_path, isolation, jobs
):
    venv.create(tmp_path / "bare", symlinks=True)
    start(project, f'isolation = "{isolation}"\nlegacy.interpreter = "{tmp_path}/bare/bin/python"')
    done = project.reported("coverage", "-j", jobs, "--lcov", "c.info", "--html", "c.html")
    assert (done.code, gaps(done)) == (0, GAPS), done.text
    assert "s  legacy  58.3%: 5 of 8 lines, 2 of 4 branches" in done.stdout
    assert "3-4, 5->7" in done.stdout
    lcov = project.read("c.info")
    assert "SF:old.py\nDA:1,1\nDA:2,1\nDA:3,0\n" in lcov
    assert "BRDA:5,0,0,1\nBRDA:5,0,1,0\nBRF:4\nBRH:2\nend_of_record" in lcov
    page = project.read("c.html")
    assert "never went to 7" in page
    assert "# &lt;b&gt;" in page


def test_a_python_that_cannot_run_coverage_gets_the_same_figures(project):
    start(project, 'legacy.pythonpath = ["lacking"]')
    project.write("lacking/sqlite3.py", "raise ImportError")
    project.write("lacking/dataclasses.py", "raise SyntaxError")
    assert gaps(project.reported("coverage")) == GAPS


def test_a_command_is_measured_but_neither_its_setup_nor_another_language(project):
    start(project)
    project.write("main.py", "import sys, old\nprint(old.f(int(sys.argv[1])))\n")
    project.configure(
        """
        corpus = "cases.jsonl"
        legacy.command = ["{python}", "main.py", "{json}"]
        legacy.setup = ["{python}", "main.py", "500"]
        rewrite.command = ["sh", "-c", "{python} main.py {json}"]
        """
    )
    done = project.reported("coverage", "--case", "1")
    assert gaps(done)["legacy", "old.py"] == GAPS["legacy", "old.py"]
    assert [side["percent"] for side in done.report["sides"]] == [64.2, None]
    assert "s  rewrite  not measured: it is not a Python program" in done.stdout


def test_a_service_is_measured_when_it_is_stopped(project):
    start(project)
    server = """
        import http.server, sys, old
        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200 + old.f(1))
                self.end_headers()
        http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
    """
    project.write("server.py", server)
    project.write("requests/a.http", "GET /a\n")
    project.configure(
        """
        corpus = "requests"
        isolation = "worker"
        legacy.service.command = ["{python}", "server.py", "{port}"]
        rewrite.service.url = "http://unused.invalid"
        """
    )
    assert gaps(project.reported("coverage"))["legacy", "old.py"] == GAPS["legacy", "old.py"]


def test_no_floor_is_met_by_cases_that_crash_or_by_what_is_not_measured(project):
    start(project, "min_coverage = 10")
    project.lines(1, "text")
    done = project.harness("coverage")
    assert (done.code, "s/2: legacy raised TypeError" in done.stdout) == (3, True), done.text
    project.edit("harness.toml", 'legacy.function = "old:f"', 'legacy.command = "echo {json}"')
    project.lines(1, 2)
    done = project.harness("coverage")
    assert (done.code, "legacy was not measured" in done.stdout) == (3, True), done.text
    project.edit("harness.toml", "= 10", "= 101")
    assert "`min_coverage`" in project.harness("coverage").stderr


def test_the_gate_keeps_the_floor_and_lowering_it_is_a_loosening(project, github):
    start(project, "min_coverage = 58.3")
    branch_off(project)
    project.edit("harness.toml", "58.3", "58.4")
    project.commit("Raise the floor")
    assert project.harness("coverage").code == 1
    assert failure(gate(project, github)) == (
        "the cases of s reach 58.3% of legacy's lines and branches, "
        "below its `min_coverage` of 58.4"
    )
    project.edit("harness.toml", "58.4", "50")
    lock(project)
    project.commit("Lower the floor")
    refused = gate(project, github)
    assert (refused.code, "`min_coverage` 58.3 -> 50" in refused.stdout) == (1, True), refused.text
    project.git("commit", "--amend", "--message", f"Lower the floor, for #{MAINTENANCE}")
    assert gate(project, github).code == 0


@pytest.mark.parametrize("isolation", ["case", "worker"])
def test_a_users_own_measurement_of_a_function_is_saved(project, isolation):
    start(project, f'isolation = "{isolation}"\nobserve = "all"')
    project.lines(1, 500)
    project.write(".coveragerc", "[run]\nparallel = true\ninclude = old.py\n")
    env = clean_environment() | {"COVERAGE_PROCESS_START": str(project.root / ".coveragerc")}
    command = [sys.executable, "-m", "harness", "run", "-j1"]
    done = subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    reached = set()
    for file in project.root.glob(".coverage.*"):
        data = coverage.CoverageData(str(file))
        data.read()
        reached.update(data.lines(str(project.root / "old.py")) or ())
        data.close()
    assert reached == set(range(1, 8))
