"""`build`, `setup`, `teardown` and `serial`."""

import pytest

from tests.support.pull_request import append, branch_off, failure, gate

STRICT = "strict = true"
BUILT = """
corpus = "cases.jsonl"
legacy.command = ["sh", "old.sh", "{json}"]
rewrite.command = ["./new", "{json}"]
rewrite.build = ["sh", "build.sh"]
"""
SHELLS = """
corpus = "cases.jsonl"
legacy.command = ["sh", "old.sh", "{json}", "{tmp}"]
rewrite.command = ["sh", "new.sh", "{json}", "{tmp}"]
"""


@pytest.fixture
def built(project):
    project.write("old.sh", "echo $1\n")
    project.write("new.sh", "#!/bin/sh\necho $1\n")
    project.write("build.sh", "echo . >>builds; sh -n new.sh && cp new.sh new && chmod +x new\n")
    project.write(".gitignore", "/new\n/builds\n")
    project.lines(*range(1, 9))
    project.configure(BUILT, top=STRICT)
    return project


def shells(project, old, new, suite, cases=(1, 2), **more):
    project.write("old.sh", old)
    project.write("new.sh", new)
    project.lines(*cases)
    project.configure(SHELLS + suite, **more)


def test_a_build_runs_once_a_run_and_no_stale_program_passes(built):
    done = built.run("--jobs", "2")
    assert (done.code, done.report["notices"], built.read("builds")) == (0, [], ".\n")
    built.edit("new.sh", "$1", "$1$1")
    assert built.run().cause == "logic_fidelity_gap"
    built.write("new", "#!/bin/sh\necho $1\n")
    built.write("new.sh", "if then\n")
    done = built.run()
    assert (done.code, done.cause, built.read("builds")) == (3, "prerequisite_missing", ".\n" * 3)
    assert "new.sh: " in done.stdout


def test_a_build_that_is_not_installed(built):
    built.edit("harness.toml", '"sh", "build.sh"', '"no-such-make"')
    done = built.run()
    assert done.cause == "prerequisite_missing"
    assert "`no-such-make` was not found" in done.stdout


def test_a_build_may_make_the_module_path(project):
    suite = 'rewrite.pythonpath = ["lib"]\nrewrite.build = "sh build.sh"'
    project.functions("return x", "return x + 0", suite, cases=(1,))
    (project.root / "new.py").rename(project.root / "new.in")
    project.write("build.sh", "true")
    assert "there is no folder lib" in project.run().stdout
    project.write("build.sh", "mkdir lib; cp new.in lib/new.py")
    assert project.run().code == 0


def test_under_a_ref_each_build_has_its_own_export(project):
    project.write("build.sh", 'test -e tool || echo "echo $1 \\$1" >tool')
    project.lines(1, 2)
    suite = """
        corpus = "cases.jsonl"
        legacy = {{ command = "sh tool {{json}}", ref = "HEAD", build = "sh build.sh {}" }}
        rewrite.command = "echo a {{json}}"
    """
    project.configure(suite.format("a"), top=STRICT)
    project.commit("Start")
    assert project.run().code == 0
    assert not (project.root / "tool").exists()
    project.configure(suite.format("b"), top=STRICT)
    assert project.run().cause == "logic_fidelity_gap"


def test_two_builds_of_one_file_are_the_same_code(built):
    built.edit("harness.toml", '["sh", "old.sh", "{json}"]', '["./new", "{json}"]')
    append(built, "harness.toml", 'legacy.build = "cp old.sh new.old"')
    done = built.run()
    assert done.cause == "same_code"
    assert "whatever their `build`" in done.stdout


def test_steps_surround_each_execution_and_what_teardown_writes_is_compared(project):
    suite = """
        setup = ["sh", "-c", "echo suite >{tmp}/log"]
        teardown = ["cp", "{tmp}/log", "{output}/log.txt"]
        legacy.setup = ["sh", "-c", "echo side {case} >>{tmp}/log"]
        rewrite.setup = ["sh", "-c", "echo side {json} >>{tmp}/log"]
        rewrite.teardown = ["sh", "-c", "test {json} = 1 || echo more >>{tmp}/log"]
    """
    shells(project, "cat $2/log", "cat <$2/log", suite, top=STRICT)
    done = project.run()
    assert done.causes == {"1": None, "2": "logic_fidelity_gap"}
    assert [group["output"] for group in done.report["groups"]] == ["log.txt"]


