"""SHA-256 digests of cases, fixtures, settings and code."""

import hashlib
import os
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

import msgspec

from harness.config import Suite, fixture_files, fixture_places
from harness.errors import ConfigError
from harness.model import Case
from harness.system.lfs import find_lfs_pointer

Rewriting = Callable[[bytes], bytes]
FixtureDigests = dict[str, str]


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of(value: object) -> str:
    """The same for equal values, whatever the order of their keys."""
    return sha256(msgspec.json.encode(value, order="sorted", enc_hook=str))


def text_digest(path: Path) -> str:
    """For settings and code, whose line ends git may change and the harness does not mark."""
    return sha256(with_lf(path.read_bytes()) if path.is_file() else b"")


def code_digests(root: Path, files: Iterable[Path]) -> dict[str, str]:
    return {path.relative_to(root).as_posix(): text_digest(path) for path in sorted(set(files))}


def with_lf(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n")


def with_crlf(content: bytes) -> bytes:
    return with_lf(content).replace(b"\n", b"\r\n")


def only_line_ends_differ(path: Path, digest: str) -> bool:
    return any(measure(path, rewriting)[0] == digest for rewriting in (with_lf, with_crlf))


def measure_case(root: Path, case: Case) -> tuple[str, int]:
    """The case's digest and its size in bytes."""
    if case.path is None or case.line is not None:
        content = (case.line or "").encode()
        return sha256(content), len(content)
    digest, size = measure(root / case.path)
    if not case.attachments:
        return digest, size
    sent = [measure(root / path) for _, path in case.attachments]
    return digest_of([digest, *(each for each, _ in sent)]), size + sum(each for _, each in sent)


def measure(path: Path, rewriting: Rewriting | None = None) -> tuple[str, int]:
    try:
        return _measure(path, rewriting)
    except (OSError, RecursionError) as error:
        raise ConfigError(f"{path}: cannot be read ({error}). Repair or remove it.") from None


def _measure(path: Path, rewriting: Rewriting | None) -> tuple[str, int]:
    if path.is_dir():
        parts = {os.fsencode(child.name): _measure(child, rewriting) for child in path.iterdir()}
        # git does not keep empty folders, so they must not count.
        listed = sorted((name, part[0]) for name, part in parts.items() if part[0] != _EMPTY_FOLDER)
        listing = b"".join(b"%s\0%s\n" % (name, digest.encode()) for name, digest in listed)
        return sha256(b"folder\n" + listing), sum(size for _, size in parts.values())
    if not path.is_file():
        raise OSError(f"{path.name} is not a plain file")
    if rewriting is not None:
        return sha256(rewriting(path.read_bytes())), path.stat().st_size
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest(), file.tell()


_EMPTY_FOLDER = sha256(b"folder\n")


class SuiteFixtures:
    """A suite's fixture digests. Files that every case shares are read once."""

    def __init__(self, root: Path, suite: Suite) -> None:
        self._root = root
        self._suite = suite
        self._per_case = any("{case}" in entry for entry in suite.fixtures)
        self._known: dict[Path, str] = {}

    def of(self, case_id: str) -> FixtureDigests:
        return self._read(case_id) if self._per_case else self._shared

    def places(self, case_id: str) -> list[str]:
        return [self._name(place) for place in fixture_places(self._root, self._suite, case_id)]

    @cached_property
    def _shared(self) -> FixtureDigests:
        return self._read("")

    def _read(self, case_id: str) -> FixtureDigests:
        files = fixture_files(self._root, self._suite, case_id)
        self._known |= {file: measure(file)[0] for file in files if file not in self._known}
        return {self._name(file): self._known[file] for file in files}

    def _name(self, path: Path) -> str:
        return os.path.relpath(path, self._root)


def lfs_pointer_of(root: Path, case: Case, fixtures: SuiteFixtures) -> str:
    """The first of a case's files and fixtures that Git LFS has not fetched, if there is one."""
    own = [case.path] if case.path and case.line is None else []
    own += [path for _, path in case.attachments]
    found = (find_lfs_pointer(os.path.join(root, name)) for name in (*own, *fixtures.of(case.id)))
    return next((os.path.relpath(path, root) for path in found if path), "")
