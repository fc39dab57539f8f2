"""Two branches that both change `frozen/`."""

import json

import pytest

from harness.frozen import Lock, LockedSuite
from harness.upkeep.merged_lock import merged_lock
from tests.support.pull_request import append, branch_off, gate, lock, merge, notices
from tests.support.scratch import FUNCTION_SUITE

LOCK, MANIFEST = "frozen/lock.json", "frozen/snapshots/s/manifest.json"
PINS = "frozen/exceptions/123.jsonl"
SNAPSHOT = 'baseline = "snapshot"'


def begin(project, *cases, suite="", rules=None):
    project.functions("return [x]", "return [+x]")
    project.configure(FUNCTION_SUITE.replace("cases.jsonl", "cases") + suite, rules=rules)
    for case in cases:
        project.write(f"cases/{case}.json", "0")
    if suite:
        project.harness("freeze")
    branch_off(project)


def add(project, case, *commands):
    project.write(f"cases/{case}.json", "1")
    lock(project)
    for command in commands:
        project.harness(*command.split())


def on_both(project, change, message="Change"):
    """Makes `change(0)` on `main` and `change(1)` on `work`, and merges the first into that."""
    for number, branch in enumerate(("main", "work")):
        project.git("switch", branch)
        change(number)
        project.commit(message)
    return merge(project, "main")


def add_two(project, *commands, message="Add a case"):
    """The lock has these two at one place, if its only other case is `a`."""
    return on_both(project, lambda n: add(project, "bc"[n], *commands), message)


def test_the_next_two_numbers_merge_unless_their_digests_are_neighbours(project):
    begin(project, *(f"case-1{n}" for n in range(5)), suite=SNAPSHOT)
    assert on_both(project, lambda n: add(project, f"case-{15 + n}", "freeze")) == []
    done = project.run()
    assert (done.code, list(done.causes)) == (0, [f"case-{n}" for n in range(10, 17)])


def test_a_lock_in_the_order_of_names_is_left_as_it_is(project):
    begin(project, "a", "b", "c")
    project.write(LOCK, before := json.dumps(json.loads(project.read(LOCK)), sort_keys=True))
    lock(project)
    assert project.read(LOCK) == before


@pytest.mark.parametrize("style", ["index", "merge", "diff3"])
def test_lock_mends_itself_and_the_manifest(project, github, style):
    begin(project, "a", suite=SNAPSHOT)
    project.git("config", "merge.conflictStyle", style.replace("index", "merge"))
    assert add_two(project, "freeze") == [LOCK, MANIFEST]
    if style != "index":
        project.commit("Merge, and overlook the markers")
        project.git("update-index", "--clear-resolve-undo")
    refused = project.run()
    assert refused.code == 2
    assert "frozen/lock.json:6: a merge left conflict markers" in refused.stderr
    assert "harness lock" in refused.stderr
    assert project.harness("lock").code == 0
    project.commit("Merge")
    gated = gate(project, github)
    assert (gated.code, list(gated.causes)) == (0, ["a", "b", "c"])


def test_mending_accepts_no_changed_or_dropped_case(project):
    begin(project, "a")
    assert add_two(project) == [LOCK]
    project.write("cases/a.json", "5")
    (project.root / "cases/b.json").unlink()
    done = project.harness("lock")
    assert done.code == 1
    assert "s: the case a has changed\n  s: the case b is gone" in done.stdout
    assert project.run().causes == {"a": "corpus_changed", "b": "corpus_changed", "c": None}
    assert "(1 changed, 1 removed)" in project.harness("lock").stdout


def lock_of(spelt):
    """`s:a=1,b=2` is a suite with two cases and their digests."""
    suite, _, cases = spelt.partition(":")
    return Lock(1, {suite: LockedSuite(dict(case.split("=") for case in cases.split(",")))})


@pytest.mark.parametrize(
    ("locks", "told"),
    [
        ("s:a=1,b=2 s:a=1 s:a=9,b=2 s:a=9 s:a=9", []),
        ("s:1=a s:1=a,2=b s:1=a,2=c,3=d s:1=a,2=b,3=c,4=d s:1=a,2=b,3=c,4=d", []),
        ("s:a=1 t:a=1 s:a=1,b=2 t:a=1,b=2 t:a=1,b=2", []),
        ("s:1=a s:1=a,2=b s:1=a,2=c s:1=a,2=b s:1=a,2=b", ["one version is gone"]),
        ("s:a=1,b=2 s:a=1,b=2,c=3 s:a=1,b=2 s:a=2,b=1,c=3 s:a=1,b=2,c=3", ["changed"] * 2),
        ("s:a=1,b=2 s:a=1,b=2 s:a=1,b=2 s:a=1,c=2 s:a=1,b=2,c=2", ["b is gone"]),
    ],
    ids=["each changes", "renumbered", "renamed", "one line lost", "swapped", "moved in the merge"],
)
def test_what_a_merged_lock_takes(locks, told):
    """The locks are the base, ours, theirs, that of the corpus, and the result."""
    *given, wanted = map(lock_of, locks.split())
    merged, departures = merged_lock(*given)
    assert merged == wanted
    assert all(line.endswith(end) for line, end in zip(departures, told, strict=True))


