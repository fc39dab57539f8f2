"""The commands that build on a run, in a suite with a `database`."""

import pytest

from tests.support.database_jobs import ADD, SCHEMA, job, problem, script
from tests.support.pull_request import (
    HARD,
    MAINTENANCE,
    branch_off,
    failure,
    fake_github,
    gate,
    lock,
)

SNAPSHOT = 'baseline = "snapshot"'
STORED = "frozen/snapshots/s/1/(database)"
OFF = ADD.replace("{x}", "{x + 0.25}")


def test_a_snapshot_is_text_and_outlives_legacy(project):
    job(project, ADD, ADD + " # anew", SNAPSHOT)
    assert project.harness("freeze").code == 0
    assert project.read(STORED).splitlines()[-3:] == [
        '[1, 10, "seeded"]',
        '[2, 1, "new"]',
        '{"written": {"orders": ["id", "total", "note"]}}',
    ]
    project.edit("harness.toml", "legacy.command", "# legacy.command")
    assert project.run().code == 0
    script(project, "new", OFF)
    assert project.run().cause == "logic_fidelity_gap"


def test_nothing_is_frozen_of_a_job_that_does_nothing(project):
    job(project, "pass", "pass # anew", SNAPSHOT)
    assert project.harness("freeze").code == 3


@pytest.mark.parametrize("retired", [False, True])
def test_a_snapshot_is_stale_once_legacy_s_seed_changes_but_not_the_rewrite_s(project, retired):
    job(project, ADD, ADD + " # anew", SNAPSHOT + '\nrewrite.database.seed = "own.sql"')
    project.write("own.sql", SCHEMA)
    assert project.harness("freeze").code == 0
    if retired:
        project.edit("harness.toml", "legacy.command", "# legacy.command")
    project.write("own.sql", SCHEMA + "create index i on log(line);")
    assert project.run().code == 0
    project.edit("schema.sql", "10", "11")
    finished = project.run()
    assert (finished.cause, "a `seed` of" in problem(finished)) == ("canonical_absent", True)


def test_a_dump_that_is_cut_short_is_refused(project):
    job(project, ADD, ADD + " # anew", SNAPSHOT)
    assert project.harness("freeze").code == 0
    for cut in (0, 1, -1):
        project.write(
            "cut/(database)", "".join(project.read(STORED).splitlines(True)[:cut]).encode()
        )
        finished = project.harness("compare", STORED, "cut/(database)")
        assert (finished.code, "not a whole dump" in finished.text) == (3, True)


def test_seeds_are_locked(project):
    job(project, ADD, ADD + " # anew")
    assert project.harness("lock").code == 0
    assert "/schema.sql -text" in project.read(".gitattributes")
    assert project.run().code == 0
    project.write("schema.sql", project.read("schema.sql").replace("\n", "\r\n").encode())
    assert "only the line ends of schema.sql" in problem(project.run())
    project.edit("schema.sql", "10", "11")
    assert problem(project.run()) == "the seed schema.sql has changed since it was locked"
    project.write("other.sql", SCHEMA)
    project.edit("harness.toml", "schema.sql", "other.sql")
    assert problem(project.run()) == "the seed other.sql is not in the lock"


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("schema.sql", "insert", "-- insert", "a seed was changed"),
        (
            "harness.toml",
            "database = ",
            'rewrite.database.seed = ["schema.sql", "done.sql"]\ndatabase = ',
            "`rewrite.database` changed",
        ),
    ],
)
def test_the_gate_treats_a_seed_like_a_case(project, name, old, new, words):
    job(project, ADD, ADD + " # anew")
    project.write("done.sql", "select 1;")
    branch_off(project)
    project.edit(name, old, new)
    lock(project)
    project.commit("Change the seeds")
    with fake_github() as github:
        refused = gate(project, github)
        assert failure(refused)
        assert words in refused.stdout
        project.git("commit", "--amend", "--message", f"Change the seeds, for #{MAINTENANCE}")
        assert gate(project, github).code == 0


def test_to_drop_the_database_under_a_hard_rule_is_a_hard_change(project):
    hard = '[[rule]]\ntable = "orders"\ncolumn = "total"\nhard = true'
    job(project, "print(x)", "print(x) # anew", rules=hard)
    branch_off(project)
    project.edit("harness.toml", "database = ", "# database = ")
    project.edit("harness.toml", '"{database}"', '":memory:"')
    lock(project)
    with fake_github() as github:
        project.commit(f"Drop the database, for #{MAINTENANCE}")
        refused = gate(project, github)
        assert "regression-hard-change" in failure(refused)
        assert "`rewrite.database` changed" in refused.stdout
        # Legacy's command has changed too, which is maintenance.
        project.git("commit", "--amend", "--message", f"Drop it, for #{MAINTENANCE} and #{HARD}")
        accepted = gate(project, github)
        assert accepted.code == 0, accepted.text


def test_drift_and_exceptions(project):
    job(project, ADD, OFF, cases=(1.5, 2.5))
    assert project.run().code == 1
    assert "$.orders[*].total" in project.harness("drift").stdout
    assert project.harness("except", "--issue", "7", "--reason", "rounding").code == 0
    assert project.run().cause == "intentional_regression"
    project.edit("new.py", "0.25", "0.125")
    assert project.run().cause == "logic_fidelity_gap"


def test_shards_merge_only_if_they_had_the_same_seeds(project):
    job(project, ADD, ADD + " # anew", cases=(1, 2))
    for shard in (1, 2):
        assert project.harness("run", "--shard", f"{shard}/2", "--json", f"{shard}.json").code == 0
    assert project.harness("merge", "1.json", "2.json").code == 0
    project.edit("schema.sql", "10", "11")
    assert project.harness("run", "--shard", "2/2", "--json", "2.json").code == 0
    assert project.harness("merge", "1.json", "2.json").code != 0


def test_calibrate_measures_a_column(project):
    noisy = "import random\n" + ADD.replace("{x}", "{x + random.SystemRandom().random() / 1e6}")
    job(project, noisy, noisy + " # anew")
    finished = project.harness("calibrate")
    assert (finished.code, "$.orders[*].total" in finished.stdout) == (0, True)


def test_audit_plants_changes_in_the_tables(project):
    job(project, ADD, ADD + " # anew", rules='[[rule]]\ntable = "order"\nepsilon = 1\nwhy = "x"')
    assert "`orders`" in project.harness("audit").stdout
    project.edit("tolerances.toml", '"order"', '"orders"')
    assert (
        "Dead rules: 0. Uncompared outputs: 0. Unexplained misses: 0."
        in project.harness("audit").stdout
    )


def test_a_case_that_is_a_seed_shrinks(project):
    job(
        project,
        "run('delete from log where line is null')",
        "run('delete from log where line = null')",
        seed=["schema.sql", "{input}"],
    )
    project.edit("harness.toml", "cases.jsonl", "cases")
    project.edit("harness.toml", '"{json}"', '"0"')
    project.write(
        "cases/a.sql", "insert into log values(1);\n" * 3 + "insert into log values(null)"
    )
    assert project.harness("shrink", "s/a", "--to", "least.sql").code == 0
    assert project.read("least.sql") == "insert into log values(null)"


def test_a_check_reads_a_table(project):
    check = '[[check]]\ntable = "orders"\ncolumn = "total"\nmin = 2'
    job(project, ADD, ADD + " # anew", cases=(1, 2), rules=check)
    assert project.run().causes == {"1": "logic_fidelity_gap", "2": None}
