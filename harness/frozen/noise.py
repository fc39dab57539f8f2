"""`frozen/noise/`: how far the legacy side's numbers move by themselves."""

import os
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from harness.config import Project, Suite, read_json
from harness.errors import PrerequisiteError
from harness.frozen.digests import code_digests, digest_of
from harness.frozen.snapshots import SNAPSHOTS, SnapshotStore
from harness.model import Spread
from harness.sides import files_of_legacy, full_path, is_own_code, locate

NOISE = "frozen/noise"


class NoiseKey(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """What was measured. When any of it changes, the measurement no longer counts."""

    corpus: str
    snapshot: str | None = None
    settings: str | None = None
    code: dict[str, str] = {}


class Noise(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One suite's measured spreads, and what they were measured on."""

    version: int
    date: str
    commit: str | None
    runs: int
    cases: tuple[str, ...]
    """The `--case` patterns that were measured; none means every case."""
    key: NoiseKey
    spreads: tuple[Spread, ...]


def noise_file(suite: str) -> str:
    """Its path from the project's root."""
    return f"{NOISE}/{suite}.json"


def read_noise(root: Path, suite: str) -> Noise | None:
    name = noise_file(suite)
    if not (root / name).exists():
        return None
    return read_json(root / name, name, Noise, "Restore it from git, or delete it and calibrate.")


def renamed_pattern(pattern: str, old: str, new: str) -> str:
    """A `SUITE/CASE` pattern of `Noise.cases`, for the suite's new name."""
    suite, slash, case = pattern.partition("/")
    return f"{new}/{case}" if slash and suite == old else pattern


def noise_key(project: Project, suite: Suite, corpus: str, loaded: Iterable[str]) -> NoiseKey:
    """`loaded` names the project's files that the legacy function was seen to load."""
    if suite.baseline == "snapshot" or suite.legacy is None:
        store = SnapshotStore(project.root / SNAPSHOTS, suite.name)
        return NoiseKey(corpus=corpus, snapshot=store.digest())
    location = locate(project, suite.legacy)
    settings = (suite.legacy, location.commit, project.seed, suite.result, suite.in_place)
    files = [*location.code_files(), *(location.root / name for name in loaded)]
    if suite.legacy.ref is None:
        reached = files_of_legacy(project, suite, suite.legacy, (), project.root)
        paths = (full_path(project, name) for name in reached)
        files += [
            path for path in paths if os.path.isfile(path) and is_own_code(path, location.root)
        ]
    return NoiseKey(
        corpus=corpus, settings=digest_of(settings), code=code_digests(location.root, files)
    )


def why_stale(project: Project, suite: Suite, noise: Noise, corpus: str) -> str:
    """Empty while the measurement is current."""
    try:
        now = noise_key(project, suite, corpus, noise.key.code)
    except PrerequisiteError:
        return "the legacy side cannot be found"
    names = {
        "corpus": "the corpus or its fixtures",
        "snapshot": "the snapshot",
        "settings": "the legacy side's settings",
        "code": "the legacy side's code",
    }
    changed = [
        name for part, name in names.items() if getattr(now, part) != getattr(noise.key, part)
    ]
    return f"{' and '.join(changed)} changed after it was measured" if changed else ""
