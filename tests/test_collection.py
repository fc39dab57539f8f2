"""Bare `pytest` runs every test under `tests/`, hides none, and takes warnings as errors."""

import re
import subprocess
import sys
import tomllib

from tests.support.scratch import REPO, clean_environment

SETTINGS = tomllib.loads((REPO / "pyproject.toml").read_text("utf-8"))["tool"]["pytest"]
OPTIONS = SETTINGS["ini_options"]


def test_bare_pytest_collects_exactly_the_test_files_under_tests():
    listing = subprocess.run(
        [sys.executable, "-m", "pytest", "--collect-only", "--quiet", "-p", "no:cacheprovider"],
        cwd=REPO,
        env=clean_environment(),
        capture_output=True,
        encoding="utf-8",
        check=True,
    ).stdout
    collected = set(re.findall(r"^([^\s:]+\.py)::", listing, re.MULTILINE))
    assert collected == {str(path.relative_to(REPO)) for path in REPO.glob("tests/**/test_*.py")}


def test_the_settings_hide_nothing():
    assert OPTIONS["testpaths"] == ["tests"]
    assert OPTIONS["filterwarnings"] == ["error"]
    assert "norecursedirs" not in OPTIONS
    assert not [o for o in OPTIONS["addopts"] if re.match("--ignore|--deselect|-[kmW]", o)]


def test_no_test_is_skipped():
    hiding = re.compile(r"(pytest|mark)\.(skip|xfail|importorskip)|collect_ignore|mark\.filterw")
    sources = [
        path for folder in ("tests", "integration") for path in REPO.glob(f"{folder}/**/*.py")
    ]
    assert [path for path in sources if hiding.search(path.read_text("utf-8"))] == [
        REPO / "tests/test_collection.py"
    ]
