"""The example comparator, built and installed as a third party's package would be."""

import os
import subprocess
import sys
import zipfile

import pytest

from tests.support.scratch import REPO

RULES = """
    version = 1
    [[rule]]
    output = "*.ini"
    format = "ini"
    [[rule]]
    path = "run.started"
    compare = "ignore"
    why = "the clock"
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The environment of a process that has the example's wheel unpacked on its path."""
    site = tmp_path_factory.mktemp("site")
    build = "import sys, hatchling.build; hatchling.build.build_wheel(sys.argv[1])"
    subprocess.run(
        [sys.executable, "-c", build, site], cwd=REPO / "examples/comparator", check=True
    )
    with zipfile.ZipFile(next(site.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(site), os.getenv("PYTHONPATH")]))}


def compare(project, rewrite, env):
    project.write("rules.toml", RULES)
    project.write("a.ini", "[run]\nstarted = 9:00\n[ocr]\nlanguage = fra\ndpi = 300\n")
    project.write("b.ini", rewrite)
    return project.reported("compare", "a.ini", "b.ini", "--tolerances", "rules.toml", env=env)


def test_an_installed_comparator_judges_its_format_under_the_rules(project, installed):
    rewrite = "; new\n[ocr]\ndpi=300\nlanguage: fra\n[run]\nstarted = 9:05\n"
    assert compare(project, rewrite, installed).code == 0
    [difference] = compare(project, rewrite.replace("300", "600"), installed).report["differences"]
    assert (difference["path"], difference["rewrite"]) == ("$.ocr.dpi", "600")


def test_what_it_cannot_read_is_inconclusive(project, installed):
    finished = compare(project, "no section\n", installed)
    assert finished.code == 3
    assert "rewrite a.ini: not an INI file" in finished.text


def test_a_format_that_is_not_installed_is_an_error(project):
    finished = compare(project, "", {})
    assert finished.code == 2
    assert "unknown format `ini`" in finished.text