def test_two_snapshots_of_one_case_are_settled_by_the_files_or_taken_again(project):
    def refreeze(number):
        project.function("old", f"return [x + {number + 1}]")
        project.harness("freeze", "--reason", "r")
        project.git("restore", "old.py")

    begin(project, "a", suite=SNAPSHOT)
    assert on_both(project, refreeze) == ["frozen/snapshots/s/a/result.json", MANIFEST]
    done = project.harness("lock")
    assert done.code == 1
    assert "different snapshots of a\n  take them again: harness freeze --suite s" in done.stdout
    assert "conflict markers in the snapshot's result.json" in project.run().stdout
    project.git("checkout", "--merge", MANIFEST)
    project.git("checkout", "--theirs", "frozen/snapshots/s/a")
    assert project.harness("lock").code == 0
    project.function("new", "return [x + 1]")
    assert project.run().code == 0


def test_noise_that_both_measured_must_be_measured_again(project):
    begin(project, "a", rules='[[rule]]\nnoise = "measured"\nwhy = "w"')
    assert "frozen/noise/s.json" in add_two(project, "calibrate --runs 2")
    done = project.harness("lock")
    assert done.code == 1
    assert "harness calibrate --suite s" in done.stdout
    assert project.run().cause == "epsilon_prod_unmeasured"


def test_one_exception_on_two_branches_keeps_the_pins_of_both(project, github):
    def accept(number):
        add(project, "bc"[number], "run", f"except --issue 123 --reason r{number}")

    begin(project, "a")
    project.function("new", "return [2 * x]")
    project.git("branch", "--force", "main", project.commit("Double"))
    project.git("branch", "before")
    conflicts = on_both(project, accept, "Add a case, for #123")
    assert conflicts == ["frozen/exceptions/123.jsonl", "frozen/exceptions/123.toml", LOCK]
    assert project.harness("lock").code == 0
    assert 'reason = "r1; r0"' in project.read("frozen/exceptions/123.toml")
    project.commit("Merge")
    for base in ("main", "before"):
        gated = gate(project, github, base=base)
        assert (gated.code, notices(gated)) == (0, [])


@pytest.mark.parametrize(("is_forgotten", "code", "kept"), [(False, 0, "ac"), (True, 1, "abc")])
def test_a_revoked_pin_does_not_come_back_unsaid(project, is_forgotten, code, kept):
    def pin(cases):
        project.write(PINS, "".join(f'{{"case":"{case}"}}\n' for case in cases))

    pin("ab")
    begin(project, "a")
    assert on_both(project, lambda number: pin(("a", "abc")[number])) == [PINS]
    project.commit("Merge, and overlook the markers")
    if is_forgotten:
        project.git("update-index", "--clear-resolve-undo")
    done = project.harness("lock")
    cases = "".join(json.loads(line)["case"] for line in project.read(PINS).splitlines())
    assert (done.code, "may be back" in done.stdout, cases) == (code, is_forgotten, kept)


def test_markers_that_were_half_deleted_are_not_called_mended(project):
    project.functions("return x", "return +x")
    project.write(PINS, "<<<<<<< HEAD\n{}\n>>>>>>> main\n")
    done = project.harness("lock")
    assert done.code == 2
    assert "123.jsonl cannot be mended: its markers are incomplete" in done.stderr


def test_what_cannot_be_mended_leaves_every_file_as_it_is(project):
    begin(project, "a")
    add_two(project)
    before = project.read(LOCK)
    entry = '<<<<<<< HEAD\nstatus = "promoted"\n=======\nstatus = "revoked"\n>>>>>>> main\n'
    project.write("frozen/exceptions/123.toml", entry)
    done = project.harness("lock")
    assert (done.code, project.read(LOCK)) == (2, before)
    assert "123.toml cannot be mended: the branches disagree on `status`" in done.stderr


@pytest.mark.parametrize("name", ["harness.toml", "tolerances.toml", "cases.jsonl"])
def test_markers_in_a_file_of_the_users_are_named(project, name):
    project.functions("return x", "return +x", rules="")
    line = project.read(name).count("\n") + 1
    append(project, name, "<<<<<<< HEAD\r\n=======\r\n>>>>>>> main\r")
    done = project.harness("lock")
    assert done.code == 2
    assert f"{name}:{line}: a merge left conflict markers here. Keep what" in done.stderr


def test_markers_in_a_case_are_named(project):
    begin(project, "a")
    on_both(project, lambda number: project.write("cases/a.json", f"{number + 1}\n"))
    assert "conflict markers in the case" in project.run().stdout


def test_a_case_that_was_frozen_before_a_rename_is_rebased_onto_it(project, github):
    begin(project, "a", "d", "e", suite=SNAPSHOT)
    add(project, "b", "freeze")
    project.commit("Add a case")
    project.git("switch", "main")
    project.harness("rename", "s", "t")
    project.commit("Rename")
    project.git("switch", "work")
    project.git("-c", "merge.directoryRenames=false", "rebase", "main")
    assert "move it: harness rename s t" in project.run().stdout
    assert project.harness("rename", "s", "t").code == 0
    assert not (project.root / "frozen/snapshots/s").exists()
    project.commit("Finish the rename")
    gated = gate(project, github)
    assert (gated.code, list(gated.causes)) == (0, ["a", "b", "d", "e"])
