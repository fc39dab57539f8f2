"""A real `dask scheduler` with two `dask worker` processes, all on loopback."""

import json
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.report.test_pictures import page_of, pictures, plotting
from tests.support.scratch import Scratch, clean_environment, require

REWRITE = """
with open("seen", "a") as seen: seen.write(".")
time.sleep(0.02)
if x % 11 == 0: raise KeyError
return {"n": x if x % 3 else -x}
"""
DASK = [sys.executable, "-m", "dask"]
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []
        file = folder / "scheduler.json"
        self.start("scheduler", "--port", "0", "--scheduler-file", file, cwd=folder)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start(self, *arguments, cwd):
        log = self.folder / f"{len(self.processes)}.log"
        with log.open("w") as stream:
            command = [*DASK, *arguments, *ON_LOOPBACK]
            env = clean_environment() | {"TMPDIR": str(self.folder)}
            self.processes.append(subprocess.Popen(command, cwd=cwd, env=env, stderr=stream))
        return log

    def add_worker(self, checkout):
        log = self.start("worker", self.address, "--nthreads", "1", "--no-nanny", cwd=checkout.root)
        wait_until(lambda: "Registered to" in log.read_text())
        return self.processes[-1]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def cluster(tmp_path):
    require("dask")
    started = Cluster(tmp_path)
    yield started
    for process in started.processes:
        process.kill()
        process.wait()


@pytest.fixture
def checkouts(project):
    project.functions("return {'n': x}", REWRITE, 'isolation = "worker"', cases=range(1, 201))
    return [Scratch(shutil.copytree(project.root, project.root.with_name(n))) for n in "ab"]


def outcomes(done):
    return [(c["case"], c["verdict"], c["cause"], c["differences"]) for c in done.report["cases"]]


def test_the_cluster_agrees_with_one_job_though_a_worker_is_killed(project, checkouts, cluster):
    doomed, _ = map(cluster.add_worker, checkouts)
    marks = [checkout.root / "seen" for checkout in checkouts]
    with ThreadPoolExecutor() as pool:
        running = pool.submit(project.run, "--scheduler", cluster.address)
        wait_until(lambda: running.done() or (marks[0].exists() and marks[0].stat().st_size > 20))
        assert not running.done(), running.result().text
        doomed.kill()
        spread = running.result()
    assert marks[1].exists()
    assert not (project.root / "seen").exists()
    alone = project.run("--jobs", "1")
    assert (spread.code, len(set(spread.causes.values()))) == (1, 3)
    assert outcomes(spread) == outcomes(alone)


def test_pictures_come_back_from_a_worker(project, cluster):
    plotting(project, [{"plots": True}])
    cluster.add_worker(project)
    assert len(pictures(page_of(project, "run", "--scheduler", cluster.address))) == 2


def test_a_worker_with_other_settings_corpus_or_code_is_refused(project, checkouts, cluster):
    checkout = checkouts[0]
    cluster.add_worker(checkout)
    for what, name in (
        ("harness.toml", "harness.toml"),
        ("corpus", "cases.jsonl"),
        ("code", "new.py"),
    ):
        checkout.write(name, project.read(name) + ("0\n" if what == "corpus" else "# other\n"))
        done = project.run("--scheduler", cluster.address, "--case", "1")
        assert done.code == 2
        assert f"is refused: the {what} in {checkout.root}" in done.stderr
        checkout.write(name, project.read(name))
    assert project.run("--scheduler", cluster.address, "--case", "1").code == 0
    assert not list(cluster.folder.glob("harness-*"))


def test_workers_build_once_take_turns_and_observe_under_strict(project, cluster, tmp_path):
    busy = tmp_path / "state" / "busy"
    busy.parent.mkdir()
    suite = f"""
        serial = true
        setup = ["mkdir", "{busy}"]
        teardown = ["rmdir", "{busy}"]
        rewrite.build = ["sh", "-c", "echo . >>builds"]
    """
    rewrite = "time.sleep(0.02)\nif x == 7: print('odd')\nreturn x"
    project.functions("return x", rewrite, suite, cases=range(1, 41))
    checkouts = [Scratch(shutil.copytree(project.root, tmp_path / name)) for name in "ab"]
    for checkout in (*checkouts, checkouts[0]):
        cluster.add_worker(checkout)
    done = project.run("--scheduler", cluster.address, "--strict")
    assert {case: cause for case, cause in done.causes.items() if cause} == {
        "7": "logic_fidelity_gap"
    }
    assert [checkout.read("builds") for checkout in checkouts] == [".\n", ".\n"]


def test_the_workers_measure_a_slow_rewrite_twice(project, cluster, tmp_path):
    burn = "end = time.process_time() + 0.5\nwhile time.process_time() < end: pass\nreturn x"
    project.functions("return x", burn, "max_slowdown = 2")
    cluster.add_worker(Scratch(shutil.copytree(project.root, tmp_path / "a")))
    done = project.run("--scheduler", cluster.address, "--repeats", 1)
    assert (done.code, done.cause) == (1, None)
    assert done.report["provenance"]["suites"]["s"]["slowdown"]["second"]["cases"] == 3


def test_no_scheduler(project, checkouts):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        done = project.run("--scheduler", f"tcp://127.0.0.1:{unused.getsockname()[1]}")
    assert done.code == 3
    assert "no Dask scheduler answers" in done.stderr
