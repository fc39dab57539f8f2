"""A program and a plugin that were written for release 0.1 still work."""

import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.scratch import clean_environment

STORED = Path(__file__).with_name("release_0_1")


def python(folder, *arguments):
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=clean_environment(),
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )


@pytest.fixture
def api(tmp_path):
    return shutil.copytree(STORED / "api", tmp_path / "api")


@pytest.fixture
def installed(tmp_path):
    """The environment of a process that has the plugin's wheel unpacked on its path."""
    site = tmp_path / "site"
    build = "import sys, hatchling.build; hatchling.build.build_wheel(sys.argv[1])"
    built = python(shutil.copytree(STORED / "plugin", tmp_path / "plugin"), "-c", build, site)
    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(next(site.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    return {"PYTHONPATH": str(site)}


def test_the_program_runs_and_the_harness_prints_nothing(api):
    done = python(api, "program.py")
    assert done.returncode == 0, done.stderr
    assert (done.stdout, done.stderr) == ("done\n", "")


def test_suites_become_pytest_tests(api):
    done = python(api, "-m", "pytest", "-v", "suites.py")
    assert dict(re.findall(r"^suites.py::(\S+) ([A-Z]+)", done.stdout, re.MULTILINE)) == {
        "test_phase[same/one]": "PASSED",
        "test_phase[same/two]": "PASSED",
        "test_case[different/one]": "FAILED",
        "test_live[unfrozen/two]": "PASSED",
    }
    assert "logic_fidelity_gap" in done.stdout


def test_the_plugin_judges_its_format_and_its_pins_hold(project, installed):
    shutil.copytree(STORED / "plugin_project", project.root, dirs_exist_ok=True)

    def causes():
        return {case["suite"]: case["cause"] for case in project.run(env=installed).report["cases"]}

    assert causes() == {"open": "intentional_regression", "promoted": None}
    project.edit("rewrite.ini", "600", "900")
    assert causes() == dict.fromkeys(("open", "promoted"), "logic_fidelity_gap")
    project.write("rewrite.ini", "no section\n")
    assert causes() == dict.fromkeys(("open", "promoted"), "output_unreadable")
