"""What is compared of a PostgreSQL database, with another and with SQLite."""

import subprocess

import pytest

from tests.support.database_jobs import ADD, differences, job, problem, script

EACH = "run(x[{!r}].replace('DATABASE', url.rpartition('/')[2]))"


def compared(project, postgres, pairs, seed, suite="", **more):
    """The ids of the pairs of statements that leave different databases."""
    cases = [{"id": name, "old": old, "new": new} for name, (old, new) in pairs.items()]
    job(project, EACH.format("old"), EACH.format("new"), suite, url="$SHOP", cases=cases, **more)
    project.write("schema.sql", seed)
    finished = project.run("--repeats", "1", env=postgres.env)
    assert {*finished.causes.values()} <= {None, "logic_fidelity_gap"}, finished.text
    return {case for case, cause in finished.causes.items() if cause}


def test_a_job_on_sqlite_and_its_rewrite_on_postgresql(project, postgres):
    same = {
        "decimals": ("amount", "12.5", "12.50"),
        "wide decimal": ("amount", "'12345678901234567890.01'", "12345678901234567890.01"),
        "zone": ("at", "'2024-03-01T12:00:00+01:00'", "'2024-03-01 06:00-05'"),
        "boolean": ("paid", "1", "true"),
        "day": ("day", "'2024-03-01'", "'1 March 2024'"),
        "binary": ("raw", "x'00ff'", r"'\x00ff'"),
    }
    other = {
        "float sum": ("amount", "0.1 + 0.2", "0.1 + 0.2"),
        "last digit": ("amount", "'12345678901234567890.01'", "12345678901234567890.02"),
        "zero": ("amount", "0", "null"),
        "zone lost": ("at", "'2024-03-01 12:00:00'", "'2024-03-01 12:00Z'"),
        "other zone": ("at", "'2024-03-01T12:00:00+01:00'", "'2024-03-01 12:00'"),
        "false": ("paid", "0", "null"),
        "two": ("paid", "2", "true"),
        "word": ("paid", "'yes'", "true"),
        "empty": ("note", "''", "null"),
        "padded": ("note", "7", "'007'"),
    }
    insert = "insert into t(id, {}) values (1, {})".format
    pairs = {name: (insert(c, a), insert(c, b)) for name, (c, a, b) in (same | other).items()}
    project.write(
        "old.sql", "create table t(id integer primary key, amount, at, paid, day, raw, note)"
    )
    seed = """create table t(id int primary key, amount numeric, at timestamptz, paid boolean,
        day date, raw bytea, note text)"""
    legacy = 'legacy.database = { url = "sqlite", seed = "old.sql" }'
    assert compared(project, postgres, pairs, seed, legacy) == other.keys()


def test_values_keep_every_digit_and_kinds_count(project, postgres):
    same = {
        "width": ("1::int2, 'a'::text, 1.50", "1::int8, 'a'::varchar, 1.5"),
        "odd": ("'nan'::float8, 'infinity'::timestamptz, 'NaN'::numeric, E'a\\n\\\\N'",) * 2,
    }
    other = {
        "kind": ("1", "1.0"),
        "wide": ("9007199254740992", "9007199254740993"),
        "float": ("0.3::float8", "0.1::float8 + 0.2::float8"),
        "zone": ("'2024-01-01Z'::timestamptz", "'2024-01-01'::timestamp"),
        "microsecond": ("'1:00'::time", "'1:00:00.000001'::time"),
        "era": ("'0044-03-15 BC'::timestamptz", "'0044-03-15'::timestamptz"),
        "month": ("'1 month'::interval", "'30 days'::interval"),
        "json null": ("'null'::jsonb", "null::jsonb"),
        "array": ("array['NULL']", "array[null]"),
        "text null": (r"'\N'::text", "null::text"),
    }
    made = """
        create table t as select * from (values ({})) v;
        alter role tester in database DATABASE set extra_float_digits = -5
    """.format
    pairs = {name: (made(a), made(b)) for name, (a, b) in (same | other).items()}
    assert compared(project, postgres, pairs, "") == other.keys()


def test_every_table_counts_once(project, postgres):
    seed = """
        create schema audit; create table audit.log(a int); create table "audit.log"(a int);
        create table parts(a int) partition by range (a);
        create table low partition of parts default;
        create table parent(a int); create table child() inherits (parent);
        create table "odd ""%s"" {name}"(t json, "é" int); create table bare();
        create view seen as select random();
    """
    into = "insert into {} values (1)".format
    split = "create table high partition of parts for values from (1) to (9);"
    odd = 'insert into "odd ""%s"" {{name}}" values ({}), ({})'.format
    pairs = {
        "partitions": (into("parts"), split + into("parts")),
        "order": (odd("'1'", "'2'"), odd("'2'", "'1'")),
        "schema": (into("audit.log"), into('"audit.log"')),
        "child": (into("parent"), into("child")),
        "part": (into("parts"), "select 1"),
        "bare": ("insert into bare default values", "select 1"),
    }
    assert compared(project, postgres, pairs, seed) == {"schema", "child", "part", "bare"}


def test_one_program_on_two_engines_with_a_snapshot_and_an_exception(project, postgres):
    add = ADD.replace("{x}", "0.1 + 0.2")
    job(project, add, "", 'rewrite.database.url = "$SHOP"\nbaseline = "snapshot"')
    project.edit("harness.toml", "new.py", "old.py")
    assert project.harness("freeze").code == 0
    finished = project.run(env=postgres.env)
    assert differences(finished) == {"1": [("$.orders[id=2].total", "number changed")]}
    assert (
        project.harness("except", "--issue", "7", "--reason", "exact", env=postgres.env).code == 0
    )
    assert project.run(env=postgres.env).cause == "intentional_regression"


def test_what_pg_dump_writes_is_a_seed(project, postgres):
    job(project, "run('insert into log select note from orders')", "", url="$SHOP")
    script(project, "new", r"""run("insert into log values (E'é;\n\\\\.')")""")
    postgres.ask("create database source owner tester")
    rows = r"update orders set note = E'é;\n\\.'"
    postgres.ask(project.read("schema.sql") + rows, "source", "tester")
    dump = [postgres.programs / "pg_dump", postgres.url("source")]
    written = subprocess.run(dump, capture_output=True, check=True).stdout
    postgres.ask("drop database source")
    assert b"FROM stdin;" in written
    for content in (written, b"\xef\xbb\xbf" + written.replace(b"\n", b"\r\n")):
        project.write("schema.sql", content)
        finished = project.run(env=postgres.env)
        assert finished.code == 0, finished.text


@pytest.mark.parametrize(
    ("seed", "words"),
    [
        ("select 'é';\n\ncreat table t(a int);", "schema.sql failed at line 3: syntax error"),
        ("select pg_sleep(60)", "statement timeout"),
    ],
)
def test_a_seed_that_cannot_run(project, postgres, seed, words):
    job(project, ADD, ADD + " # anew", "timeout = 0.5", url="$SHOP")
    project.write("schema.sql", seed)
    assert words in problem(project.run(env=postgres.env))


def test_rows_that_a_policy_hides_are_not_passed_over(project, postgres):
    hide = "\nrun('alter table orders enable row level security, force row level security')"
    job(project, ADD + hide, "run('delete from orders')" + hide, url="$SHOP")
    finished = project.run(env=postgres.env)
    assert (finished.cause, "row-level security" in problem(finished)) == (
        "output_unreadable",
        True,
    )
