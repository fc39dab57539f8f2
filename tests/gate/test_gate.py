"""`harness gate` on real repositories: from red to merged, and through each shape of history."""

import json

import pytest

from tests.support.pull_request import (
    RULES,
    SCORES,
    TOKEN,
    append,
    branch_off,
    gate,
    lock,
    notices,
    start,
)
from tests.support.scratch import Scratch

LOOSER = "bleu: ε 1e-9 -> 1e-3"


def loosen(project, message, to="1e-3", since="1e-9"):
    project.edit("tolerances.toml", since, to)
    return project.commit(message)[:7]


def unnamed(commit):
    return [f"{LOOSER}, in {commit}, which names no issue"]


def merge(project, into="main", branch="work"):
    project.git("switch", into)
    project.git("merge", "--no-ff", "--no-edit", branch)


def move_main(project, change=None):
    project.git("switch", "main")
    (change or (lambda: project.write("notes.txt", "elsewhere")))()
    project.commit("Work elsewhere")
    project.git("switch", "work")


@pytest.mark.parametrize("baseline", ["live", "snapshot"])
def test_an_intentional_regression_from_red_to_promoted(project, github, baseline):
    def rewrite(n):
        project.function("new", f'return {{"bleu": x / 8, "n": {n}}}  # new')

    project.functions(SCORES, SCORES + " ", f'baseline = "{baseline}"', cases=(1, 2))
    if baseline == "snapshot":
        project.harness("freeze")
    branch_off(project)
    rewrite("x + 1")
    assert project.run().code == 1
    assert project.harness("except", "--issue", "123", "--reason", "off by one").code == 0
    assert set(project.run().causes.values()) == {"intentional_regression"}
    rewrite("x + 2")
    assert project.run().code == 1
    rewrite("x + 1")

    commit = project.commit("Count the last line, see #124")[:7]
    blocked = gate(project, github)
    assert blocked.code == 1
    assert notices(blocked) == [f"exception #123 is new, in {commit}, which does not name #123"]
    assert "git commit --amend" in blocked.stdout
    project.git("commit", "--amend", "--message", "Count the last line (#123)")
    assert gate(project, github).code == 0
    assert project.git("status", "--porcelain") == ""

    merge(project)
    project.git("switch", "--create", "promotion")
    assert project.harness("except", "--issue", "123", "--promote").code == 0
    assert "#123 was promoted, in uncommitted changes" in notices(gate(project, github))[0]
    project.commit("Promote #123")
    promoted = gate(project, github)
    assert (promoted.code, promoted.causes) == (0, {"1": None, "2": None})
    rewrite("x")
    returned = project.run()
    assert returned.code == 1
    assert "back to the value before #123" in returned.stdout


def test_two_branches_that_each_add_an_exception_merge(project, github):
    project.functions(
        "return {'x': x, 'a': 1, 'b': 1}",
        "return {'x': x} | json.load(open('a')) | json.load(open('b'))",
    )
    project.write("a", {"a": 1})
    project.write("b", {"b": 1})
    branch_off(project)
    github.answer(124, *github.answers["/repos/o/r/issues/123"])
    for key, issue in (("a", 123), ("b", 124)):
        project.git("switch", "--create", key, "main")
        project.write(key, {key: 2})
        project.run()
        project.harness("except", "--issue", issue, "--reason", key)
        project.commit(f"Change {key} for #{issue}")
    merge(project, "a", "b")
    merged = gate(project, github)
    assert (merged.code, len(notices(merged, "note"))) == (0, 2)


def test_an_expired_or_stale_exception_fails(project, github):
    project.functions("return 1", "return 2")
    project.run()
    project.harness("except", "--issue", "123", "--reason", "r", "--expires", "2999-01-01")
    branch_off(project)
    project.function("new", "return 1  # again")
    assert "#123 is stale" in notices(gate(project, github))[0]
    project.edit("frozen/exceptions/123.toml", "2999", "2020")
    expired = gate(project, github)
    assert (expired.code, set(expired.causes.values())) == (1, {None})
    assert "#123 expired" in notices(expired)[0]
    project.harness("except", "--issue", "123", "--revoke")
    assert gate(project, github).code == 0


def test_the_lock_must_be_there_and_current(project, github):
    start(project)
    project.lines(1, 2, 3)
    assert notices(gate(project, github)) == ["frozen/lock.json is out of date for s"]
    (project.root / "frozen/lock.json").unlink()
    missing = gate(project, github)
    assert (missing.code, notices(missing)) == (1, ["frozen/lock.json is missing"])


def test_a_later_issue_does_not_cover_an_earlier_commit(project, github):
    start(project)
    first = loosen(project, "Quietly", to="1e-4")
    project.commit("Something else, for #124")
    loosen(project, "Further, for #124", since="1e-4")
    blocked = gate(project, github)
    assert notices(blocked) == unnamed(first)
    assert f"reword {first}" in blocked.stdout
    loosen(project, "Undo", to="1e-9", since="1e-3")
    loosen(project, "Again, for #124")
    assert gate(project, github).code == 0


