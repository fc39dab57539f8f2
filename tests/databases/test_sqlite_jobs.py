"""A new SQLite database for each execution, and what is compared of it."""

import pytest

from tests.support.database_jobs import ADD, SCHEMA, differences, job, problem, script

EACH = "for statement in x[{!r}]: run(statement)"


def test_what_a_job_leaves_is_compared(project):
    zero = "insert into orders values (2, 0, '')"
    line = "insert into log values ('{}')".format
    pairs = {
        "order": ([line("a"), line("b")], [line("b"), line("a"), "create index i on log(line)"]),
        "uncommitted": ([zero], ["pragma journal_mode = wal", zero, "begin", line("a")]),
        "null": ([zero], [zero.replace("0,", "null,")]),
        "repeat": ([line("a")], [line("a"), line("a")]),
        "deleted": (["delete from orders"], []),
        "table": ([], ["create table more(a)"]),
        "blob": ([line("a")], ["insert into log values (x'61')"]),
    }
    cases = [{"id": name, "old": old, "new": new} for name, (old, new) in pairs.items()]
    job(project, EACH.format("old"), EACH.format("new") + "\nos._exit(0)", cases=cases)
    finished = project.run("--repeats", "1")
    paths = {case: [path for path, _ in found] for case, found in differences(finished).items()}
    assert paths.pop("blob")
    assert paths == {
        "order": [],
        "uncommitted": [],
        "null": ["$.orders[id=2].total"],
        "repeat": ['$.log[line="a"]'],
        "deleted": ["$.orders[id=1]"],
        "table": ["$.more"],
    }
    assert "(database)  $.orders[*].total  number became null" in finished.stdout


def test_each_execution_starts_anew_and_its_path_makes_no_difference(project):
    body = ADD + "\nprint(url); run('insert into log values (?)', [url])"
    job(project, body, body + " # anew", cases=(1, 2, 3))
    project.write("schema.sql", SCHEMA + "insert into log values (random());")
    assert project.run("--jobs", "2").code == 0


@pytest.mark.parametrize("isolation", ["case", "worker"])
def test_functions_get_one_as_an_argument_or_a_variable(project, isolation):
    body = "import sqlite3\nwith sqlite3.connect({}) as db: "
    body += "db.execute('insert into log values (?)', [{}])"
    project.write("schema.sql", SCHEMA)
    project.function("old", body.format("x[1]", "x[0]"))
    project.function("new", body.format("os.environ['DB']", "min(x, 2)"))
    project.lines(1, 2, 3)
    project.configure(f"""
        corpus = "cases.jsonl"
        isolation = "{isolation}"
        database = {{ url = "sqlite", seed = "schema.sql" }}
        legacy = {{ function = "old:f", args = [["{{json}}", "{{database}}"]] }}
        rewrite = {{ function = "new:f", args = ["{{json}}"], env.DB = "{{database}}" }}
    """)
    assert project.run().causes == {"1": None, "2": None, "3": "logic_fidelity_gap"}


@pytest.mark.parametrize(
    ("body", "rule", "cause"),
    [
        ("run('select * from orders')", "", "nothing_compared"),
        ("run('update orders set total = total')", "", "nothing_compared"),
        ("run('insert into log values (1)')", 'table = "log"', "nothing_compared"),
        ("run('update orders set note = 1')", 'column = "note"', "nothing_compared"),
        ("run('update orders set total = 1')", 'column = "note"', None),
        ("run('drop table log')", "", None),
        ("print(x)", "", None),
        (f"x > 1 and {ADD}", "", None),
    ],
)
def test_rows_left_as_seeded_are_not_enough(project, body, rule, cause):
    rules = rule and f'[[rule]]\n{rule}\ncompare = "ignore"\nwhy = "varies"'
    job(project, body, body + " # anew", cases=(1, 2), rules=rules)
    assert project.run("--repeats", "1").cause == cause


def test_what_setup_wrote_is_seeded_and_teardown_comes_too_late_to_hide_anything(project):
    steps = """
        setup = ["{python}", "up.py", "{json}", "{database}"]
        teardown = ["{python}", "down.py", "{json}", "{database}"]
    """
    job(project, "pass", "pass # anew", steps)
    script(project, "up", ADD)
    script(project, "down", "run('delete from orders')")
    assert project.run().cause == "nothing_compared"
    script(project, "new", "run('update orders set total = 0 where id = 2')")
    assert differences(project.run()) == {"1": [("$.orders[id=2].total", "number changed")]}


