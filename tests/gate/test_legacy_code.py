"""The gate finds the files that the legacy side runs, and fails a change to them."""

import pytest

from tests.support.pull_request import append, branch_off, failure, gate, lock, notices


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