def test_respelling_a_rule_keeps_the_blame_where_it_was(project, github):
    start(project)
    first = loosen(project, "Quietly")
    project.edit("tolerances.toml", '"bleu"', '"$.bleu"')
    project.commit("Anchor it, for #124")
    assert notices(gate(project, github)) == [f"$.{unnamed(first)[0]}"]


def test_a_commit_that_cannot_be_loaded_hides_nothing(project, github):
    start(project)
    broken = loosen(project, "Quietly", to="1e-3 oops")
    project.edit("tolerances.toml", " oops", "")
    project.commit("Repair, for #124")
    assert notices(gate(project, github)) == unnamed(broken)
    assert "cannot be loaded" not in gate(project, github, base="HEAD").text
    (note,) = notices(gate(project, github, base=broken), "note")
    assert note.startswith("the earlier state cannot be loaded")


def test_merges_neither_take_nor_lose_the_blame(project, github):
    start(project)
    commit = loosen(project, "Quietly")
    move_main(project, lambda: project.edit("harness.toml", "version = 1", "version = 1\nseed = 7"))
    assert notices(gate(project, github)) == unnamed(commit)
    project.git("merge", "--message", "Merge main, for #124", "main")
    assert notices(gate(project, github)) == unnamed(commit)


def test_a_merge_that_undoes_a_tightening_is_to_blame(project, github):
    start(project, rules=RULES.replace("1e-9", "1e-3"))
    project.commit("Nothing, for #124")
    move_main(project, lambda: project.edit("tolerances.toml", "1e-3", "1e-9"))
    assert gate(project, github).code == 0
    project.git("merge", "--strategy=ours", "--no-edit", "main")
    assert notices(gate(project, github)) == unnamed(project.git("rev-parse", "HEAD")[:7])


def test_a_rebase_and_a_squash_keep_the_issue(project, github):
    start(project)
    loosen(project, "Relax bleu\n\nSee #124.")
    move_main(project)
    project.git("rebase", "main")
    assert gate(project, github).code == 0
    project.git("reset", "--soft", "main")
    project.commit("Relax bleu (#456)")
    assert "#456 is a pull request" in notices(gate(project, github))[0]
    project.git("commit", "--amend", "--message", "Relax bleu (#456)\n\n* See #9, #126 and #124")
    assert gate(project, github).code == 0


def test_the_base_comes_from_github_or_gitlab(project, github):
    start(project)
    commit, fork = loosen(project, "Quietly"), project.git("rev-parse", "main")
    move_main(project, lambda: append(project, "old.py", "# agreed on main"))
    tip = project.git("rev-parse", "main")
    project.git("update-ref", "refs/remotes/origin/main", tip)
    project.git("switch", "--detach", "main")
    project.git("merge", "--no-ff", "--message", "Merge pull request for #124", "work")
    event = project.write(".git/event.json", {"merge_group": {"base_sha": tip}})
    for env in (
        {"GITHUB_BASE_REF": "main"},
        {"GITHUB_EVENT_NAME": "merge_group", "GITHUB_EVENT_PATH": str(event)},
        {"CI_MERGE_REQUEST_TARGET_BRANCH_SHA": tip, "CI_MERGE_REQUEST_DIFF_BASE_SHA": fork},
    ):
        assert notices(gate(project, github, base=None, env=env)) == unnamed(commit)
    lost = gate(project, github, base=None)
    assert (lost.code, "--base origin/main" in lost.stderr) == (2, True)


def test_adoption_passes_and_moving_the_project_is_no_adoption(project, github):
    project.write("README", "before the harness")
    project.commit("Start")
    project.git("switch", "--create", "work")
    inner = Scratch(project.root / "a b")
    inner.functions(SCORES, SCORES + " ", rules=RULES)
    lock(inner)
    project.commit("Adopt the harness")
    assert gate(inner, github).code == 0
    merge(project)
    project.git("switch", "work")
    append(inner, "old.py", "# touched")
    commit = project.commit("Touch legacy")[:7]
    assert notices(gate(inner, github)) == [
        f"s: the legacy side's code was changed (old.py), in {commit}, which names no issue"
    ]
    project.git("reset", "--hard", "main")
    project.git("mv", "a b", "moved")
    moved = Scratch(project.root / "moved")
    moved.edit("tolerances.toml", "1e-9", "1e-3")
    commit = project.commit("Move")[:7]
    assert notices(gate(moved, github)) == unnamed(commit)


def test_a_base_without_a_lock_still_has_its_cases(project, github):
    project.functions(SCORES, SCORES + " ")
    project.commit("Adopt the harness")
    project.git("switch", "--create", "work")
    project.lines(1, 2)
    lock(project)
    commit = project.commit("Lock")[:7]
    assert notices(gate(project, github)) == [
        f"s: a case was dropped (3), in {commit}, which names no issue"
    ]


