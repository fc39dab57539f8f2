"""Moving what `frozen/` holds for a suite to its new name."""

import os
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from harness.config import Project, case_matches, list_cases, read_text
from harness.errors import ConfigError
from harness.frozen import (
    FROZEN,
    LOCK,
    NOISE,
    SNAPSHOTS,
    read_lock,
    read_noise,
    renamed_pattern,
    stored_json,
)
from harness.system.atomic_files import write_whole
from harness.system.staging import staging
from harness.upkeep.toml_names import in_exception, with_new_name
from harness.waivers import EXCEPTIONS, read_ledger


class EvidenceRename:
    """Making one checks all and writes nothing. `begun`: the settings have the new name."""

    def __init__(self, project: Project, old: str, new: str, begun: bool) -> None:
        self._root, self._old, self._new = project.root, old, new
        self._suite = project.suites[new if begun else old]
        self._lock, self._ledger = read_lock(self._root), read_ledger(self._root)
        self._require_room(begun)
        pairs = zip(_own_paths(old), _own_paths(new), strict=True)
        self._moves = {source: target for source, target in pairs if self._has(source)}
        self._contents = dict((*self._new_lock(), *self._new_noise(), *self._new_ledger()))
        self._require_no_links()

    @property
    def has_work(self) -> bool:
        return bool(self._moves or self._contents)

    def write(self) -> None:
        """At one stroke."""
        with staging(self._root, (self._root / FROZEN).resolve()) as draft:
            for name, content in self._contents.items():
                write_whole(draft / Path(name).relative_to(FROZEN), content)
            for names in self._moves.items():
                source, target = (draft / Path(name).relative_to(FROZEN) for name in names)
                source.rename(target)

    def _require_room(self, begun: bool) -> None:
        """What an earlier suite of the new name left behind must not become this one's."""
        ours = self._evidence_of(self._old)
        for kind, (place, remedy) in self._evidence_of(self._new).items():
            # A branch from before the rename brings more pins under the old name.
            if not begun or (kind in ours and kind != "pins"):
                raise ConfigError(
                    f"{place} already holds {kind} of a suite {self._new}. "
                    f"Choose another name, or {remedy}"
                )

    def _evidence_of(self, suite: str) -> dict[str, tuple[str, str]]:
        """For each kind that there is: where it is, and how to be rid of it."""
        kinds = zip(("snapshots", "the noise"), _own_paths(suite), strict=True)
        found = {kind: (path, "delete that.") for kind, path in kinds if self._has(path)}
        if self._lock and suite in self._lock.suites:
            found["the cases"] = LOCK, "drop them: harness lock"
        for issue, entry in self._ledger.items():
            if entry.status != "revoked" and any(pin.suite == suite for pin in entry.pins):
                remedy = f"drop them: harness except --issue {issue} --revoke --suite {suite}"
                found["pins"] = f"{EXCEPTIONS}/{issue}.jsonl", remedy
        return found

    def _has(self, name: str) -> bool:
        """Under exactly this name, also where the file system ignores case."""
        path = self._root / name
        return path.parent.is_dir() and path.name in os.listdir(path.parent)

    def _require_no_links(self) -> None:
        """The draft of `frozen/` would write through a link, and so not at one stroke."""
        folders = (Path(name).parent for name in (*self._moves, *self._contents))
        for name in {*map(str, folders), *self._contents} - {FROZEN}:
            if (self._root / name).is_symlink():
                raise ConfigError(f"{name} is a symbolic link. Put what it leads to in its place.")

    def _new_lock(self) -> Iterator[tuple[str, bytes]]:
        if self._lock and self._old in self._lock.suites:
            suites = dict(self._lock.suites)
            suites[self._new] = suites.pop(self._old)
            yield LOCK, stored_json(replace(self._lock, suites=dict(sorted(suites.items()))))

    def _new_noise(self) -> Iterator[tuple[str, bytes]]:
        noise = read_noise(self._root, self._old)
        if noise and (cases := tuple(map(self._new_pattern, noise.cases))) != noise.cases:
            yield f"{NOISE}/{self._old}.json", stored_json(replace(noise, cases=cases))

    def _new_pattern(self, pattern: str) -> str:
        """A `--case` pattern that selects the same cases. A `/` may be part of a case's id."""
        ids = [case.id for case in list_cases(self._root, self._suite)]
        before = [case_matches(self._old, case, pattern) for case in ids]
        for candidate in (pattern, renamed_pattern(pattern, self._old, self._new)):
            if [case_matches(self._new, case, candidate) for case in ids] == before:
                return candidate
        raise ConfigError(
            f"{NOISE}/{self._old}.json was measured on `{pattern}`, which would select other cases "
            f"of {self._new}. Measure it with --suite and a plain --case, then rename again."
        )

    def _new_ledger(self) -> Iterator[tuple[str, bytes]]:
        for issue, entry in self._ledger.items():
            if self._old in entry.suites:
                name = f"{EXCEPTIONS}/{issue}.toml"
                text = (self._root / name).read_bytes().decode()
                yield name, with_new_name(text, name, in_exception, self._old, self._new).encode()
            if any(pin.suite == self._old for pin in entry.pins):
                name = f"{EXCEPTIONS}/{issue}.jsonl"
                lines = filter(str.strip, read_text(self._root / name, name).split("\n"))
                yield name, b"".join(sorted(map(self._new_pin, lines)))

    def _new_pin(self, line: str) -> bytes:
        pin = msgspec.json.decode(line)
        if pin["suite"] == self._old:
            pin["suite"] = self._new
        return msgspec.json.encode(pin) + b"\n"


def _own_paths(suite: str) -> tuple[str, str]:
    return f"{SNAPSHOTS}/{suite}", f"{NOISE}/{suite}.json"
