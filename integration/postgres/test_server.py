"""What a run costs a server, and what it leaves there."""

import re
import signal
import socket
import subprocess
import time
from contextlib import contextmanager

import psycopg
import pytest

from tests.support.database_jobs import ADD, SCHEMA, all_stored, job, problem, script
from tests.support.scratch import HARNESS, clean_environment, hear_ctrl_c

WAIT = f"""
{ADD}
open(f"started-{{os.getpid()}}", "w")
while not os.path.exists("go"): time.sleep(0.05)
"""


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def waiting_run(project, postgres, jobs):
    """A run in which each job's side is connected and waits for the file `go`."""
    job(project, ADD, WAIT, url="$SHOP", cases=(1, 2))
    with subprocess.Popen(
        [*HARNESS, "run", "--jobs", str(jobs)],
        cwd=project.root,
        env=clean_environment() | postgres.env,
        stdout=subprocess.DEVNULL,
        preexec_fn=hear_ctrl_c,
    ) as process:
        try:
            wait_for(lambda: len(list(project.root.glob("started-*"))) == jobs)
            yield process
        finally:
            process.terminate()


def another_run(project, url):
    other = type(project)(project.root.parent / "other", forks=False)
    job(other, ADD, ADD + " # anew", url=url)
    assert other.run().code == 0


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_seed_runs_once_and_each_execution_costs_one_clone(project, postgres, jobs):
    count = ADD + "\nopen('executions', 'a').write('.')"
    job(project, count, count + " # anew", url="$SHOP", cases=(1, 2, 3, 4))
    project.write("schema.sql", SCHEMA + "insert into log values (random())")
    start = postgres.log.stat().st_size
    assert project.run("--jobs", jobs, env=postgres.env).code == 0
    log = postgres.log.read_bytes()[start:].decode()
    templates = re.findall(r'CREATE DATABASE \S+ TEMPLATE "(\w+)"', log)
    assert templates.count("template0") == log.count("create table orders") == 1
    assert len(templates) - 1 == len(project.read("executions")) == 12


def test_nothing_is_written_to_the_database_that_the_url_names(project, postgres):
    job(project, ADD, ADD + " # anew", url="$SHOP")
    state = "select (select count(*) from pg_class), "
    state += "sum(tup_inserted + tup_updated + tup_deleted) "
    state += "from pg_stat_database where datname = 'shop'"
    before = postgres.ask(state, "shop")
    # A `dbname` would otherwise lead each side back to that database.
    assert project.run(env={"SHOP": postgres.url("postgres") + "?dbname=shop"}).code == 0
    assert postgres.ask(state, "shop") == before


def test_a_warm_worker_may_stay_connected(project, postgres):
    body = "import psycopg\nkept.append(psycopg.connect(x, autocommit=True))\n"
    body += "kept[-1].execute('delete from orders')"
    project.function("old", body, "kept = []")
    project.function("new", body + " # anew", "kept = []")
    project.write("schema.sql", SCHEMA)
    project.lines(1, 2)
    project.configure("""
        corpus = "cases.jsonl"
        isolation = "worker"
        args = ["{database}"]
        database = { url = "$SHOP", seed = "schema.sql" }
        legacy = { function = "old:f", env.CASE = "{case}" }
        rewrite.function = "new:f"
    """)
    assert project.run("-j1", env=postgres.env).code == 0


@pytest.mark.parametrize("jobs", [1, 2])
def test_no_database_is_left_after_ctrl_c(project, postgres, jobs):
    with waiting_run(project, postgres, jobs) as process:
        assert len(postgres.databases()) == jobs + 1
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert not postgres.databases()


def test_the_next_run_clears_up_after_a_kill_and_drops_nothing_else(project, postgres):
    with waiting_run(project, postgres, 1) as process:
        process.kill()
    wait_for(lambda: not postgres.ask("select 1 from pg_locks where locktype = 'advisory'"))
    given_away, left = sorted(postgres.databases())
    postgres.ask(f"alter database {given_away} owner to postgres")
    lookalikes = {"harness_test", f"{left}_kept", left[:-8] + "0" * 8}
    for name in lookalikes:
        postgres.ask(f"create database {name} owner tester")
    another_run(project, postgres.url())
    assert postgres.databases() == {given_away, *lookalikes}
    for name in postgres.databases():
        postgres.ask(f"drop database {name} with (force)")


def test_a_live_run_keeps_its_databases(project, postgres):
    with waiting_run(project, postgres, 1) as process:
        in_use = postgres.databases()
        for name in ("shop", "postgres"):
            another_run(project, postgres.url(name))
        assert postgres.databases() == in_use
        project.write("go", "")
        assert process.wait() == 0


def test_a_visitor_that_cannot_be_sent_away_is_waited_for(project, postgres):
    """Autovacuum is such a visitor, but cannot be made to come on time."""
    with waiting_run(project, postgres, 1) as process:
        clone = min(name for name in postgres.databases() if "template" not in name)
        with psycopg.connect(postgres.url(clone, "reader")):
            project.write("go", "")
            wait_for(lambda: f'IF EXISTS "{clone}"\n' in postgres.log.read_text())
        assert process.wait() == 0


def test_a_side_with_cloud_fixtures_can_reach_the_server(project, postgres):
    job(project, ADD, ADD + " # anew", 'fixtures = "fixtures"', url="$SHOP")
    project.copy("fixtures", "all")
    project.write("fixtures/one.json", min(project.root.glob("all/**/*.json")).read_bytes())
    finished = project.run(env=postgres.env)
    assert finished.code == 0, finished.text


def test_no_password_is_in_any_report_or_snapshot(project, postgres):
    tell = """
        print(url, db.info.password, db.info.dbname); run("insert into log values (%s)", [url])
    """
    job(project, tell, tell + "# anew", 'baseline = "snapshot"', url=postgres.url())
    assert project.harness("freeze").code == 0
    stored = project.read("frozen/snapshots/s/1/result.txt")
    assert stored == "@harness-database@ @harness-password@ @harness-database-name@\n"
    assert project.run().code == 0
    script(project, "new", "raise SystemExit(url + db.info.password)")
    reports = ("--json", "reports/a.json", "--html", "reports/a.html", "--junit", "reports/a.xml")
    finished = project.harness("run", *reports)
    assert (finished.code, "@harness-database@" in finished.stdout) == (3, True)
    assert postgres.password not in finished.text + all_stored(project)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("made-up", "made-up-wrong", "password authentication failed"),
        ("made-up", "made-up%", "is malformed"),
        ("made-up", "made-up@made-up", "is malformed"),
        ("made-up", "made-up/made-up", "is malformed"),
        ("tester", "reader", "a role that has CREATEDB"),
        ("/shop", "/lost", '"lost" does not exist'),
    ],
)
def test_a_url_that_does_not_work(project, postgres, old, new, words):
    job(project, ADD, ADD + " # anew", url="$SHOP")
    finished = project.run(env={"SHOP": postgres.url().replace(old, new)})
    assert (finished.cause, words in problem(finished)) == ("prerequisite_missing", True)
    assert "made-up" not in finished.text + all_stored(project)


def test_a_server_that_is_not_there(project):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        job(project, ADD, "", url=f"postgresql://127.0.0.1:{unused.getsockname()[1]}/shop")
        assert "cannot connect to PostgreSQL" in problem(project.run())
