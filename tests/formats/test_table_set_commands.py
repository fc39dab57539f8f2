"""The commands, on a job that writes a workbook, a database and fixed-width records."""

import sqlite3
from contextlib import closing

import pytest

from harness.formats import format_of
from harness.formats.spreadsheet.opening import read_workbook
from harness.model import Output
from tests.support.table_files import database, ods, workbook

JOB = """
import sqlite3, zipfile
total = x + {drift}
with zipfile.ZipFile({template!r}) as empty, zipfile.ZipFile(out / "a.xlsx", "w") as book:
    for name in empty.namelist():
        book.writestr(name, empty.read(name).replace(b"<v>7</v>", b"<v>%r</v>" % total))
    book.comment = os.urandom(8).hex().encode()
db = sqlite3.connect(out / "a.db", isolation_level=None)
db.executescript(f'''pragma journal_mode = wal; create table orders(id primary key, total);
    create table log(at); insert into log values (random());
    insert into orders values (1, {{total}}), (2, 0.5)''')
(out / "a.dat").write_text(f"001{{total:5}}\\n")
os._exit(0)
"""
RULES = """
[[rule]]
output = "a.dat"
format = "fixed"
widths = { id = 3, total = 5 }

[[rule]]
table = "log"
compare = "ignore"
why = "random"
"""


def job(project, drift, suite=""):
    template = project.write("template.xlsx", workbook({"Q1 sales": [["k", "total"], ["a", 7]]}))
    legacy, rewrite = (JOB.format(drift=each, template=str(template)) for each in (0.5, drift))
    project.commands(legacy, rewrite, suite, cases=(1,), rules=RULES)


def test_files_that_are_saved_anew_are_stable_and_their_snapshots_stay(project):
    job(project, 0.5, 'baseline = "snapshot"')
    assert project.harness("freeze").code == 0
    folder = project.root / "frozen/snapshots"
    stored = {path: path.read_bytes() for path in folder.rglob("*.*")}
    assert {path.name for path in stored if path.stem == "a"} == {"a.dat", "a.db", "a.xlsx"}
    assert project.harness("freeze").code == 0
    assert project.run().code == 0
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == stored


def test_drift_and_exceptions_name_the_table(project):
    job(project, 0.75)
    # A padded field is text until a rule reads it as a number.
    as_number = '[[rule]]\noutput = "a.dat"\ncolumn = "total"\nepsilon = 0\nwhy = "a number"\n'
    project.write("tolerances.toml", project.read("tolerances.toml") + as_number)
    assert project.run().code == 1
    drift = project.harness("drift").stdout
    assert all(at in drift for at in ("$.orders[*].total", '$["Q1 sales"][*].total', "$[*].total"))
    asked = "except", "--issue", "7", "--reason", "rounding", "--output"
    part = project.harness(*asked, "a.db", "--path", "$.orders[id=1].total", "--epsilon", "0.3")
    assert (part.code, "--path '$.orders[*].total'" in part.text) == (2, True)
    assert project.harness(*asked, "a.db", "--path", "total", "--epsilon", "0.3").code == 0
    assert 'table = "orders"\ncolumn = "total"' in project.read("tolerances.toml")
    assert project.run().code == 1
    assert project.harness(*asked, "a.xlsx").code == 0
    assert project.harness(*asked, "a.dat").code == 0
    assert project.run().code == 0
    project.edit("new.py", "0.75", "0.7")
    assert project.run().code == 1


def test_audit_plants_changes_in_every_table_and_corrects_a_name(project):
    job(project, 0.5)
    project.write("tolerances.toml", f'version = 1\n{RULES}\n[[rule]]\ntable = "order"\nkey = "id"')
    done = project.harness("audit")
    assert done.code == 1
    assert "no rule explains" not in done.text
    assert "$.log" in done.text
    assert "`orders`" in done.text


def shrunk(name, content, holds):
    def as_bytes(text):
        return text.encode(errors="surrogateescape")

    text = content.decode(errors="surrogateescape")
    return as_bytes(format_of(name).shrink(text, lambda less: holds(as_bytes(less))))


ODS_ROW = (
    "<table:table-row><table:table-cell><text:p>{}</text:p></table:table-cell></table:table-row>"
)


@pytest.mark.parametrize(
    "content",
    [
        workbook([[letter] for letter in "kabcdef"]),
        ods(f"<table:table>{''.join(map(ODS_ROW.format, 'kabcdef'))}</table:table>"),
    ],
    ids=["xlsx", "ods"],
)
def test_a_workbook_shrinks_to_its_header_and_the_rows_that_matter(content):
    def rows(content):
        return read_workbook(Output(content)).sheets[0].rows

    assert rows(shrunk("a.xlsx", content, lambda less: ["d"] in rows(less))) == [["k"], ["d"]]
    assert shrunk("a.xlsx", content[:-9], lambda less: True) == content[:-9]


def test_a_database_shrinks_to_the_rows_that_matter(project):
    rows = ", ".join(f"({n}, {n - 9})" for n in range(20))
    script = (
        f"create table t(id primary key, v); create table u(a, b); insert into t values {rows};"
    )
    project.write("cases/a.db", database(f"{script} insert into u values {rows}"))
    count = (
        "import sqlite3; return sqlite3.connect(x).execute('select count(*) from t {}').fetchone()"
    )
    project.function("old", count.format(""))
    project.function("new", count.format("where v"))
    project.configure('corpus = "cases"\nlegacy.function = "old:f"\nrewrite.function = "new:f"')
    assert project.harness("shrink", "s/a", "--to", "small.db").code == 0
    with closing(sqlite3.connect(project.root / "small.db")) as small:
        assert small.execute("select * from t union all select * from u").fetchall() == [(9, 0)]
