"""Set-ups that are wrong for everyone, with or without `strict`."""

import pytest

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:" + "0" * 64 + "\nsize 12\n"
CATS = """
    corpus = "cases"
    legacy.command = "cat {input}"
    rewrite.command = "cat -- {input}"
"""
SNAPSHOT = 'baseline = "snapshot"'


@pytest.mark.parametrize(("argument", "why"), [("{output}", "."), ("{txet}", ", as {txet} is not")])
def test_cases_that_are_all_one_call(project, argument, why):
    project.lines(1, 2)
    project.configure(
        f'corpus = "cases.jsonl"\nlegacy.command = "echo {argument}"\nrewrite.command = "cat"'
    )
    done = project.run()
    assert (done.code, f"all 2 cases would be the very same call{why}" in done.stderr) == (2, True)


def test_arguments_for_no_function(project):
    project.commands("print(x)", "print(x)", 'args = ["{json}"]')
    done = project.run()
    assert (done.code, "this suite has none" in done.stderr) == (2, True)


def test_freeze_does_not_store_the_rewrite_as_legacy(project):
    project.functions("return x", "return x", SNAPSHOT)
    assert project.harness("freeze").code == 0
    project.edit("harness.toml", "old:f", "new:f")
    done = project.harness("freeze")
    assert done.code == 3
    assert all(words in done.stdout for words in ("same_code", "legacy.ref", "--from-rewrite"))
    assert project.run().code == 0
    assert project.harness("freeze", "--from-rewrite", "--reason", "in place").code == 0


def test_freeze_needs_no_rewrite_yet(project):
    project.functions("return x", "return x", SNAPSHOT + '\nrewrite.cwd = "later"')
    assert project.harness("freeze").code == 0


@pytest.mark.parametrize("retired", [False, True])
def test_a_snapshot_of_other_arguments_is_stale(project, retired):
    project.functions("return int(x)", "return int(x)", SNAPSHOT)
    project.harness("freeze")
    if retired:
        project.edit("harness.toml", "legacy.function", "# legacy.function")
    assert project.run().code == 0
    project.edit("harness.toml", "{json}", "{text}")
    done = project.run()
    assert (done.cause, "`ref` changed after it was taken" in done.stdout) == (
        "canonical_absent",
        True,
    )


def test_the_rewrites_own_arguments_leave_a_snapshot_current(project):
    project.functions("return int(x)", "return int(x)", SNAPSHOT)
    project.harness("freeze")
    project.edit("harness.toml", "args =", 'rewrite.args = ["{text}"]\nargs =')
    assert project.run().code == 0


@pytest.mark.parametrize("name", ["cases/a.bin", "cases/a/deep/b.bin"])
def test_a_case_that_git_lfs_has_not_fetched(project, name):
    project.write(name, POINTER)
    project.configure(CATS)
    assert project.run().cause == "prerequisite_missing"
    locked = project.harness("lock")
    assert (locked.code, f"{name} is a Git LFS pointer" in locked.stderr) == (3, True)
    assert "git lfs pull" in locked.stderr


def test_a_fixture_a_snapshot_and_a_corpus_file_that_it_has_not_fetched(project):
    project.write("cases/a.txt", "a")
    project.configure(CATS + "    " + SNAPSHOT)
    project.harness("freeze")
    project.write("frozen/snapshots/s/a/result.txt", POINTER)
    assert project.run().cause == "prerequisite_missing"
    project.write("calls.json", POINTER)
    project.configure(CATS + '    fixtures = "calls.json"')
    assert project.run().cause == "prerequisite_missing"
    project.write("cases.jsonl", POINTER)
    project.configure(CATS.replace('"cases"', '"cases.jsonl"'))
    done = project.run()
    assert (done.code, "git lfs pull" in done.stderr) == (3, True)


def test_a_file_compared_with_itself_has_a_note(project):
    project.write("a.json", "1")
    done = project.harness("compare", "a.json", "./a.json")
    assert (done.code, "it was compared with itself" in done.stdout) == (0, True)


def test_merging_reports_of_another_commit_has_a_note(project, tmp_path):
    project.functions("return x", "return x")
    first = project.commit("Start")
    project.harness("run", "--json", tmp_path / "1.json")
    assert "the reports are of" not in project.harness("merge", tmp_path / "1.json").stdout
    project.commit("Go on")
    assert (
        f"the reports are of commit {first[:7]}"
        in project.harness("merge", tmp_path / "1.json").stdout
    )


