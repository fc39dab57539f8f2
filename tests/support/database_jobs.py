"""A scratch project whose sides run SQL on their `{database}`, whichever engine it has."""

import json
import textwrap

SCHEMA = """
create table orders(id integer primary key, total numeric, note text);
create table log(line text);
insert into orders values (1, 10, 'seeded');
"""
_CONNECT = """\
import json, os, sys, time
x, url = json.loads(sys.argv[1]), sys.argv[2]
if "://" in url:
    import psycopg
    db = psycopg.connect(url, autocommit=True)
else:
    import sqlite3
    db = sqlite3.connect(url, isolation_level=None)
run = db.execute
"""
_SUITE = """
corpus = "cases.jsonl"
legacy.command = ["{python}", "old.py", "{json}", "{database}"]
rewrite.command = ["{python}", "new.py", "{json}", "{database}"]
"""
ADD = """run(f"insert into orders values (2, {x}, 'new')")"""


def script(project, name, body):
    """`run` executes a statement, `x` is the case and `url` the side's `{database}`."""
    project.write(f"{name}.py", (_CONNECT + textwrap.dedent(body).strip() + "\n").encode())


def job(project, legacy, rewrite, suite="", *, url="sqlite", seed="schema.sql", cases=(1,), **more):
    script(project, "old", legacy)
    script(project, "new", rewrite)
    project.write("schema.sql", SCHEMA)
    project.lines(*cases)
    database = f"database = {{ url = {json.dumps(url)}, seed = {json.dumps(seed)} }}\n"
    project.configure(_SUITE + database + textwrap.dedent(suite), **more)


def differences(finished):
    """By case, the path and the message of each."""
    return {
        case["case"]: [(found["path"], found["message"]) for found in case["differences"]]
        for case in finished.report["cases"]
    }


def problem(finished):
    return finished.report["cases"][0]["problem"]


def all_stored(project):
    """The content of every file that the harness has written."""
    folders = (project.root / name for name in (".harness", "frozen", "reports"))
    paths = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return b"".join(path.read_bytes() for path in paths).decode(errors="replace")
