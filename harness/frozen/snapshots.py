"""`frozen/snapshots/`: a side's outputs as plain files, with a manifest for each suite."""

import os
import re
import shutil
from pathlib import Path
from typing import Literal

from msgspec import Struct

from harness.config import read_json
from harness.errors import PrerequisiteError
from harness.formats import WithLogsApplied
from harness.frozen.conditions import Conditions
from harness.frozen.digests import digest_of, sha256, with_crlf, with_lf
from harness.frozen.stored import sort_in_place, write_json
from harness.model import Doubt, Outcome, Output, SideName, Traffic
from harness.system.atomic_files import replacing
from harness.system.conflicts import holds_conflict
from harness.system.lfs import is_lfs_pointer, not_fetched
from harness.values import Outline

SNAPSHOTS = "frozen/snapshots"
MANIFEST = "manifest.json"

# Separators, what Windows refuses, names that git acts on, and the escape sign itself.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\<>:"|?*%]|^\.(?=git|$)|[. ]$', re.IGNORECASE)
_LONGEST_NAME = 150


class Snapshot(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """One case's entry in a manifest. `outputs` holds the digest of each file."""

    conditions: Conditions
    status: Literal["ok", "rejected"]
    ending: str
    by: str
    outputs: dict[str, str]
    exchanges: tuple[str, ...] = ()
    source: SideName
    environment: str
    date: str
    commit: str | None
    reason: str = ""
    folded: tuple[int, ...] = ()
    """Issues whose promoted values are in the files themselves."""
    field_names: dict[str, Outline] = {}
    """By output, those of its named tuples."""
    doubts: dict[Doubt, str] = {}
    """The evidence for each that showed only while the side ran."""

    @property
    def content(self) -> tuple[object, ...]:
        return self.status, self.ending, self.outputs


class Manifest(Struct, frozen=True, forbid_unknown_fields=True):
    version: int
    environments: dict[str, dict[str, str]]
    cases: dict[str, Snapshot]

    def __post_init__(self) -> None:
        sort_in_place(self.environments, self.cases)

    def trimmed(self) -> "Manifest":
        """A copy without the environments that no snapshot was taken in."""
        used = {snapshot.environment for snapshot in self.cases.values()}
        environments = {key: each for key, each in self.environments.items() if key in used}
        return Manifest(1, environments, dict(self.cases))


class UnusableError(Exception):
    """Why a case has no snapshot to be compared with."""


class SnapshotStore:
    """One suite's snapshots, in `frozen/snapshots` or in a draft of it."""

    def __init__(self, snapshots: Path, suite: str, manifest: Manifest | None = None) -> None:
        """`manifest` takes the place of the stored one."""
        self._folder = snapshots / suite
        self.manifest = manifest or self._stored() or Manifest(1, {}, {})

    def _stored(self) -> Manifest | None:
        if not (self._folder / MANIFEST).exists():
            return None
        label = f"{SNAPSHOTS}/{self._folder.name}/{MANIFEST}"
        remedy = "Restore it from git, or delete its folder and freeze again."
        return read_json(self._folder / MANIFEST, label, Manifest, remedy)

    def digest(self) -> str:
        return digest_of({name: entry.content for name, entry in self.manifest.cases.items()})

    def environment(self, snapshot: Snapshot) -> dict[str, str]:
        return self.manifest.environments.get(snapshot.environment, {})

    def current(self, case_id: str, conditions: Conditions) -> Snapshot:
        snapshot = self.manifest.cases.get(case_id)
        if snapshot is None:
            raise UnusableError("the case has no snapshot")
        if part := conditions.changed_since(snapshot.conditions):
            raise UnusableError(f"the snapshot is stale: {part} changed after it was taken")
        return snapshot

    def outcome(self, case_id: str, snapshot: Snapshot) -> Outcome:
        stored = _read_tree(f"{self._folder}/{_case_folder(case_id)}")
        if snapshot.outputs and not stored:
            self._refuse_former_name(case_id)
        outputs = {
            name: _verified(name, stored.pop(_stored_path(name), None), digest)
            for name, digest in snapshot.outputs.items()
        }
        for name in outputs.keys() & snapshot.field_names.keys():
            outputs[name] = outputs[name].with_field_names(snapshot.field_names[name])
        if stored:
            raise UnusableError(f"the snapshot was edited: {min(stored)} was added to it")
        return Outcome(
            status=snapshot.status,
            ending=snapshot.ending,
            by=snapshot.by,
            outputs=dict(WithLogsApplied(outputs)),  # Release 0.1 stored the logs too.
            traffic=Traffic(frozenset(snapshot.exchanges), stored=True)
            if snapshot.conditions.fixtures
            else None,
            observed=snapshot.conditions.observed_outputs,
        )

    def _refuse_former_name(self, case_id: str) -> None:
        """git merges a manifest across a rename, but leaves a new case's folder where it was."""
        for other in self._folder.parent.glob("*"):
            if (other / _case_folder(case_id)).is_dir() and not (other / MANIFEST).exists():
                raise UnusableError(
                    "the snapshot is under the suite's former name; move it: "
                    f"harness rename {other.name} {self._folder.name}"
                )

    def has_files_of(self, case_id: str, snapshot: Snapshot) -> bool:
        try:
            self.outcome(case_id, snapshot)
        except UnusableError:
            return False
        return True

    def remember(self, environment: dict[str, str]) -> str:
        key = digest_of(environment)[:12]
        self.manifest.environments[key] = dict(sorted(environment.items()))
        return key

    def put(self, case_id: str, snapshot: Snapshot, outputs: dict[str, Output]) -> None:
        self.drop(case_id)
        self.manifest.cases[case_id] = snapshot
        write_outputs(self._folder / _case_folder(case_id), outputs)

    def drop(self, case_id: str) -> None:
        self.manifest.cases.pop(case_id, None)
        folder = self._folder / _case_folder(case_id)
        if folder.is_symlink():
            folder.unlink()
        elif folder.exists():
            shutil.rmtree(folder)

    def save(self) -> None:
        manifest = self.manifest.trimmed()
        if manifest != self._stored():  # An earlier release's order is no reason for a diff.
            write_json(self._folder / MANIFEST, manifest)


def write_outputs(folder: Path, outputs: dict[str, Output]) -> None:
    for name, content in outputs.items():
        with replacing(folder / _stored_path(name)) as stream:
            stream.writelines(content.blocks())


def _safe_name(name: str) -> str:
    """One path component that stands for `name` alone, and cannot lead anywhere else."""
    safe = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name)
    if len(safe.encode()) > _LONGEST_NAME:
        start = safe.encode()[:100].decode(errors="ignore")
        return f"{start}%%{sha256(name.encode())[:24]}"
    return safe


