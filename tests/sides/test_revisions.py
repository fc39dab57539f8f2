"""A side that runs a git revision."""

import subprocess
import sys
import sysconfig

import pytest

from tests.support.scratch import Scratch

APP = "def f(x): return x {}\nif __name__ == '__main__': print(f(1))\n"
ENTRY_POINTS = pytest.mark.parametrize(
    "entry", ['function = "app:f"', 'command = "{python} -m app"']
)


def released(project, entry, more=""):
    """`v1` adds one to its argument, and the work tree adds two."""
    project.write("src/app.py", APP.format("+ 1"))
    project.write(".gitattributes", "src/app.py export-ignore")
    project.lines(1)
    sides = f'legacy.{entry}\nrewrite.{entry}\nlegacy.ref = "v1"\n'
    arguments = 'args = ["{json}"]\n' if entry.startswith("function") else ""
    project.configure(f'corpus = "cases.jsonl"\n{arguments}{sides}{more}')
    project.write(".gitignore", ".venv")
    project.commit("Release")
    project.git("tag", "v1")
    project.write("src/app.py", APP.format("+ 2"))


def environment(project):
    subprocess.run(
        [sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"], check=True
    )
    base = {"base": str(project.root / ".venv")}
    return Scratch(project.root / sysconfig.get_path("purelib", "venv", base))


OWN_PATHS = 'legacy.pythonpath = ["src"]\nrewrite.pythonpath = ["src"]\n'
OWN_PYTHON = 'legacy.interpreter = ".venv/bin/python"\nrewrite.interpreter = ".venv/bin/python"\n'


@ENTRY_POINTS
def test_the_work_tree_against_a_tag(project, entry):
    released(project, entry, OWN_PATHS)
    done = project.run()
    assert done.cause == "logic_fidelity_gap"
    assert done.report["provenance"]["suites"]["s"]["legacy"]["commit"] == project.git(
        "rev-parse", "v1"
    )
    project.write("src/app.py", APP.format("- -1"))
    assert project.run().code == 0
    assert project.git("status", "--porcelain") == "M src/app.py"


def test_a_project_in_a_subfolder(project):
    project.commit("Start")
    inner = Scratch(project.root / "tools/x")
    inner.commit = project.commit
    released(inner, 'function = "app:f"', OWN_PATHS)
    assert inner.run().cause == "logic_fidelity_gap"


@ENTRY_POINTS
def test_an_editable_install_cannot_stand_in_for_the_revision(project, entry):
    released(project, entry, OWN_PYTHON)
    environment(project).write("app.pth", str(project.root / "src"))
    done = project.run()
    assert (done.code, done.cause) == (3, "same_code")
    assert "should run v1, but ran the work tree's src/app.py" in done.stdout


@ENTRY_POINTS
def test_nor_can_a_plain_install(project, entry):
    released(project, entry, OWN_PYTHON)
    environment(project).write("app.py", project.read("src/app.py"))
    assert project.run().cause == "same_code"


def test_nor_can_one_late_import_from_the_work_tree(project):
    released(project, 'function = "entry:f"', OWN_PYTHON)
    project.write("entry.py", "def f(x):\n    import app\n    return app.f(x)")
    project.commit("Add an entry point")
    project.git("tag", "--force", "v1")
    environment(project).write("app.pth", str(project.root / "src"))
    assert project.run().cause == "same_code"


def test_nor_can_an_absolute_path(project):
    script = project.write("tool.sh", "echo 1")
    released(project, f'command = ["sh", "{script}"]')
    assert project.run().cause == "same_code"


def test_an_editable_install_is_harmless_once_the_revision_comes_first(project):
    released(project, 'function = "app:f"', OWN_PYTHON + OWN_PATHS)
    environment(project).write("app.pth", str(project.root / "src"))
    assert project.run().cause == "logic_fidelity_gap"


def test_a_moved_ref_breaks_the_lock(project):
    released(project, 'function = "app:f"', OWN_PATHS)
    project.harness("lock")
    project.commit("Change the answer")
    project.git("tag", "--force", "v1")
    done = project.run()
    assert done.cause == "corpus_changed"
    assert "the legacy side's `ref` is" in done.stdout


@pytest.mark.parametrize("entry", ['function = "entry:f"', 'command = "{python} entry.py"'])
def test_an_installed_copy_behind_the_revisions_own_entry_point(project, entry):
    project.write("entry.py", "import app\ndef f(x): return app.f(x)\nprint(f(1))")
    released(project, entry, OWN_PYTHON)
    environment(project).write("app.py", project.read("src/app.py"))
    done = project.run()
    assert (done.cause, "the installed `app`" in done.stdout) == ("same_code", True)
    project.edit("harness.toml", OWN_PYTHON, OWN_PYTHON + OWN_PATHS)
    assert project.run().cause == "logic_fidelity_gap"


def test_a_revision_is_the_top_of_its_own_repository(project):
    project.write(
        "run.sh", 'cat "$(git rev-parse --show-toplevel)/src/app.py"; git describe --tags'
    )
    released(project, 'command = "sh run.sh"')
    (found,) = project.run().report["cases"][0]["differences"]
    assert (found["legacy"], found["rewrite"]) == (
        "def f(x): return x + 1",
        "def f(x): return x + 2",
    )