def test_a_refusal_that_leaves_half_its_work_differs(project):
    job(
        project,
        f"x == 1 or sys.exit(4)\n{ADD}",
        f"{ADD}\nx == 1 or sys.exit(4)",
        "rejects = [4]",
        cases=(1, 2),
    )
    assert project.run().causes == {"1": None, "2": "logic_fidelity_gap"}


def test_seeds_of_the_case_run_in_order_however_they_were_saved(project):
    project.write("schema.sql", SCHEMA)
    project.write("last.sql", "begin; update orders set total = total + 1")
    for case, total in (("a", 1), ("b", 2)):
        project.write(
            f"cases/{case}/rows.sql",
            f"\ufeff-- é\r\n\r\nupdate orders\r\nset total = {total};\r\n".encode(),
        )
        project.write(f"more/{case}.sql", f"update orders set total = total * {10 * total};")
    script(project, "old", "run('insert into log select total from orders')")
    script(project, "new", "run('insert into log values (11)')")
    project.configure("""
        corpus = "cases"
        database.url = "sqlite"
        database.seed = ["schema.sql", "{input}/rows.sql", "more/{case}.sql", "last.sql"]
        legacy.command = ["{python}", "old.py", "0", "{database}"]
        rewrite.command = ["{python}", "new.py", "0", "{database}"]
    """)
    finished = project.run()
    assert finished.causes == {"a": None, "b": "logic_fidelity_gap"}
    assert '"41"' in finished.stdout


def test_a_side_keeps_of_the_suite_s_database_what_it_does_not_set(project):
    job(project, ADD, ADD + " # anew", 'rewrite.database.seed = "other.sql"')
    project.write("other.sql", SCHEMA.replace("10", "11"))
    assert differences(project.run()) == {"1": [("$.orders[id=1].total", "number changed")]}


def test_a_rule_for_reading_results_leaves_the_database_alone(project):
    job(project, ADD + "; print(1)", ADD + "; print( 1)", rules='[[rule]]\nformat = "json"')
    assert project.run().code == 0


@pytest.mark.parametrize(
    ("seed", "words"),
    [
        (b"creat table t(a);", 'the seed schema.sql failed: near "creat": syntax error'),
        (b"select '\xe9';", "the seed schema.sql:1: not UTF-8 text"),
        (b"SQLite format 3\0", "the seed schema.sql is not text"),
        (
            b"with recursive n as (select 1 union all select 1 from n) select count(*) from n",
            "`timeout`",
        ),
    ],
)
def test_a_seed_that_cannot_run(project, seed, words):
    job(project, ADD, ADD + " # anew", "timeout = 0.2")
    project.write("schema.sql", seed)
    finished = project.run()
    assert (finished.code, words in problem(finished)) == (3, True), finished.text


@pytest.mark.parametrize(
    ("body", "words"),
    [("os.remove(url)", "the file is gone"), ("open(url, 'w').write('text')", "not a SQLite")],
)
def test_a_database_that_the_side_has_ruined(project, body, words):
    job(project, body, body + " # anew")
    finished = project.run()
    assert (finished.cause, words in problem(finished)) == ("output_unreadable", True)


def test_a_large_database_is_compared_from_its_file(project):
    fill = "for n in range(90): "
    fill += "run('insert into orders values (?, ?, ?)', [n + 2, {}, url + 'x' * 10**5])"
    job(project, fill.format("n"), fill.format("min(n, 88)"))
    found = differences(project.run("--repeats", "1"))
    assert found == {"1": [("$.orders[id=91].total", "number changed")]}


SERVER = """
import http.server, sqlite3, sys

class Shop(http.server.BaseHTTPRequestHandler):
    db = sqlite3.connect(sys.argv[2], isolation_level=None)

    def do_POST(self):
        if self.path != "/reset":
            self.db.execute("insert into orders(total) values ({})", [int(self.path[1:])])
        self.send_response(204)
        self.end_headers()

http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Shop).serve_forever()
"""


def test_a_service_gets_a_new_one_for_each_case_though_it_has_a_reset(project):
    project.write("schema.sql", SCHEMA)
    project.write("old.py", SERVER.format("?"))
    project.write("new.py", SERVER.format("nullif(?, 0)"))
    for total in (0, 1):
        project.write(f"requests/{total}.http", f"POST /{total}\n")
    project.configure("""
        corpus = "requests"
        database = { url = "sqlite", seed = "schema.sql" }
        legacy.service.command = ["{python}", "old.py", "{port}", "{database}"]
        rewrite.service.command = ["{python}", "new.py", "{port}", "{database}"]
        rewrite.service.reset = "POST /reset"
    """)
    found = differences(project.run("--repeats", "1"))
    assert found == {"0": [("$.orders[id=2].total", "number became null")], "1": []}
