"""Roundabout ways to lower the bar, each of which the gate must see."""

import pytest

from tests.pull_request import (
    HARD,
    INTENTIONAL,
    MAINTENANCE,
    append,
    branch_off,
    gate,
    lock,
    notices,
)

CATS = 'result = "r.json"\nlegacy.command = "cat old"\nrewrite.command = "cat new"'
CONTRACTS = (
    'corpus = "cases.jsonl"\nbaseline = "expected"\nrewrite.function = "new:f"\nargs = ["{json}"]'
)


def failure(finished):
    assert finished.code == 1, finished.text
    return " ".join(notices(finished))


def cats(project, old, new, rules=None):
    project.write("old", old)
    project.write("new", new)
    project.configure(CATS, rules=rules)


@pytest.mark.parametrize(
    ("edited", "code"),
    [("oldlib/__init__.py", 1), ("oldlib/rates.py", 1), ("newlib.py", 0), ("oldlib/unused.py", 0)],
)
def test_what_a_legacy_script_imports_is_legacy_code(project, github, edited, code):
    project.commands("import oldlib; print(x)", "import newlib; print(x)")
    project.write("oldlib/__init__.py", "from . import rates\n")
    for name in ("oldlib/rates.py", "oldlib/unused.py", "newlib.py"):
        project.write(name, "RATE = 1\n")
    branch_off(project)
    append(project, edited, "RATE = 2")
    project.commit("Change a rate")
    finished = gate(project, github)
    assert finished.code == code
    assert [edited in notice for notice in notices(finished)] == [True] * code


@pytest.mark.parametrize(
    ("legacy", "file"),
    [
        ('command = ["{python}", "old"]', "fid/old/__main__.py"),
        ('command = ["{python}", "old/{case}.py"]', "fid/old/all.py"),
        ('function = "old:f", pythonpath = ["../src"]', "src/old.py"),
    ],
)
def test_legacy_code_is_found_wherever_it_is(project, github, legacy, file):
    project.write(file, "def f(): return 'same'\nprint('same', end='')")
    suite = f'[suite.s]\nlegacy = {{ {legacy} }}\nrewrite.command = "printf same"'
    project.write("fid/harness.toml", f"version = 1\n{suite}")
    lock(project, "fid")
    project.commit("Adopt the harness")
    project.git("switch", "--create", "work")
    append(project, file, "\nRATE = 2")
    project.commit("Change a rate")
    assert "code was changed" in failure(gate(project, github, cwd="fid"))


def test_deleting_a_module_that_legacy_can_do_without(project, github):
    project.functions("try: import rates\nexcept ImportError: pass\nreturn x", "return x")
    project.write("rates.py", "RATE = 1")
    branch_off(project)
    project.git("rm", "rates.py")
    project.commit("Tidy")
    assert "rates.py" in failure(gate(project, github))


def test_ignoring_an_output_that_only_the_snapshot_still_has(project, github):
    body = "print(x); (out / 'r.csv').write_text('a')"
    project.commands(body, body, 'baseline = "snapshot"')
    project.harness("freeze")
    project.edit("harness.toml", "legacy.command", "# legacy.command")
    branch_off(project)
    project.configure(
        'corpus = "cases.jsonl"\nbaseline = "snapshot"\nrewrite.command = "cat {input}"',
        rules='[[rule]]\noutput = "r.csv"\ncompare = "ignore"\nwhy = "gone"',
    )
    project.commit("Drop the report")
    assert "r.csv: is ignored" in failure(gate(project, github))


def test_a_lasting_rule_behind_a_temporary_one(project, github):
    cats(project, {"v": 0}, {"v": 0.05})
    project.run()
    project.harness(
        "except", "--issue", INTENTIONAL, "--reason", "r", "--path", "v", "--epsilon", 0.1
    )
    branch_off(project)
    append(project, "tolerances.toml", '[[rule]]\npath = "v"\nrelative = 0.9\nwhy = "later"')
    project.commit("Plant a rule")
    assert "relative 0.9" in failure(gate(project, github))


def test_renaming_the_configuration(project, github):
    cats(project, {"v": 0}, {"v": 0})
    branch_off(project)
    project.git("mv", "harness.toml", "first.toml")
    project.commit("Rename")
    project.git("branch", "--force", "main")
    project.git("mv", "first.toml", "second.toml")
    project.write("tolerances.toml", 'version = 1\n[[rule]]\nepsilon = 9\nwhy = "lax"')
    project.commit("Rename again")
    assert "ε none -> 9" in failure(gate(project, github, "--config", "second.toml"))


def only_a_hard_change_will_do(project, github):
    project.commit(f"Reshape, for #{MAINTENANCE}")
    assert "regression-hard-change" in failure(gate(project, github))
    project.git("commit", "--amend", "--message", f"Reshape, for #{HARD}")
    assert gate(project, github).code == 0


def test_renaming_the_result_under_a_hard_rule(project, github):
    cats(project, {"v": 0}, {"v": 0}, '[[rule]]\noutput = "*.json"\npath = "v"\nhard = true')
    branch_off(project)
    project.edit("harness.toml", "r.json", "r.txt")
    only_a_hard_change_will_do(project, github)


def test_changing_a_constraint_while_renaming_its_suite(project, github):
    project.function("new", "return x")
    project.lines(
        {"id": "a", "owner": "core", "sourceClass": "CONSTRAINT", "input": 2, "expected": 2}
    )
    project.configure(CONTRACTS)
    branch_off(project)
    project.edit("harness.toml", "suite.s", "suite.t")
    project.edit("cases.jsonl", "2", "7")
    lock(project)
    only_a_hard_change_will_do(project, github)


def test_a_shard_that_was_run_with_uncommitted_changes(project, tmp_path):
    project.functions("return x", "return x")
    project.write("table.json", [1])
    branch_off(project)
    first, second = tmp_path / "1.json", tmp_path / "2.json"
    project.harness("run", "--shard", "1/2", "--json", first)
    project.write("table.json", [2])
    project.harness("run", "--shard", "2/2", "--json", second)
    merged = project.harness("merge", first, second)
    assert (merged.code, "uncommitted changes" in merged.stderr) == (2, True)


@pytest.mark.parametrize("deleted", [True, False])
def test_a_report_that_ran_an_untracked_module(project, github, tmp_path, deleted):
    project.functions("return x", "import fix\nreturn x")
    branch_off(project)
    module = project.write("fix.py", "")
    assert project.harness("run", "--json", tmp_path / "run.json").code == 0
    if deleted:
        module.unlink()
    done = gate(project, github, "--from", tmp_path / "run.json")
    assert (done.code, "it ran fix.py" in done.stderr) == (2, True)


@pytest.mark.parametrize("start", ["-m old.main", "-m old", "old/report", "old"])
@pytest.mark.parametrize(("edited", "code"), [("rates.py", 1), ("new.py", 0)])
def test_imports_are_followed_however_legacy_starts(project, github, start, edited, code):
    for name in ("old/main.py", "old/__main__.py", "old/report"):
        project.write(name, "import rates\nprint(1)\n")
    for name in ("rates.py", "new.py"):
        project.write(name, "print(1)\n" * (name == "new.py"))
    legacy = f'legacy = {{ command = "{{python}} {start}", pythonpath = ["."] }}'
    project.configure(f'{legacy}\nrewrite.command = "{{python}} -m new"')
    branch_off(project)
    append(project, edited, "RATE = 2")
    project.commit("Change a rate")
    finished = gate(project, github)
    assert (finished.code, [edited in told for told in notices(finished)]) == (code, [True] * code)