@pytest.mark.parametrize("mistake", [("--suite", "t"), ("--no-such-flag",)])
def test_a_wrong_call_leaves_no_older_report(project, mistake):
    project.functions("return x", "return x")
    kinds = ("json", "junit", "markdown", "html")
    reports = [f"--{kind}=report.{kind}" for kind in kinds]
    assert project.harness("run", *reports).code == 0
    assert project.harness("merge", "report.json", "report.json", "--json", "report.json").code == 2
    assert len(list(project.root.glob("report.*"))) == 4
    assert project.harness("run", *reports, *mistake).code == 2
    assert not list(project.root.glob("report.*"))
    project.write("mine.json", "{}")
    assert project.harness("run", "--json", "mine.json", *mistake).code == 2
    assert project.read("mine.json") == "{}"


@pytest.mark.parametrize("spelling", ['"-u", "old.py"', '"-m", "old"'])
def test_one_script_spelt_two_ways_is_the_same_code(project, spelling):
    project.commands("print(x)", "print(-x)")
    project.edit("harness.toml", '"new.py"', spelling)
    assert project.run().cause == "same_code"


def test_merging_shards_of_other_code_has_a_note(project, tmp_path):
    project.functions("return x", "return x")
    project.harness("run", "--shard", "1/1", "--json", tmp_path / "1.json")
    assert "not the code" not in project.harness("merge", tmp_path / "1.json").stdout
    project.function("new", "return -x")
    assert (
        "not the code that the shards ran" in project.harness("merge", tmp_path / "1.json").stdout
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"old.py",', '"old.py", "--tax",', "canonical_absent"),
        ("baseline", 'legacy.ref = "v2"\nbaseline', "canonical_absent"),
        ('"old.py"', '"moved/old.py"', None),
    ],
)
def test_a_snapshot_follows_legacys_command_but_not_its_place(project, old, new, cause):
    project.commands("print(x)", "print(x)", SNAPSHOT)
    project.harness("freeze")
    project.edit("harness.toml", old, new)
    assert project.run().cause == cause


def test_a_command_gets_the_digits_that_a_float_would_lose(project):
    project.write("cases.jsonl", '{"amount": 12345678901234567.89}')
    project.write("new.py", "import sys; print(float(sys.argv[1]))")
    sides = (
        'legacy.command = "echo {json.amount}"\nrewrite.command = "{python} new.py {json.amount}"'
    )
    project.configure(f'corpus = "cases.jsonl"\n{sides}')
    [found] = project.run().report["cases"][0]["differences"]
    assert (found["legacy"], found["rewrite"]) == ("12345678901234567.89", "1.2345678901234568e+16")


def test_strict_inside_a_suite_is_sent_to_the_top(project):
    project.functions("return x", "return x", "strict = true")
    assert "`strict` is for the whole project" in project.run().stderr


def test_an_assertion_for_another_case(project):
    line = {
        "id": "a",
        "owner": "o",
        "sourceClass": "DERIVED",
        "assertions": [{"min": 3, "case": "b"}],
    }
    project.lines(line)
    project.configure('corpus = "cases.jsonl"\nbaseline = "expected"\nrewrite.command = "echo 2"')
    assert "cases.jsonl:1: an assertion for case `b` never applies" in project.run().stderr


@pytest.mark.parametrize(
    ("legacy", "cause"),
    [
        ('command = "./old.sh --scale 1.5 {input}"', "canonical_absent"),
        ('command = "./old.sh --rates 1.5.toml {input}"', "canonical_absent"),
        ('command = ["sh", "-c", "cat; : 1.5"], stdin = "{text}\\n"', "canonical_absent"),
        ('command = "./old.sh {input}", env.SCALE = "1.5"', "canonical_absent"),
        ('command = "./old.sh {input}", env.RATES_PATH = "1.5"', "canonical_absent"),
        ('command = "./old.sh {input}", env.CLASSPATH = "1.5"', None),
        ('command = "sh 1.5/old.sh {input}"', None),
    ],
)
def test_a_snapshot_is_stale_if_legacy_is_asked_otherwise_but_not_if_moved(project, legacy, cause):
    for name in ("old.sh", "1.5/old.sh"):
        project.write(name, '#!/bin/sh\nfor last; do :; done; cat "$last"')
        (project.root / name).chmod(0o755)
    project.lines(1)
    sides = f'legacy = {{ {legacy} }}\nrewrite.command = "cat {{input}}"'
    project.configure(f'corpus = "cases.jsonl"\n{SNAPSHOT}\n{sides}')
    assert project.harness("freeze").code == 0
    project.edit("harness.toml", "1.5", "2.5")
    assert project.run().cause == cause
