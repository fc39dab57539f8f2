"""What counts between two SQLite files."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from harness.errors import UnreadableError
from harness.formats import compare_paths
from tests.support.comparing import book, compared, found
from tests.support.table_files import database

MAKE = "create table t(id integer primary key, v);"


def holding(rows, make=MAKE):
    return database(f"{make} insert into t values {rows}")


def test_history_indexes_and_the_text_of_the_schema_do_not_count():
    other = """create table t(id INTEGER, v BLOB, primary key(id autoincrement));
        create index i on t(v desc); insert into t values (2, 'b'), (3, 'c'), (1, 'a');
        delete from t where id = 3; analyze"""
    assert compared("a.db", holding("(1, 'a'), (2, 'b')"), database(other), {"ordered": True}).equal


VALUES = ["null", "0", "0.0", "'0'", "''", "x''", "x'30'", "'0x30'", "9e999", "cast(x'ff' as text)"]
VALUES += ["cast(x'fe' as text)", "9007199254740992", "9007199254740993", "9007199254740992.0"]


def test_no_two_values_or_storage_classes_are_taken_for_one():
    files = [holding(f"(1, {value})") for value in VALUES]
    for number, legacy in enumerate(files):
        counts = [len(found("a.db", legacy, rewrite)) for rewrite in files]
        assert counts == [int(other != number) for other in range(len(files))], VALUES[number]


def test_the_primary_key_names_rows_and_no_wider_tolerance_reaches_it():
    make = "create table t(a, b, v, primary key(b, a)) without rowid;"
    legacy, wide = holding("(1, 'x', 5)", make), {"epsilon": 1}
    assert found("a.db", legacy, holding("(1, 'x', 7)", make)) == [('$.t[b="x",a=1].v', "changed")]
    assert not found("a.db", legacy, holding("(1, 'x', 6)", make), wide)
    assert found("a.db", legacy, holding("(2, 'x', 5)", make), wide)


def test_repeats_count_in_a_table_without_a_key():
    sides = (holding(rows, "create table t(v);") for rows in ("(1), (1), (2)", "(2), (1), (2)"))
    assert found("a.db", *sides)


def test_odd_names_generated_columns_and_virtual_tables():
    make = """create table "a""b [c]"("x y", z as ("x y" * {0})); insert into "a""b [c]" values (1);
        create virtual table f using fts5(body); insert into f values ('{0}')"""
    assert found("a.db", database(make.format(2)), database(make.format(3))) == [
        ('$["a\\"b [c]"]["x y"=1].z', "changed"),
        ('$.f[body="2"]', "removed"),
        ('$.f[body="3"]', "added"),
    ]


WHOLE = holding("(1, zeroblob(9000))")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (WHOLE[:-1], "cut short"),
        (WHOLE[:-4096], "cut short"),
        (bytes(range(256)) * 16, "not a SQLite database, or it is encrypted"),
        (WHOLE[:4096] + b"\xff" * (len(WHOLE) - 4096), "the table `t`: .*malformed"),
    ],
    ids=["a byte", "a page", "noise", "damaged"],
)
def test_what_cannot_be_read_is_refused_with_its_cause(content, words):
    with pytest.raises(UnreadableError, match=f"^rewrite a.db: .*{words}"):
        compared("a.db", WHOLE, content)


def left_open(folder, script):
    """The files that a program leaves if it ends without closing its database."""
    live = folder.with_name(f"{folder.name}-live")
    live.mkdir()
    with closing(sqlite3.connect(live / "a.db", isolation_level=None)) as connection:
        connection.executescript(script)
        return shutil.copytree(live, folder)


@pytest.mark.parametrize("size", [1, 9_000_000])
def test_the_write_ahead_log_counts_and_no_file_is_touched(tmp_path, size):
    rows = f"create table pad(b); insert into pad values (zeroblob({size})); {MAKE} insert into t"
    legacy = left_open(tmp_path / "old", f"{rows} values (1, 1)")
    rewrite = left_open(tmp_path / "new #1?", f"pragma journal_mode = wal; {rows} values (1, 2)")
    before = {path.name: path.read_bytes() for path in rewrite.iterdir()}
    assert sorted(before) == ["a.db", "a.db-shm", "a.db-wal"]
    for end in ("", "a.db"):
        rules = book({"table": "pad", "compare": "ignore"})
        (difference,) = compare_paths(legacy / end, rewrite / end, rules).differences
        assert (difference.path, difference.rewrite) == ("$.t[id=1].v", 2)
    assert {path.name: path.read_bytes() for path in rewrite.iterdir()} == before


def test_what_was_never_committed_does_not_count(tmp_path):
    done = f"pragma cache_size = 1; {MAKE} insert into t values (1, 1);"
    undone = "begin; update t set v = 2; insert into t values (2, zeroblob(900000))"
    rewrite = left_open(tmp_path / "new", done + undone)
    assert (rewrite / "a.db-journal").stat().st_size
    assert compare_paths(left_open(tmp_path / "old", done), rewrite, book()).equal


def test_a_file_that_only_has_the_name_of_a_log_is_an_output(tmp_path):
    for side in ("old", "new"):
        (tmp_path / side).mkdir()
        (tmp_path / side / "a").write_text("a")
        (tmp_path / side / "a-journal").write_text(side)
    (difference,) = compare_paths(tmp_path / "old", tmp_path / "new", book()).differences
    assert difference.output == "a-journal"
