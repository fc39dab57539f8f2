"""Pins of release 0.1 on files that are now read together: a database's logs, a table's parts."""

import hashlib
import json
import shutil

import polars as pl
import pytest

from tests.formats.test_sqlite import left_open

COPY = "import shutil; shutil.copytree(f'{root}/{side}{{x}}', out, dirs_exist_ok=True)"
LEDGER = """
version = 1
issue = 7
date = 2026-01-01
phase = 1
suites = ["s"]
reason = "made up"
expires = 9999-12-31
status = "{status}"
"""
IGNORED_LOGS = '[[rule]]\noutput = "b.db-*"\ncompare = "ignore"\nwhy = "they hold a random salt"'


def database(folder, journal, value):
    script = f"pragma journal_mode = {journal}; create table t(v); insert into t values ({value})"
    return left_open(folder, script)


def fingerprint(path):
    if not path.exists():
        return None
    content = path.read_bytes()
    return f'{{"bytes":{len(content)},"sha256":"{hashlib.sha256(content).hexdigest()}"}}'


def pins(root, case):
    """One for each file that differs, as release 0.1 compared them one by one."""
    folders = [root / f"{side}{case}" for side in ("old", "new")]
    names = {str(path.relative_to(each)) for each in folders for path in each.rglob("*.*")}
    for name in sorted(names - {"b.db-wal", "b.db-shm", "t.parquet"}):
        legacy, rewrite = (fingerprint(folder / name) for folder in folders)
        kind = "changed" if legacy and rewrite else "removed" if legacy else "added"
        place = {"suite": "s", "case": str(case), "output": name, "path": "(whole output)"}
        if legacy != rewrite:
            yield json.dumps(place | {"kind": kind, "legacy": legacy, "rewrite": rewrite}) + "\n"


@pytest.mark.parametrize("status", ["open", "promoted"])
def test_they_hold_those_bytes_and_no_others(project, status):
    root, cases = project.root, (1, 2, 3, 4, 5)
    sides = (COPY.format(root=root, side=side) for side in ("old", "new"))
    project.commands(*sides, cases=cases, rules=IGNORED_LOGS)
    journals = [("wal", "wal"), ("wal", "delete"), ("delete", "wal"), ("wal", "delete")]
    for case, (ours, theirs) in enumerate(journals, 1):
        database(root / f"old{case}", ours, 1)
        database(root / f"new{case}", theirs, 2)
    for path in list(root.glob("???4/a.db*")):
        path.rename(path.with_name(path.name.replace("a", "b", 1)))
    for part in ("old5/t.parquet/0", "new5/t.parquet/0", "new5/t.parquet/1"):
        (root / part).parent.mkdir(parents=True, exist_ok=True)
        pl.DataFrame({"v": [1]}).write_parquet(root / f"{part}.parquet")
    project.write("frozen/exceptions/7.toml", LEDGER.format(status=status))
    project.write("frozen/exceptions/7.jsonl", "".join(p for c in cases for p in pins(root, c)))
    finished = project.run()
    assert finished.code == 0, finished.stdout
    assert "stale" not in finished.stdout

    for case, (_, theirs) in enumerate(journals[:3], 1):
        shutil.copytree(
            database(root / f"next{case}", theirs, 3), root / f"new{case}", dirs_exist_ok=True
        )
    shutil.copy(root / "next2/a.db", root / "new4/b.db")
    pl.DataFrame({"v": [2]}).write_parquet(root / "new5/t.parquet/0.parquet")
    assert "0 of 5 cases match" in project.run().stdout
