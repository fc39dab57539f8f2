"""What a `ref` needs besides its commit's files: remote branches, submodules and adapters."""

import pytest

from tests.support.pull_request import append, branch_off, gate, notices
from tests.support.scratch import Scratch

LOCAL_CLONES = ("-c", "protocol.file.allow=always")
ADAPTER = "import app\ndef f(x): return app.f(x)\n"


def configure(project, ref="v1", module="app", more=""):
    project.lines(1)
    sides = f'legacy.function = "{module}:f"\nrewrite.function = "{module}:f"\nlegacy.ref = "{ref}"'
    project.configure(f'corpus = "cases.jsonl"\nargs = ["{{json}}"]\n{sides}\n{more}')


def release(project, app="def f(x): return x + 1\n"):
    project.write("app.py", app)
    project.commit("Release")
    project.git("tag", "v1")
    project.write("app.py", "def f(x): return x + 2\n")


def values(done):
    (found,) = done.report["cases"][0]["differences"]
    return str(found["legacy"]), str(found["rewrite"])


def test_a_branch_that_only_origin_has(project):
    release(project)
    project.git("branch", "stable")
    configure(project, "stable")
    project.commit("Rewrite")
    project.git("clone", ".", "../clone")
    clone = Scratch(project.root.parent / "clone")
    assert clone.harness("lock").code == 0
    assert values(clone.run()) == ("2", "3")


@pytest.fixture
def with_submodule(project):
    """At `v1` the submodule's rate is 10. It has moved on to 20 since."""
    library = Scratch(project.root.parent / "library")
    library.write("rates.py", "RATE = 10\n")
    library.commit("Ten")
    project.commit("Start")
    project.git(*LOCAL_CLONES, "submodule", "add", str(library.root), "lib")
    release(project, "from lib.rates import RATE\ndef f(x): return x + RATE\n")
    library.write("rates.py", "RATE = 20\n")
    library.commit("Twenty")
    project.git(*LOCAL_CLONES, "submodule", "update", "--remote")
    configure(project)
    project.commit("Rewrite")
    return project


@pytest.mark.parametrize("removed", [False, True])
def test_a_submodule_is_at_the_revisions_commit(with_submodule, removed):
    if removed:
        with_submodule.git("rm", "lib")
    assert values(with_submodule.run()) == ("11", "3")


def test_a_submodule_that_the_clone_lacks_is_named_until_it_is_there(with_submodule):
    with_submodule.git("clone", ".", "../clone")
    clone = Scratch(with_submodule.root.parent / "clone")
    assert "the submodule lib of v1 is empty" in clone.run().report["cases"][0]["problem"]
    clone.git(*LOCAL_CLONES, "submodule", "update", "--init")
    assert values(clone.run()) == ("11", "3")


def test_a_removed_submodule_that_the_clone_lacks_is_not_taken_for_empty(with_submodule):
    with_submodule.git("rm", "lib")
    with_submodule.commit("Drop the library")
    with_submodule.git("clone", ".", "../clone")
    assert Scratch(with_submodule.root.parent / "clone").run().cause == "prerequisite_missing"


def test_a_shallow_submodule_is_a_missing_prerequisite(with_submodule):
    url = f"file://{with_submodule.root.parent}/library"
    with_submodule.git("clone", ".", "../clone")
    clone = Scratch(with_submodule.root.parent / "clone")
    clone.git("clone", "--depth=1", url, "lib")
    done = clone.run()
    assert done.cause == "prerequisite_missing"
    assert "the submodule lib lacks" in done.text


def test_an_adapter_that_is_newer_than_the_revision(project):
    release(project)
    project.write("adapter.py", ADAPTER)
    configure(project, module="adapter")
    assert "list it in `adapters`" in project.run().report["cases"][0]["problem"]
    configure(project, module="adapter", more='legacy.adapters = "adapter.py"')
    assert values(project.run()) == ("2", "3")
    project.edit("adapter.py", "app.f(x)", "-app.f(x)")
    assert values(project.run()) == ("-2", "-3")


@pytest.mark.parametrize(
    ("module", "adapter", "cause"),
    [
        ("app", "app.py", "prerequisite_missing"),
        ("app", ".", "prerequisite_missing"),
        ("new", "new.py", "same_code"),
    ],
)
def test_the_rewrite_cannot_be_brought_in_as_an_adapter(project, module, adapter, cause):
    release(project)
    project.write("new.py", "def f(x): return x + 2\n")
    configure(project, module=module, more=f'legacy.adapters = ["{adapter}"]')
    assert project.run().cause == cause


def test_the_gate_takes_an_adapter_for_legacy_code(project, github):
    release(project, "def f(x): return 2 + x\n")
    project.write("adapter.py", ADAPTER)
    configure(project, module="adapter", more='legacy.adapters = ["./adapter.py"]')
    branch_off(project)
    append(project, "adapter.py", "def f(x): return bool(app.f(x))")
    project.commit("Simplify")
    done = gate(project, github)
    assert done.code == 1
    assert ["adapter.py" in notice for notice in notices(done)] == [True]


def test_a_hooks_git_variables_reach_neither_the_gate_nor_the_sides(project):
    inner = Scratch(project.root / "tools")
    asks = "import subprocess\ndef f(x): return subprocess.getoutput('git rev-parse --show-prefix')"
    inner.write("app.py", asks)
    project.commit("Release")
    project.git("tag", "v1")
    inner.write("app.py", "def f(x): return 'tools/'\n")
    configure(inner)
    assert inner.harness("lock").code == 0
    project.commit("Rewrite")
    project.git("worktree", "add", "../linked")
    linked = Scratch(project.root.parent / "linked")
    own = linked.git("rev-parse", "--absolute-git-dir")
    hook = {"GIT_DIR": own, "GIT_INDEX_FILE": f"{own}/index", "GIT_PREFIX": ""}
    done = linked.harness("gate", "--base", "main", env=hook, cwd="tools")
    assert done.code == 0, done.text
