"""The product as users get it: installed into a new environment, outside the checkout."""

import re
import shlex
import subprocess
import sys

import pytest

from harness.cli.templates import RECIPES
from tests.support.scratch import REPO, Scratch, clean_environment, require


def call(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, env=clean_environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def environment(folder, *requirements):
    call(require("uv"), "venv", "--python", sys.executable, folder)
    call(require("uv"), "pip", "install", "--python", folder, *requirements)
    return folder / "bin"


@pytest.fixture
def clone(tmp_path):
    call("git", "clone", REPO, tmp_path / "clone")
    return Scratch(tmp_path / "clone")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_every_template_runs_as_init_says(project, tmp_path, clone, source):
    requirement = f"regression-harness @ git+{clone.root.as_uri()}"
    if source == "wheel":
        call(require("uv"), "build", "--out-dir", tmp_path / "dist", clone.root)
        (requirement,) = (tmp_path / "dist").glob("*.whl")
    programs = environment(tmp_path / "venv", "--compile-bytecode", requirement)
    harness = programs / "harness"
    call(harness, "init", cwd=project.root)
    assert "FIDELITY_OK: 3 cases" in call(harness, "run", "--html", "report.html", cwd=project.root)
    assert "orders" in project.read("report.html")
    activate = f". {shlex.quote(str(programs / 'activate'))}"
    for recipe in RECIPES:
        printed = call(harness, "init", "--template", recipe.name, recipe.name, cwd=tmp_path)
        for path, content in recipe.files().items():
            assert (tmp_path / recipe.name / path).read_bytes().endswith(content)
        steps = [activate, *re.findall("^  (.*)", printed, re.MULTILINE)]
        assert "FIDELITY_OK" in call("sh", "-ec", "\n".join(steps), cwd=tmp_path), recipe.name


def test_the_readmes_first_command_works_in_a_fresh_clone_and_leaves_it_clean(clone):
    (command,) = re.findall(r"^python3 .*harness run --phase 5$", clone.read("README.md"), re.M)
    assert "FIDELITY_OK" in call("sh", "-c", command, cwd=clone.root)
    assert clone.git("status", "--porcelain") == ""


def test_two_releases_of_a_library_in_two_environments(project):
    for name, version in (("old", "3.0.3"), ("new", "4.0.0")):
        environment(project.root / name, f"jiwer=={version}")
    pairs = {"same": ("a b", "a b"), "slip": ("le roi dort", "le roy dort"), "empty": ("", "a")}
    project.lines(*({"id": key, "r": pair[0], "h": pair[1]} for key, pair in pairs.items()))
    project.configure("""
        corpus = "cases.jsonl"
        legacy = { function = "jiwer:wer", interpreter = "old/bin/python" }
        rewrite = { function = "jiwer:wer", interpreter = "new/bin/python" }
        args = ["{json.r}", "{json.h}"]
        rejects = ["ValueError"]
    """)
    done = project.run()
    assert done.causes == {"same": None, "slip": None, "empty": "logic_fidelity_gap"}
    assert "refused by one side only" in done.stdout
    assert "jiwer 3.0.3 -> 4.0.0" in done.stdout