def snapshot_file(case_id: str, output: str) -> str:
    """Where an output is kept, from the folder of its suite."""
    return f"{_case_folder(case_id)}/{_stored_path(output)}"


def _case_folder(case_id: str) -> str:
    return case_id.replace(".", "%2E") if case_id.lower() == MANIFEST else _safe_name(case_id)


def _stored_path(output: str) -> str:
    return "/".join(_safe_name(part) or "%" for part in output.split("/"))


def _read_tree(folder: str) -> dict[str, Output]:
    files = {}
    for parent, _, names in os.walk(folder):
        for path in (f"{parent}/{name}" for name in names):
            if os.path.isfile(path):
                files[path[len(folder) + 1 :]] = Output.of_file(path)
    return files


def _verified(name: str, content: Output | None, digest: str) -> Output:
    if content is None:
        raise UnusableError(f"the snapshot has lost {name} (does .gitignore hide it?)")
    if content.digest == digest:
        return content
    if is_lfs_pointer(next(content.blocks(), b"")):
        raise PrerequisiteError(not_fetched(f"the snapshot's {name}"))
    if digest in (sha256(convert(content.read())) for convert in (with_lf, with_crlf)):
        raise UnusableError(
            f"only the line ends of the snapshot's {name} changed, "
            "as after a checkout with core.autocrlf"
        )
    if holds_conflict(content.read()):
        raise UnusableError(f"a merge left conflict markers in the snapshot's {name}")
    raise UnusableError(f"the snapshot was edited: {name} does not match its digest")


def kept_folder(run_folder: Path, suite: str, case_id: str, side: SideName) -> Path:
    """Where a run keeps one side's outputs of a failing case."""
    return run_folder / "outputs" / suite / _safe_name(case_id) / side
