"""A project that release 0.1 stored gets the same verdicts, and its pins still hold."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.scratch import Scratch

STORED = Path(__file__).with_name("release_0_1")
VERDICTS = json.loads((STORED / "verdicts.json").read_bytes())
PINS = [name.removeprefix("open/") for name in VERDICTS if name.startswith("open/")]
SHARDS = [STORED / "shard-1.json", STORED / "shard-2.json"]
PASSES = ["FIDELITY_OK", None]
FAILS = ["CANONICAL_DIVERGENCE", "logic_fidelity_gap"]

# An edit is a side, the bytes to find in its files for a case, and what replaces them.
USUAL_MOVE = ("rewrite", b"pear", b"plum")
MOVES = {
    "check": ("rewrite", b"2.5", b"3.5"),
    "column-removed": ("legacy", b"pear", b"plum"),
    "delimiter": ("rewrite", b";", b"|"),
    "exit-code": ("rewrite", b"1", b"2"),
    "header": ("rewrite", b"b,a,c\n2,1,3", b"c,a,b\n3,1,2"),
    "identical-bytes": ("rewrite", b":  1", b": \t1"),
    "identical-value": ("rewrite", b",  ", b", \t"),
    "key-removed": ("legacy", b"pear", b"plum"),
    "long-tolerance": ("rewrite", b"2.5", b"2.7"),
    "number": ("rewrite", b"2.5", b"2.6"),
    "order": ("rewrite", b'"d", "pear"', b'"pear", "d"'),
    "partition": ("rewrite", b'"c"], ["d"', b'"c", "d"'),
    "ranking-name": ("rewrite", b'"pear", "b"', b'"b", "pear"'),
    "ranking-pair": ("rewrite", b'"a": 2', b'"a": 3'),
    "refused-by-rewrite": ("legacy", b"pear", b"plum"),
    "refused-differently": ("rewrite", b"5", b"6"),
    "svg-geometry": ("rewrite", b"2.5", b"2.6"),
    "tolerance": ("rewrite", b"2.5", b"2.7"),
}
FREE_EDITS = {
    "column-added": [("rewrite", "b,2,pear\na,1,é".encode(), "a,1,é\nb,2,pear".encode())],
    "column-ordered": [("rewrite", b"2.5", b"2.55"), ("rewrite", b"09:00", b"11:11")],
    "html-set-item": [("rewrite", b"<li>b</li><li>pear</li>", b"<li>pear</li><li>b</li>")],
    "identical-value": [("legacy", b'"x"', b'"y"'), ("rewrite", b'"x"', b'"y"')],
    "long-container": [("rewrite", b"1.10", b"1.1")],
    "long-html": [("rewrite", b'class="b a"', b'class="a b"')],
    "long-tolerance": [("rewrite", b"2.5", b"2.55")],
    "masked": [("rewrite", b"09:05", b"11:11")],
    "refused-csv": [("rewrite", b"09:00", b"11:11")],
    "refused-html": [("rewrite", b"09:00", b"11:11")],
    "refused-json": [("rewrite", b'["b", "a"]', b'["a", "b"]'), ("rewrite", b"09:", b"11:")],
    "refused-lines": [("rewrite", b"\r\n", b"\n")],
    "set-item": [("rewrite", b'"b", "pear"', b'"pear", "b"')],
    "tolerance": [("rewrite", b"2.5", b"2.55")],
}
# Release 0.1 cannot look these places up, so it fails them even when legacy has the promoted value.
NOT_LOOKED_UP = {
    "column-added",
    "column-ordered",
    "column-removed",
    "header",
    "html-set-item",
    "html-text",
    "line-added",
    "long-html",
    "long-svg",
    "long-xml",
    "order",
    "partition",
    "ranking-name",
    "ranking-pair",
    "set-item",
    "xml-text",
}


def copy_of(name, folders):
    root = folders.mktemp("stored") / name
    shutil.copytree(STORED / name, root)
    return Scratch(root)


def verdicts(finished):
    cases = finished.report["cases"]
    return {f"{case['suite']}/{case['case']}": [case["verdict"], case["cause"]] for case in cases}


def edit(project, case, side, old, new):
    files = (project.root / side).glob(f"{case}.*")
    [file] = [file for file in files if old in file.read_bytes()]
    file.write_bytes(file.read_bytes().replace(old, new))


def overwrite(project, side, source):
    shutil.rmtree(project.root / side)
    shutil.copytree(project.root / source, project.root / side)


def frozen_files(root):
    files = (file for file in (root / "frozen").rglob("*") if file.is_file())
    return {file.relative_to(root): file.read_bytes() for file in files}


def run_quickly(project, *selectors):
    return verdicts(project.run("--repeats", 1, "--jobs", 1, *selectors))


@pytest.fixture
def stored(tmp_path_factory):
    return copy_of("project", tmp_path_factory)


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    """The verdicts of one run in which every pinned value has moved."""
    project = copy_of("project", tmp_path_factory)
    for case in PINS:
        edit(project, case, *MOVES.get(case, USUAL_MOVE))
    return run_quickly(project, "--suite", "open", "--suite", "promoted")


def test_every_case_gets_its_verdict_and_no_exception_is_stale(stored):
    finished = stored.run()
    assert verdicts(finished) == VERDICTS
    (notice,) = finished.report["notices"]  # Of line ends, which that release did not compare.
    assert (finished.code, notice["level"]) == (1, "note")
    assert notice["text"].startswith("files differ in 2 cases and are not compared")


@pytest.mark.parametrize("case", PINS)
def test_a_case_fails_when_its_pinned_value_moves(moved, case):
    assert (moved[f"open/{case}"], moved[f"promoted/{case}"]) == (FAILS, FAILS)


def test_pins_hold_through_changes_that_the_rules_free(stored):
    for case, edits in FREE_EDITS.items():
        for each in edits:
            edit(stored, case, *each)
    found = run_quickly(stored, *(f"--case={case}" for case in FREE_EDITS))
    names = [f"{suite}/{case}" for suite in ("open", "promoted") for case in FREE_EDITS]
    assert found == {name: VERDICTS[name] for name in names}


def test_a_rewrite_may_not_go_back_on_a_promoted_value(stored):
    overwrite(stored, "rewrite", source="legacy")
    expected = {f"promoted/{case}": FAILS for case in PINS} | {"promoted/check": PASSES}
    assert run_quickly(stored, "--suite", "promoted") == expected


def test_the_legacy_side_may_catch_up_with_a_promoted_value(stored):
    overwrite(stored, "legacy", source="rewrite")
    found = run_quickly(stored, "--suite", "promoted")
    failing = {case for case in PINS if found[f"promoted/{case}"] != PASSES}
    assert failing <= NOT_LOOKED_UP


def test_the_other_stored_things_fail_a_rewrite_that_leaves_them(stored):
    edit(stored, "relaxed", "rewrite", b"1.25", b"1.75")
    edit(stored, "folded", "rewrite", b"pear", b"fig")
    stored.edit("files.sh", "a,%s", "b,%s")
    stored.edit("new.py", "3.5", "5.5")
    stored.edit("new.py", "0.5", "0.25")
    stored.edit("client.py", '"small"', '"large"')
    stored.edit("harness.toml", '"{output}", "3"]', '"{output}", "5"]')
    stored.write("folders/refused/more.txt", "not in the lock")
    expected = {
        "relaxed/relaxed": FAILS,
        "folded/folded": FAILS,
        "snapshot_files/full": FAILS,
        "snapshot_files/refused": ["INCONCLUSIVE_TOOLING", "corpus_changed"],
        "snapshot_function/plain": FAILS,
        "snapshot_cloud/all": ["INCONCLUSIVE_TOOLING", "fixture_mismatch"],
        "noise_command/all": FAILS,
        "noise_snapshot/all": FAILS,
        "noise_function/all": FAILS,
    }
    assert run_quickly(stored, *(f"--case={name}" for name in expected)) == expected


def test_lock_and_freeze_find_nothing_to_change(stored):
    assert "up to date" in stored.harness("lock").stdout
    commands = ("snapshot_files", "snapshot_cloud", "noise_snapshot")
    frozen = stored.harness("freeze", *(f"--suite={name}" for name in commands))
    assert (frozen.code, frozen.stdout.count(" unchanged")) == (0, 3)
    released = frozen_files(STORED / "project")
    assert frozen_files(stored.root) == released
    # A function's manifest lists the installed packages, so elsewhere it alone is refreshed.
    assert stored.harness("freeze", "--suite", "snapshot_function").code == 0
    now = frozen_files(stored.root)
    changed = {str(name) for name in now | released if now.get(name) != released.get(name)}
    assert changed <= {"frozen/snapshots/snapshot_function/manifest.json"}


def test_the_ledger_lists_each_exception(stored):
    lines = stored.harness("except", "--list").stdout.splitlines()
    states = {"open until 9999-12-31": (101, 103, 106), "promoted": (102, 104), "revoked": (105,)}
    for state, issues in states.items():
        for issue in issues:
            [line] = [line for line in lines if f"#{issue}" in line]
            assert f"  {state}  " in line


def test_the_shard_reports_merge_and_their_differences_can_be_accepted(stored):
    merged = stored.reported("merge", *SHARDS)
    assert (merged.code, verdicts(merged)) == (1, VERDICTS)
    accept = ["--issue", 107, "--reason", "made up", "--case", "failing/awkward", "--all"]
    assert stored.harness("except", *accept).code == 0
    found = run_quickly(stored, "--case", "failing/awkward")
    assert found == {"failing/awkward": ["FIDELITY_OK", "intentional_regression"]}


def test_the_digest_of_a_whole_ranking_holds_the_pairs_that_are_not_listed(tmp_path_factory):
    project = copy_of("ranking_project", tmp_path_factory)
    assert project.run().cause == "intentional_regression"
    project.edit("rewrite.json", '"n46", "n45"', '"n45", "n46"')
    [case] = project.run().report["cases"]
    [failing] = [found for found in case["differences"] if found["issue"] is None]
    assert (case["cause"], "sha256" in failing["rewrite"]) == ("logic_fidelity_gap", True)
