"""Moving what `frozen/` holds for a suite to its new name."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

import msgspec
from msgspec.structs import replace

from harness.config import Project, case_matches, list_cases, read_text
from harness.errors import ConfigError
from harness.frozen import (
    FROZEN,
    LOCK,
    SNAPSHOTS,
    noise_file,
    read_lock,
    read_noise,
    renamed_pattern,
    stored_json,
)
from harness.system.atomic_files import write_whole
from harness.system.staging import staging
from harness.upkeep.toml_names import in_exception, with_new_name
from harness.waivers import EXCEPTIONS, Pin, read_ledger


class EvidenceRename:
    """Checks everything when it is made, and changes nothing until `write`.

    `begun` says that the settings have the new name already.
    """

    def __init__(self, project: Project, old: str, new: str, begun: bool) -> None:
        self._root, self._old, self._new = project.root, old, new
        self._suite = project.suites[new if begun else old]
        self._lock, self._ledger = read_lock(self._root), read_ledger(self._root)
        self._moves = self._free_moves(begun)
        self._require_no_leftovers(begun)
        parts = self._new_lock(), self._new_noise(), self._new_entries(), self._new_pins()
        self._contents = dict(chain(*parts))
        self._require_no_links()

    @property
    def has_work(self) -> bool:
        return bool(self._moves or self._contents)

    def write(self) -> None:
        """Replaces `frozen/` at one stroke."""
        with staging(self._root, (self._root / FROZEN).resolve()) as draft:
            for name, content in self._contents.items():
                write_whole(draft / Path(name).relative_to(FROZEN), content)
            for names in self._moves.items():
                source, target = (draft / Path(name).relative_to(FROZEN) for name in names)
                source.rename(target)
            with suppress(OSError):  # It is still there only if its cases were moved one by one.
                (draft / Path(SNAPSHOTS).name / self._old).rmdir()

    def _free_moves(self, begun: bool) -> dict[str, str]:
        """Each path of the old name with its new one, where nothing may be yet."""
        source, target = (f"{SNAPSHOTS}/{name}" for name in (self._old, self._new))
        moves = {source: target}
        if begun and self._has(source) and self._has(target):
            # A branch from before the rename brings folders of cases under the old name.
            names = os.listdir(self._root / source)
            moves = {f"{source}/{name}": f"{target}/{name}" for name in names}
        moves[noise_file(self._old)] = noise_file(self._new)
        for source, target in moves.items():
            if self._has(target) and (self._has(source) or not begun):
                raise self._taken(target, f"delete {source if begun else 'that'}")
        return {source: target for source, target in moves.items() if self._has(source)}

    def _require_no_leftovers(self, begun: bool) -> None:
        """What an earlier suite of the new name left behind must not become this one's."""
        locked = self._lock.suites if self._lock else {}
        if self._new in locked and (self._old in locked or not begun):
            raise self._taken(LOCK, "run `harness lock`")
        for issue, entry in () if begun else self._ledger.items():
            if entry.status != "revoked" and any(pin.suite == self._new for pin in entry.pins):
                command = f"harness except --issue {issue} --revoke --suite {self._new}"
                raise self._taken(f"exception #{issue}", f"run `{command}`")

    def _taken(self, place: str, remedy: str) -> ConfigError:
        return ConfigError(
            f"{place} already holds evidence of a suite {self._new}. "
            f"Choose another name, or {remedy} and rename again."
        )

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
            yield noise_file(self._old), stored_json(replace(noise, cases=cases))

    def _new_pattern(self, pattern: str) -> str:
        """A `--case` pattern that selects the same cases. A `/` may be part of a case's id."""
        ids = [case.id for case in list_cases(self._root, self._suite)]
        before = [case_matches(self._old, case, pattern) for case in ids]
        for candidate in (pattern, renamed_pattern(pattern, self._old, self._new)):
            if [case_matches(self._new, case, candidate) for case in ids] == before:
                return candidate
        raise ConfigError(
            f"{noise_file(self._old)} was measured on `{pattern}`, which would select other cases "
            f"of {self._new}. Measure it with --suite and a plain --case, then rename again."
        )

    def _new_entries(self) -> Iterator[tuple[str, bytes]]:
        for issue, entry in self._ledger.items():
            if self._old in entry.suites:
                name = f"{EXCEPTIONS}/{issue}.toml"
                text = (self._root / name).read_bytes().decode()
                yield name, with_new_name(text, name, in_exception, self._old, self._new).encode()

    def _new_pins(self) -> Iterator[tuple[str, bytes]]:
        """Each pin stays in its file, so that git sees lines change and no file move."""
        for path in (self._root / EXCEPTIONS).glob("[!.]*.jsonl"):
            name = f"{EXCEPTIONS}/{path.name}"
            lines = filter(str.strip, read_text(path, name).split("\n"))
            pins = [msgspec.json.decode(line, type=Pin) for line in lines]
            if any(pin.suite == self._old for pin in pins):
                pins = [replace(p, suite=self._new) if p.suite == self._old else p for p in pins]
                yield name, b"".join(sorted(msgspec.json.encode(pin) + b"\n" for pin in pins))
