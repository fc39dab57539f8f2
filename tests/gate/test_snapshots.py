"""The gate says what changed in a snapshot, and sees a call that no longer fits one."""

import pytest

from tests.support.pull_request import (
    HARD,
    MAINTENANCE,
    branch_off,
    failure,
    gate,
    lock,
    notices,
    only_a_hard_change_will_do,
)

RULES = """
[[rule]]
path = "total"
hard = true
[[rule]]
path = "bleu"
epsilon = 0.1
why = "sums"
"""


def scores(total="x", bleu="0.5", n="1"):
    return f'return {{"total": {total}, "bleu": {bleu}, "n": {n}}}'


def frozen(project):
    project.functions(scores(), scores(), 'baseline = "snapshot"', cases=(7,), rules=RULES)
    assert project.harness("freeze").code == 0
    branch_off(project)


def refreeze(project, **values):
    project.function("new", scores(**values))
    assert project.harness("freeze", "--from-rewrite", "--reason", "r").code == 0


def test_a_snapshot_that_moves_at_a_hard_place_is_a_hard_change(project, github):
    frozen(project)
    refreeze(project, total="x + 1", n="2")
    assert "1: $.total in result.json: 7 -> 8\n" in only_a_hard_change_will_do(project, github)


def test_a_changed_snapshot_is_told_from_one_that_is_equal(project, github):
    frozen(project)
    refreeze(project, bleu="0.55")
    project.commit(f"Refresh, for #{MAINTENANCE}")
    finished = gate(project, github)
    assert (finished.code, "the rules take as equal (1)" in finished.stdout) == (0, True)
    refreeze(project, n="2")
    project.commit(f"Count again, for #{MAINTENANCE}")
    finished = gate(project, github)
    assert finished.code == 0
    assert "1: $.n in result.json: 1 -> 2; it was taken from the rewrite" in finished.stdout


def test_each_commit_answers_for_its_own_change_to_a_snapshot(project, github):
    frozen(project)
    refreeze(project, n="2")
    project.commit(f"Count again, for #{MAINTENANCE}")
    refreeze(project, n="2", total="0")
    project.commit(f"Another total, for #{HARD}")
    refreeze(project, n="3", total="0")
    quiet = project.commit("Quietly")[:7]
    assert notices(gate(project, github)) == [
        f"s: a snapshot was changed (1), in {quiet}, which names no issue"
    ]


def test_a_changed_case_has_other_values_and_is_no_hard_change(project, github):
    frozen(project)
    project.lines(8)
    lock(project)
    refreeze(project)
    project.commit(f"Another input, for #{MAINTENANCE}")
    assert gate(project, github).code == 0


def test_a_snapshot_that_cannot_be_read_may_have_moved(project, github):
    frozen(project)
    project.git("rm", "frozen/snapshots/s/1/result.json")
    project.git("branch", "--force", "main", project.commit("Lose a file"))
    refreeze(project, n="2")
    assert "may have moved at a hard place" in only_a_hard_change_will_do(project, github)


def sides(project, legacy, rewrite, suite=""):
    """Inline tables without their braces. Every program prints 1."""
    sides = (f"{n} = {{ {s} }}\n" for n, s in (("legacy", legacy), ("rewrite", rewrite)) if s)
    project.configure(f'baseline = "snapshot"\nresult = "r.json"\n{suite}\n' + "".join(sides))


def gate_after(project, github, before, after):
    for name in ("old.py", "new.py", "newer.py", "a/lib.py", "b/lib.py"):
        project.write(name, "f = g = lambda *a, **k: 1\nif __name__ == '__main__': print(1)")
    sides(project, *before)
    assert project.harness("freeze", "--from-rewrite", "--reason", "r").code == 0
    branch_off(project)
    sides(project, *after)
    project.commit("Quietly")
    return gate(project, github)


OLD, NEW = 'function = "old:f"', 'function = "new:f"'
SCRIPT = 'command = "{python} old.py"'
LIB = 'function = "lib:f", pythonpath = '


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ((OLD, NEW), (OLD, OLD + ', env = { A = "1" }'), "now runs legacy's code, old.py:f"),
        ((SCRIPT, NEW), ("", 'command = "{python} -m old -v"'), "now runs legacy's code, old.py"),
        ((LIB + '"a"', LIB + '"b"'), (LIB + '"a"', LIB + '["a/", "b"]'), "code, a/lib.py:f"),
        (
            (SCRIPT, SCRIPT + ', env = { NEW = "1" }'),
            (SCRIPT, SCRIPT + ', env = { LOG = "1" }'),
            "the rewrite is now legacy's call",
        ),
        ((OLD, NEW, "args = [1]"), (OLD, NEW, "args = [2]"), "`legacy.args` [1] -> [2]"),
        (("", NEW, "kwargs.a = 1"), ("", NEW, "kwargs.a = true"), '`kwargs` {"a": 1} -> {"a": t'),
        ((SCRIPT + ', stdin = "a"', NEW), (SCRIPT + ', stdin = "b"', NEW), "`legacy.stdin`"),
    ],
)
def test_a_call_that_no_longer_fits_the_snapshots(project, github, before, after, words):
    assert words in failure(gate_after(project, github, before, after))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ((OLD, NEW), (OLD, 'function = "newer:f", kwargs = { fast = true }')),
        ((OLD, NEW), (OLD, 'function = "old:g"')),
        ((OLD, OLD), (OLD, OLD + ', env = { A = "1" }')),
        ((OLD, NEW), ("", NEW)),
    ],
)
def test_the_rewrite_is_otherwise_free_to_move(project, github, before, after):
    assert notices(gate_after(project, github, before, after)) == []


@pytest.mark.parametrize("legacy", ["", OLD + ', ref = "v1"'])
def test_the_files_of_a_legacy_side_that_no_longer_runs_them(project, github, legacy):
    project.write("old.py", "f = lambda: 1")
    project.write("new.py", "f = lambda: 2 - 1")
    sides(project, OLD, NEW)
    project.harness("freeze")
    project.git("tag", "v1", project.commit("Freeze"))
    sides(project, legacy, NEW)
    if legacy:  # A new `ref` makes the snapshot stale.
        assert project.harness("freeze", "--reason", "Legacy is now a tag").code == 0
    branch_off(project)
    sides(project, legacy, OLD)
    project.commit("Quietly")
    assert "now runs legacy's code, old.py:f" in failure(gate(project, github))
    project.git("mv", "--force", "new.py", "old.py")
    project.commit("Take its place")
    assert gate(project, github).code == 0