def test_a_shallow_clone_is_told_how_to_fetch(project, github, tmp_path):
    start(project)
    commit = loosen(project, "Quietly")
    project.commit("More")
    clone = Scratch(tmp_path / "clone")
    project.git("clone", "--depth=1", project.root.as_uri(), str(clone.root))
    everything = "+refs/heads/*:refs/remotes/origin/*"
    for fetch in (["--depth=1"], ["--unshallow"]):
        cut = gate(clone, github, base="origin/main")
        assert (cut.code, "fetch-depth: 0" in cut.stderr) == (2, True)
        clone.git("fetch", *fetch, "origin", everything)
    assert notices(gate(clone, github, base="origin/main")) == unnamed(commit)


def test_an_issue_that_is_not_verified_passes_only_outside_ci_or_by_choice(project, github):
    start(project)
    loosen(project, "Relax, for #126")
    assert "#126 lacks the label" in notices(gate(project, github))[0]
    no_token = {"GITHUB_TOKEN": ""}
    outside = gate(project, github, env=no_token)
    assert (outside.code, "not verified" in notices(outside, "note")[0]) == (0, True)
    assert gate(project, github, env=no_token | {"CI": "true"}).code == 3
    assert gate(project, github, "--no-verify-issues", env={"CI": "true"}).code == 0
    github.answer(126, (401, {}, {"message": f"Bad credentials {TOKEN}"}))
    failed = gate(project, github)
    assert failed.code == 3
    assert TOKEN not in failed.text + json.dumps(failed.report)


def test_a_refused_number_does_not_end_the_search_for_an_issue(project, github):
    start(project)
    github.answer(456, (403, {}, {"message": "Resource not accessible by integration"}))
    loosen(project, "Relax (#456), for #126")
    assert gate(project, github).code == 3
    project.git("commit", "--amend", "-m", "Relax (#456)\n\nhttps://github.com/o/r/issues/124")
    passed = gate(project, github)
    assert (passed.code, notices(passed, "note")[0].endswith("approved by #124")) == (0, True)


def test_a_base_that_has_every_commit_is_noted(project, github):
    start(project)
    loosen(project, "Quietly")
    finished = gate(project, github, base="work")
    assert finished.code == 0
    assert "note: there is no commit since the base `work`" in finished.stdout
    assert "no commit since" not in gate(project, github).stdout


def test_a_hard_change_needs_its_own_label_verified(project, github):
    start(project, rules=RULES + "hard = true")
    loosen(project, "Relax, for #123 and #124")
    assert "lacks the label regression-hard-change" in notices(gate(project, github))[0]
    project.git("commit", "--amend", "--message", "Relax, for #125")
    assert gate(project, github).code == 0
    assert gate(project, github, env={"GITHUB_TOKEN": ""}).code == 3
    assert gate(project, github, "--no-verify-issues").code == 3


def test_only_a_whole_report_of_this_commit_can_be_gated_on(project, github, tmp_path):
    start(project)
    commit = loosen(project, "Quietly")
    first, second, merged = (tmp_path / name for name in ("1.json", "2.json", "merged.json"))
    project.harness("run", "--shard", "1/2", "--json", first)
    project.harness("run", "--shard", "2/2", "--json", second)
    project.harness("merge", first, second, "--json", merged)
    assert notices(gate(project, github, "--from", merged)) == unnamed(commit)

    def refusal(report):
        done = gate(project, github, "--from", report)
        assert done.code == 2
        return done.stderr

    def edited(change):
        report = json.loads(merged.read_bytes())
        change(report, report["provenance"])
        second.write_text(json.dumps(report))
        return refusal(second)

    assert "one shard" in refusal(first)
    assert "lacks the case s/2" in edited(lambda report, _: report["cases"].pop())
    assert "determinism" in edited(lambda _, made: made.update(determinism_checked=False))
    assert "first failure" in edited(lambda _, made: made.update(stopped_early=True))
    assert "frozen/" in edited(lambda _, made: made.update(frozen_digest=""))
    assert "have changed" in edited(lambda _, made: made["suites"]["s"].update(corpus_digest=""))
    append(project, "new.py", "# edited")
    assert "uncommitted" in refusal(merged)
    project.commit("Edit")
    assert "another commit" in refusal(merged)


def test_legacy_code_is_found_by_module_name_and_above_the_project(project, github):
    inner = Scratch(project.root / "migration")
    for name in ("old/report.py", "old/other.py"):
        project.write(name, "print(1)")
    legacy = 'legacy = { command = "{python} -m old.report", pythonpath = ".." }'
    inner.configure(f'{legacy}\nrewrite.command = "echo 1"')
    lock(inner)
    project.commit("Adopt the harness")
    for name in ("old/report.py", "old/other.py"):
        append(project, name, " # touched")
    (told,) = notices(gate(inner, github))
    assert told.startswith("s: the legacy side's code was changed (../old/report.py), in uncommit")
