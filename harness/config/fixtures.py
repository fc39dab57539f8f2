"""Which fixture files answer a case."""

from pathlib import Path

from harness.config.settings import Suite
from harness.errors import ConfigError


def fixture_places(root: Path, suite: Suite, case_id: str) -> list[Path]:
    """The suite's `fixtures` entries for one case, whether they exist yet or not."""
    leaves_folder = {"", ".", ".."} & set(case_id.split("/")) or "\0" in case_id
    if leaves_folder and any("{case}" in entry for entry in suite.fixtures):
        raise ConfigError(
            f"suite {suite.name}: the case id {case_id!r} cannot stand for {{case}} in `fixtures`. "
            "Give the case an id that is a plain name."
        )
    return [root / entry.replace("{case}", case_id) for entry in suite.fixtures]


def fixture_files(root: Path, suite: Suite, case_id: str) -> list[Path]:
    return [file for place in fixture_places(root, suite, case_id) for file in files_at(place)]


def files_at(place: Path) -> list[Path]:
    if not place.is_dir():
        return [place] if place.exists() else []
    named = (path for path in place.rglob("*") if path.suffix.lower() == ".json")
    return sorted(path for path in named if not path.is_dir())
