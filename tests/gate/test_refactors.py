"""A refactor against a git revision, from its first run to its pull requests."""

from tests.support.pull_request import branch_off, failure, gate, lock, notices


def refactor(project, ref):
    project.functions("return x", "return x", f'legacy.ref = "{ref}"', top="strict = true")
    project.edit("harness.toml", "old:f", "new:f")
    project.commit("Start")
    project.git("tag", "before")


def test_unchanged_code_is_told_and_fails_no_pull_request(project, github):
    refactor(project, "before")
    first = project.run()
    assert (first.code, "nothing has changed yet; edit the code" in first.stdout) == (3, True)
    branch_off(project)
    project.write("README.md", "Notes")
    project.commit("Write notes")
    done = gate(project, github)
    note = "no code has changed since `before`, so both sides of s ran the same code"
    assert (done.code, note in notices(done, "note")) == (0, True)
    project.function("new", "return +x")
    assert notices(project.run(), "note") == []


def test_a_branch_is_told_to_move_and_the_advice_passes_the_gate(project, github):
    refactor(project, "main")
    assert "`main` is a branch" in project.harness("lock").text
    branch_off(project)
    done = project.run()
    assert done.cause == "corpus_changed"
    assert "`main` is a branch, which moves with every commit" in done.stdout
    assert "set `ref` to the commit that is in the lock, or to a tag of it" in done.stdout
    project.edit("harness.toml", '"main"', '"before"')
    assert "branch" not in project.harness("lock").text
    project.commit("Compare with a tag")
    done = gate(project, github)
    assert done.code == 0, done.text


def test_a_ref_cannot_be_renamed_to_another_commit(project, github):
    refactor(project, "before")
    branch_off(project)
    project.git("tag", "later")
    project.edit("harness.toml", '"before"', '"later"')
    project.commit("Name another tag")
    assert "lock.json is out of date" in failure(gate(project, github))
    lock(project)
    project.commit("Lock")
    assert "the legacy side's `ref` moved" in failure(gate(project, github))
