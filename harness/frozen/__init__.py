"""The project's `frozen/` folder: evidence that the harness writes and people review."""

from harness.frozen.conditions import Conditions, call_digests
from harness.frozen.digests import (
    SuiteFixtures,
    code_digests,
    digest_of,
    lfs_pointer_of,
    measure_case,
    sha256,
    text_digest,
)
from harness.frozen.lock import (
    LOCK,
    MOVING_REF,
    Lock,
    LockCheck,
    LockedSuite,
    current_lock,
    read_lock,
    updated_lock,
    with_missing,
    write_lock,
)
from harness.frozen.noise import (
    NOISE,
    Noise,
    noise_file,
    noise_key,
    read_noise,
    renamed_pattern,
    why_stale,
)
from harness.frozen.seeds import SuiteSeeds
from harness.frozen.snapshots import (
    MANIFEST,
    SNAPSHOTS,
    Manifest,
    Snapshot,
    SnapshotStore,
    UnusableError,
    kept_folder,
    snapshot_file,
    write_outputs,
)
from harness.frozen.state_digests import frozen_digest, tolerances_digest
from harness.frozen.stored import FROZEN, keep_line_ends, stored_json, today, write_json

__all__ = [
    "FROZEN", "LOCK", "MANIFEST", "MOVING_REF", "NOISE", "SNAPSHOTS",
    "Conditions", "Lock", "LockCheck",
    "LockedSuite", "Manifest", "Noise", "Snapshot", "SnapshotStore", "SuiteFixtures", "SuiteSeeds",
    "UnusableError", "call_digests", "code_digests", "current_lock", "digest_of", "frozen_digest",
    "keep_line_ends", "kept_folder", "lfs_pointer_of", "measure_case", "noise_file", "noise_key",
    "read_lock", "read_noise", "renamed_pattern", "sha256", "snapshot_file", "stored_json",
    "text_digest", "today", "tolerances_digest", "updated_lock", "why_stale", "with_missing",
    "write_json", "write_lock", "write_outputs",
]  # fmt: skip
