"""Where a pull request's baseline comes from."""


def started(project):
    project.harness("lock")
    return project.commit("Start")


def test_a_new_case_frozen_from_the_rewrite_beside_legacy_is_a_loosening(project):
    project.functions("return x", "return min(x, 3)", 'baseline = "snapshot"')
    project.harness("freeze")
    base = started(project)
    project.lines(1, 2, 3, 4)
    project.harness("lock")
    project.harness("freeze", "--from-rewrite", "--reason", "a new case")
    project.commit("Add a case")
    done = project.harness("gate", "--base", base)
    assert (done.code, "a new case was frozen from the rewrite" in done.stdout) == (1, True)


def test_the_program_behind_a_shell_wrapper_is_legacy_code(project):
    project.commands("print(x)", "print(x)")
    project.write("old.sh", 'exec "$1" "$(dirname "$0")/old.py" "$2" "$3"')
    project.edit("harness.toml", '["{python}", "old.py"', '["sh", "old.sh", "{python}"')
    base = started(project)
    for side in ("old", "new"):
        project.script(side, "print(-x)")
    done = project.harness("gate", "--base", base)
    assert (done.code, "the legacy side's code was changed (old.py)" in done.stdout) == (1, True)
    assert "the run included uncommitted changes" in done.stdout


def test_the_imports_of_a_python_2_script_are_legacy_code(project):
    project.commands("print(x)", "print(x)")
    project.write("py2.py", "import os, \\\n    lib\nprint 'a'\n")
    project.write("lib.py", "")
    project.edit("harness.toml", '"{output}"]\nrewrite', '"{output}", "py2.py"]\nrewrite')
    base = started(project)
    project.write("lib.py", "rate = 2")
    assert "code was changed (lib.py)" in project.harness("gate", "--base", base).stdout


def test_a_rewrite_at_another_revision_is_not_the_pull_request(project):
    project.functions("return x", "return x", 'rewrite.ref = "v1"', top="strict = true")
    project.commit("Release")
    project.git("tag", "v1")
    base = started(project)
    done = project.harness("gate", "--base", base)
    assert (done.code, "ran the rewrite at `v1`, and not this commit" in done.stdout) == (3, True)


def test_a_new_settings_file_is_said_to_go_unchecked(project):
    base = project.commit("Nothing yet")
    project.functions("return x", "return x")
    started(project)
    done = project.harness("gate", "--base", base)
    assert (done.code, "the merge base has no harness.toml" in done.stdout) == (0, True)


def test_what_a_wrapper_leads_to_is_legacy_code_too(project):
    project.commands("import rates; print(x * rates.RATE)", "print(x)")
    project.write("rates.py", "RATE = 1")
    project.write("old.sh", 'HERE=$(dirname "$0")\n. $HERE/start.sh')
    project.write("start.sh", 'exec "$1" old.py "$2" "$3"')
    project.edit("harness.toml", '["{python}", "old.py"', '["sh", "./old.sh", "{python}"')
    base = started(project)
    project.write("rates.py", "RATE = 2")
    project.script("new", "print(x * 2)")
    done = project.harness("gate", "--base", base)
    assert (done.code, "the legacy side's code was changed (rates.py)" in done.stdout) == (1, True)


def test_a_program_behind_both_wrappers_does_not_make_the_rewrite_legacy_code(project):
    project.commands("print(x)", "print(x)")
    project.write("cli.py", "import sys\nif sys.argv.pop() == 'old': import old\nelse: import new")
    for side in ("old", "new"):
        project.write(f"{side}.sh", f'exec "$1" cli.py "$2" "$3" {side}')
        project.edit(
            "harness.toml", f'"{{python}}", "{side}.py"', f'"sh", "{side}.sh", "{{python}}"'
        )
    base = started(project)
    project.script("new", "print(x + 0)")
    assert project.harness("gate", "--base", base).code == 0