def test_teardown_always_runs_and_a_failed_step_is_no_refusal(project):
    suite = """
        rejects = [1]
        timeout = 1
        rewrite.setup = ["sh", "-c", "echo no table >&2; test {case} != 1"]
        rewrite.teardown = ["sh", "-c", "echo {case} >>torn; test {case} != 2"]
    """
    new = "case $1 in 3) exit 9;; 4) sleep 30;; esac; echo $1"
    shells(project, "echo $1", new, suite, cases=(1, 2, 3, 4))
    done = project.run()
    assert done.cause == "replay_error"
    assert project.read("torn").split() == ["1", "2", "3", "4"]
    for words in ("failed in its `setup`", "no table", "failed in its `teardown`", "code 9"):
        assert words in done.stdout


def test_what_setup_did_to_the_case_is_not_the_sides_work(project):
    suite = 'in_place = true\nobserve = "all"\nsetup = "touch {output}/made"'
    shells(project, "echo $1", "echo  $1", suite, top=STRICT)
    done = project.run()
    assert [notice["name"] for notice in done.report["notices"]] == ["unchanged_input"]


def test_serial_keeps_jobs_apart(project):
    suite = 'serial = true\nsetup = "mkdir busy"\nteardown = "rmdir busy"'
    shells(project, "sleep 0.02; echo $1", "sleep 0.02; echo  $1", suite, cases=range(12))
    assert project.run("--jobs", "3").code == 0
    project.edit("harness.toml", "serial = true", "")
    assert "replay_error" in project.run("--jobs", "3").causes.values()


@pytest.mark.parametrize("key", ["setup", "teardown", "legacy.setup", "legacy.build"])
def test_a_snapshot_is_stale_when_a_step_changes(project, key):
    shells(project, "echo $1", "echo  $1", f'baseline = "snapshot"\n{key} = "true a"', cases=(1,))
    assert project.harness("freeze").code == 0
    assert project.run().code == 0
    project.edit("harness.toml", "true a", "true b")
    assert project.run().cause == "canonical_absent"


def test_the_gate_knows_the_steps_and_their_scripts(built, github):
    built.lines(1, 2)
    for name in ("seed.sh", "make_old.sh"):
        built.write(name, "true\n")
    steps = 'serial = true\nsetup = "sh seed.sh"\nlegacy.build = "sh make_old.sh"'
    append(built, "harness.toml", steps)
    branch_off(built)
    append(built, "build.sh", "# The rewrite's own business")
    built.commit("Change the rewrite's build")
    assert gate(built, github).code == 0
    append(built, "seed.sh", "true")
    append(built, "make_old.sh", "true")
    built.edit("harness.toml", "serial = true", 'legacy.teardown = "true"')
    built.edit("harness.toml", 'rewrite.build = ["sh", "build.sh"]', "")
    built.commit("Loosen")
    done = gate(built, github)
    assert failure(done)
    for words in ("`serial`", "`legacy.teardown`", "`rewrite.build`", "seed.sh", "make_old.sh"):
        assert words in done.stdout


REFUSING = """
rejects = [2, 3]
teardown = ["cp", "{tmp}/ledger", "{output}/ledger.txt"]
"""
ROLLS_BACK = "echo $1 >$2/ledger; test $1 = 1 || exit 2; echo $1"


@pytest.mark.parametrize("baseline", ["live", "snapshot"])
def test_what_teardown_finds_after_a_refusal_is_compared(project, baseline):
    new = "echo $1 >$2/ledger; test $1 = 2 && echo half >>$2/ledger; test $1 = 1 || exit 2; echo $1"
    shells(project, ROLLS_BACK, new, f'{REFUSING}baseline = "{baseline}"', cases=(1, 2, 3))
    if baseline == "snapshot":
        project.harness("freeze")
    done = project.run()
    assert done.causes == {"1": None, "2": "logic_fidelity_gap", "3": None}
    assert [group["output"] for group in done.report["groups"]] == ["ledger.txt"]


def test_the_files_that_a_refusing_side_wrote_itself_are_still_not_compared(project):
    new = f"test $1 = 1 || echo half >$2/../output/part.txt; {ROLLS_BACK}"
    shells(project, ROLLS_BACK, new, f'{REFUSING}setup = "test -d {{output}}"')
    assert project.run().causes == {"1": None, "2": None}


def test_an_exception_for_another_code_covers_nothing_else_of_the_refusal(project):
    new = ROLLS_BACK.replace("exit 2", "exit 3")
    shells(project, ROLLS_BACK, new, f'{REFUSING}observe = "all"')
    project.run()
    project.harness("except", "--issue", "7", "--reason", "a code of its own")
    assert project.run().code == 0
    project.write("new.sh", new.replace("exit 3", "{ echo half >>$2/ledger; echo no; exit 3; }"))
    done = project.run()
    assert done.code == 1
    assert {"ledger.txt", "(error)"} <= {group["output"] for group in done.report["groups"]}
