import hashlib
import json
import os

from tests.support.scratch import FUNCTION_SUITE, Scratch

FOLDER_SUITE = FUNCTION_SUITE.replace("cases.jsonl", "my cases").replace("{json}", "{text}")


def folder_project(project, more=""):
    project.functions("return x", "return x + ''")
    project.configure(FOLDER_SUITE + more)
    for name in "abc":
        project.write(f"my cases/{name}.txt", f"{name}\nline\n")


def problems(done):
    return {case["case"]: case.get("problem") for case in done.report["cases"]}


def test_the_lock_holds_each_cases_sha256(project):
    folder_project(project)
    assert "3 cases in 1 suite (3 new)" in project.harness("lock").stdout
    cases = json.loads(project.read("frozen/lock.json"))["suites"]["s"]["cases"]
    assert cases["a"] == hashlib.sha256(b"a\nline\n").hexdigest()
    assert "up to date" in project.harness("lock").stdout
    assert project.run().report["provenance"]["locked"]


def test_changed_missing_and_extra_cases(project):
    folder_project(project)
    project.harness("lock")
    project.write("my cases/a.txt", "changed")
    (project.root / "my cases/b.txt").rename(project.root / "my cases/d.txt")
    done = project.run()
    assert done.code == 3
    assert problems(done) == {
        "a": "the case has changed since it was locked",
        "b": "the case is in the lock, but no longer in the corpus",
        "c": None,
        "d": "the case is not in the lock",
    }
    project.harness("lock", "--case", "a", "--case", "b")
    assert project.run().causes == {"a": None, "c": None, "d": "corpus_changed"}


def test_a_suite_that_the_lock_lacks(project):
    folder_project(project)
    project.write("frozen/lock.json", {"version": 1, "suites": {}})
    assert project.run().cause == "corpus_changed"


def test_a_change_of_line_ends_is_named(project):
    folder_project(project)
    project.harness("lock")
    project.write("my cases/a.txt", b"a\r\nline\r\n")
    assert "only the line ends" in problems(project.run())["a"]


def test_a_clone_with_autocrlf_still_verifies(project):
    folder_project(project, 'baseline = "snapshot"')
    project.write("tolerances.toml", 'version = 1\n[[rule]]\nnoise = "measured"\nwhy = "w"\n')
    project.write(".gitattributes", b"*.png binary")
    assert [project.harness(step).code for step in ("lock", "freeze", "calibrate")] == [0, 0, 0]
    project.commit("Adopt the harness")
    project.git("clone", "--config", "core.autocrlf=true", ".", "../clone")
    clone = Scratch(project.root.parent / "clone")
    assert b"\r\n" in (clone.root / "old.py").read_bytes()
    assert clone.run().code == 0
    assert project.read(".gitattributes").startswith("*.png binary\n")


def test_a_lock_that_cannot_be_used_is_never_passed_over(project):
    folder_project(project)
    for content, words in (
        ("{", "Restore it from git"),
        ("<<<<<<< HEAD", "conflict markers"),
        ({"version": 2}, "format version 2 is newer"),
        ({"version": 1, "suites": {}, "suits": 1}, "unknown field `suits`; did you mean `suites`?"),
    ):
        project.write("frozen/lock.json", content)
        done = project.harness("run")
        assert done.code == 2
        assert "frozen/lock.json" in done.stderr
        assert words in done.stderr


def committed_with_other_line_ends(project, case):
    """The case is old enough for git to trust that it has not changed."""
    project.commit("Start")
    project.git("config", "core.autocrlf", "input")
    os.utime(project.write(case, b"a\r\nline\r\n"), (1_700_000_000, 1_700_000_000))
    project.commit("Add a case")


def test_a_crlf_corpus_that_git_holds_with_lf_verifies_in_a_clone(project):
    folder_project(project)
    committed_with_other_line_ends(project, "my cases/d.txt")
    assert "1 file, such as my cases/d.txt" in project.harness("lock").stdout
    assert "line ends" not in project.harness("lock").stdout
    project.git("add", "frozen", ".gitattributes")
    project.git("commit", "--message", "Lock")
    project.git("clone", ".", "../clone")
    clone = Scratch(project.root.parent / "clone")
    assert (clone.root / "my cases/d.txt").read_bytes() == b"a\r\nline\r\n"
    assert clone.run().code == 0


def test_line_ends_that_git_goes_on_converting_are_warned_of(project):
    folder_project(project)
    project.write("my cases/.gitattributes", "*.txt text")
    committed_with_other_line_ends(project, "my cases/d.txt")
    assert "a clone will not match" in project.harness("lock").stdout
