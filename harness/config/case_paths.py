"""Paths in the settings that hold `{case}`."""

from pathlib import Path

from harness.errors import ConfigError


def path_for_case(root: Path, entry: str, case_id: str, key: str, where: str = "") -> Path:
    """An entry of the setting `key`, for one case. Its id must not lead out of the folder."""
    leaves_folder = {"", ".", ".."} & set(case_id.split("/")) or "\0" in case_id
    if leaves_folder and "{case}" in entry:
        raise ConfigError(
            f"{where}the case id {case_id!r} cannot stand for {{case}} in `{key}`. "
            "Give the case an id that is a plain name."
        )
    return root / entry.replace("{case}", case_id)
