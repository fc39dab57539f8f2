"""Which fixture files answer a case."""

from pathlib import Path

from harness.config.case_paths import path_for_case
from harness.config.settings import Suite


def fixture_places(root: Path, suite: Suite, case_id: str) -> list[Path]:
    """The suite's `fixtures` entries for one case, whether they exist yet or not."""
    where = f"suite {suite.name}: "
    return [path_for_case(root, entry, case_id, "fixtures", where) for entry in suite.fixtures]


def fixture_files(root: Path, suite: Suite, case_id: str) -> list[Path]:
    return [file for place in fixture_places(root, suite, case_id) for file in files_at(place)]


def files_at(place: Path) -> list[Path]:
    if not place.is_dir():
        return [place] if place.exists() else []
    named = (path for path in place.rglob("*") if path.suffix.lower() == ".json")
    return sorted(path for path in named if not path.is_dir())
