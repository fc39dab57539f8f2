"""What is wrong with a `database` is told, and its password never is."""

import pytest

from tests.support.database_jobs import ADD, all_stored, job, problem

PASSWORD = "made-up:pass/7"
URL = "postgresql://me:made-up%3Apass%2F7@db.invalid/shop"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"url": "mysql://me:made-up@db.invalid"}, "For another engine, use `setup`"),
        ({"url": "shop.db"}, '`database` needs a `url`: "sqlite"'),
        ({"seed": "{json.rows}"}, "no other placeholder"),
        ({"seed": "lost.sql"}, "there is no file lost.sql"),
        ({"seed": "s/{case}.sql", "cases": [{"id": "../a"}]}, "cannot stand for {case}"),
        ({"url": URL, "suite": 'network = "blocked"'}, "no side could reach PostgreSQL"),
        ({"suite": 'legacy.database.seeds = "a.sql"'}, "did you mean `seed`?"),
    ],
)
def test_settings_that_cannot_work(project, settings, words):
    job(project, ADD, ADD, **settings)
    finished = project.run()
    assert (finished.code, words in finished.stderr) == (2, True), finished.text
    assert "made-up" not in finished.text


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"new.py", "{json}", "{database}"', '"new.py", "{json}"', "`rewrite` is not told where"),
        ('corpus = "cases.jsonl"', "", "a seed of the case needs a `corpus`"),
        ("legacy.command = [", 'legacy.service.url = "http://a.invalid"\n#', "runs at a `url`"),
    ],
)
def test_sides_that_cannot_have_one(project, old, new, words):
    job(project, ADD, ADD, seed="{input}")
    project.edit("harness.toml", old, new)
    finished = project.run()
    assert (finished.code, words in finished.stderr) == (2, True), finished.text


def test_a_line_of_json_is_no_seed(project):
    job(project, ADD, ADD + " # anew", seed="{input}")
    assert "seeds/{case}.sql" in problem(project.run())


@pytest.mark.parametrize(("value", "cause"), [("sqlite", None), ("", "prerequisite_missing")])
def test_the_url_may_come_from_a_variable(project, value, cause):
    job(project, ADD, ADD + " # anew", url="$SHOP")
    finished = project.run(env={"SHOP": value})
    assert (finished.cause, "the variable SHOP" in finished.stdout) == (cause, bool(cause))


def test_no_side_can_repeat_a_password_into_a_snapshot_or_report(project):
    """Legacy's database is never opened here, but the rewrite can read its variable."""
    tell = f"print(os.environ['SHOP'], {PASSWORD!r}, file={{}})\n"
    tell += f"run('insert into log values (?)', [{PASSWORD!r}])"
    job(
        project,
        "",
        tell.format("sys.stdout"),
        'legacy.database.url = "$SHOP"\nbaseline = "snapshot"',
    )
    env = {"SHOP": URL}
    assert project.harness("freeze", "--from-rewrite", "--reason", "new", env=env).code == 0
    project.edit("new.py", "sys.stdout)", "sys.stderr); sys.exit(1)")
    finished = project.run(env=env)
    assert (
        "postgresql://me:@harness-password@@db.invalid/shop @harness-password@" in finished.stdout
    )
    assert '["@harness-password@"]' in all_stored(project)
    assert "made-up" not in finished.text + all_stored(project)


def test_a_password_that_is_a_plain_word_is_left_in_data(project):
    body = "print(os.environ['SHOP'], 'seeded')"
    job(project, "", body, 'legacy.database.url = "$SHOP"\nbaseline = "snapshot"')
    env = {"SHOP": "postgresql://me:seeded@db.invalid"}
    assert project.harness("freeze", "--from-rewrite", "--reason", "new", env=env).code == 0
    stored = project.read("frozen/snapshots/s/1/result.txt")
    assert stored == "postgresql://me:@harness-password@@db.invalid seeded\n"
