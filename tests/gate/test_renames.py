"""A renamed suite is compared with its former self."""

import pytest

from harness.config import load_project
from harness.gate.renames import new_names
from tests.support.pull_request import (
    RULES,
    SCORES,
    append,
    branch_off,
    failure,
    gate,
    lock,
    notices,
    start,
)
from tests.support.scratch import FUNCTION_SUITE

OWN_RULES = RULES + 'suite = "s"\n[[check]]\nsuite = "s"\npath = "n"\nmin = 0\nhard = true'


def rename(project):
    project.edit("harness.toml", "suite.s", "suite.t")
    project.edit("tolerances.toml", '"s"', '"t"')


def test_a_rename_hides_nothing_and_leaves_the_blame_in_place(project, github):
    start(project, rules=OWN_RULES)
    project.edit("tolerances.toml", "1e-9", "1e-3")
    first = project.commit("Quietly")[:7]
    rename(project)
    project.lines(1)
    append(project, "old.py", "# touched")
    lock(project)
    second = project.commit("Rename")[:7]
    assert notices(gate(project, github)) == [
        f"bleu: ε 1e-9 -> 1e-3, in {first}, which names no issue",
        f"t: a case was dropped (2), in {second}, which names no issue",
        f"t: the legacy side's code was changed (old.py), in {second}, which names no issue",
    ]


def test_a_rename_alone_needs_no_issue(project, github):
    rewrite = SCORES.replace('"n": x', '"n": 9')
    project.functions(SCORES, rewrite, 'baseline = "snapshot"', cases=(1,), rules=OWN_RULES)
    project.harness("freeze")
    project.run()
    project.harness("except", "--issue", "123", "--reason", "r")
    branch_off(project)
    rename(project)
    project.git("mv", "frozen/snapshots/s", "frozen/snapshots/t")
    for ledger_file in ("123.toml", "123.jsonl"):
        project.edit(f"frozen/exceptions/{ledger_file}", '"s"', '"t"')
    lock(project)
    project.commit("Rename")
    finished = gate(project, github)
    assert finished.code == 0, finished.text
    assert notices(finished, "note") == [
        "the suite s is now t, and is compared with its former self"
    ]


def test_suites_that_share_their_programs_and_corpus_each_find_their_own(project, github):
    def suites(*names):
        tables = (f"[suite.{name}]{FUNCTION_SUITE}kwargs.y = {y}\n" for y, name in enumerate(names))
        project.write("harness.toml", "version = 1\n" + "".join(tables))

    project.lines(1)
    for side in ("old", "new"):
        project.write(f"{side}.py", "f = lambda x, y: [x, y]")
    suites("a", "b")
    branch_off(project)
    suites("z", "y")
    lock(project)
    project.commit("Rename")
    assert gate(project, github).code == 0


def test_a_former_name_can_go_to_a_new_suite(project, github):
    start(project, rules=OWN_RULES)
    project.harness("rename", "s", "t")
    project.lines(7, name="other.jsonl")
    append(project, "harness.toml", "[suite.s]" + FUNCTION_SUITE.replace("cases.", "other."))
    lock(project)
    project.commit("Rename, and add a suite")
    assert gate(project, github).code == 0
    project.edit("tolerances.toml", "1e-9", "1e-3")
    project.commit("Quietly")
    assert "ε 1e-9 -> 1e-3" in failure(gate(project, github))


@pytest.mark.parametrize(
    ("before", "after", "own_key"),
    [
        ('"cases.jsonl"', '["cases.jsonl", "more.jsonl"]', 'rewrite.env.MODE = "quick"'),
        ("new:f", "moved:f", "kwargs.y = 2"),
    ],
)
def test_a_suite_that_changes_is_not_taken_for_its_new_sibling(project, before, after, own_key):
    project.configure(FUNCTION_SUITE)
    old = load_project(project.root).suites
    project.edit("harness.toml", before, after)
    append(project, "harness.toml", f"[suite.t]{FUNCTION_SUITE}{own_key}")
    assert new_names(old, None, load_project(project.root).suites, None) == {}


def test_a_rename_does_not_revive_the_pins_of_an_earlier_suite(project, github):
    start(project)
    project.function("new", SCORES.replace('"n": x', '"n": 9'))
    project.run()
    project.harness("except", "--issue", "123", "--reason", "r")
    project.edit("frozen/exceptions/123.jsonl", '"s"', '"t"')
    project.git("branch", "--force", "main", project.commit("Leave pins behind"))
    project.edit("harness.toml", "suite.s", "suite.t")
    lock(project)
    project.commit("Rename")
    assert "#123 accepts 2 more differences" in failure(gate(project, github))


def test_a_retired_legacy_side_is_remembered_across_a_rename(project, github):
    project.functions(SCORES, SCORES + "  # rewritten", 'baseline = "snapshot"', cases=(1,))
    project.harness("freeze")
    project.commit("Freeze")
    project.edit("harness.toml", 'legacy.function = "old:f"\n', "")
    project.commit("Retire legacy")
    project.harness("rename", "s", "t")
    branch_off(project)
    project.edit("harness.toml", "new:f", "old:f")
    project.commit("Go back")
    assert "now runs legacy's code" in failure(gate(project, github))
