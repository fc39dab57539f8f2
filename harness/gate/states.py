"""A project's state in the work tree or at a commit, read without checking the commit out."""

import os
import posixpath
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from harness.config import TOLERANCES, Project, Side, Suite, load_project, require_version
from harness.errors import ConfigError, HarnessError
from harness.frozen import (
    LOCK,
    MANIFEST,
    SNAPSHOTS,
    Lock,
    LockedSuite,
    Manifest,
    Noise,
    SnapshotStore,
    current_lock,
    noise_file,
    read_lock,
    read_noise,
)
from harness.gate.contracts import hard_contracts
from harness.gate.loosening.state import State, SuiteEvidence
from harness.gate.programs import program_of
from harness.gate.renames import new_names, under_both_names, under_new_names
from harness.gate.snapshot_files import CommittedFiles, WorkTreeFiles
from harness.vcs import git
from harness.vcs.history import Branch, NotFetchedError, Objects
from harness.waivers import EXCEPTIONS, Ledger, is_ledger_file, parse_ledger, read_ledger

T = TypeVar("T", bound=msgspec.Struct)


class States:
    """Files are parsed once for each content, so a commit costs only what it changed."""

    def __init__(
        self, project: Project, branch: Branch, objects: Objects, legacy_code: dict[str, set[str]]
    ) -> None:
        self._project = project
        self._branch = branch
        self._objects = objects
        self._configs = [project.config.relative_to(branch.top).as_posix()]
        self._configs += self._former_config()
        self._legacy_code = legacy_code
        """For each suite, the files to watch, relative to the project's root."""
        self._lock_now = read_lock(project.root)
        self._changed = branch.changed(branch.merge_base) | branch.untracked()
        remember: Callable[[Any], Any] = lru_cache(maxsize=4 * len(project.suites) + 8)
        self._stored = remember(self._read_stored)
        self._hard_cases = remember(self._read_hard_cases)
        self._retired = remember(self._read_retired)
        self._settings = lru_cache(maxsize=4)(self._read_settings)
        self._ledger = lru_cache(maxsize=4)(self._read_ledger)
        self._lock = lru_cache(maxsize=3)(lambda found: self._read_stored(found, LOCK, Lock))

    def at(self, commit: str) -> State | None:
        """`None` if the commit has no project."""
        config = self._config_at(commit)
        if config is None:
            return None
        try:
            return self._state(commit, config)
        except ConfigError as error:
            return State(problem=str(error).partition(". ")[0])

    def with_evidence(self, commit: str, state: State | None) -> State | None:
        """Where a commit locked nothing, its corpus says what its cases were."""
        config = self._config_at(commit)
        if not state or not config or all(each.locked for each in state.evidence.values()):
            return state
        with tempfile.TemporaryDirectory() as scratch:
            git.check_out(self._project.root, commit, Path(scratch, "tree"))
            try:
                project = load_project(Path(scratch, "tree", config))
                evidence = {
                    name: replace(
                        each,
                        locked=each.locked or _lock(project, state.former_names.get(name, name)),
                    )
                    for name, each in state.evidence.items()
                }
            except HarnessError as error:
                problem = str(error).partition(". ")[0]
                return State(problem=f"it has no lock, and {problem}")
        return replace(state, evidence=evidence)

    def in_work_tree(self, uncommitted: set[str]) -> State:
        project, folder = self._project, posixpath.dirname(self._configs[0])
        code = self._code(self._branch.head, folder)
        watched = {name for names in self._legacy_code.values() for name in names}
        for name in (name for name in watched if _within(folder, name) in uncommitted):
            code.pop(name, None)
            code |= {name: "uncommitted"} if os.path.lexists(project.root / name) else {}
        evidence = {}
        for name, suite in project.suites.items():
            known = SuiteEvidence(
                locked=self._lock_now.suites.get(name) if self._lock_now else None,
                hard_cases=self._hard_now(suite),
                snapshots=SnapshotStore(project.root / SNAPSHOTS, name).manifest,
                snapshot_files=WorkTreeFiles(project.root / SNAPSHOTS / name),
                noise=read_noise(project.root, name),
                legacy_code=self._own(name, code),
            )
            evidence[name] = self._with_programs(known, suite, lambda path: False)
        return _state_of(project, evidence, read_ledger(project.root), {})

    def _former_config(self) -> list[str]:
        """A project that was moved or renamed is not a new one."""
        branch = self._branch
        if self._config_at(branch.merge_base):
            return []
        names = {"harness.toml", self._project.config.name}
        gone = sorted(branch.changed(branch.merge_base, "--diff-filter=D"))
        named = [path for path in gone if posixpath.basename(path) in names]
        return (named or [path for path in gone if self._had_suites(path)])[:1]

    def _had_suites(self, path: str) -> bool:
        found = path.endswith(".toml") and self._objects.find(self._branch.merge_base, path)
        return bool(found and b"[suite." in self._objects.read(found))

    def _config_at(self, commit: str) -> str | None:
        return next((path for path in self._configs if self._objects.find(commit, path)), None)

    def _state(self, commit: str, config: str) -> State:
        folder = posixpath.dirname(config)

        def find(name: str) -> str | None:
            return self._objects.find(commit, _within(folder, name))

        def stored(name: str, shape: type[T]) -> T | None:
            found: T | None = self._stored(find(name), name, shape)
            return found

        project = self._settings(find(posixpath.basename(config)), find(TOLERANCES))
        lock, code = self._lock(find(LOCK)), self._code(commit, folder)
        names = new_names(project.suites, lock, self._project.suites, self._lock_now)
        evidence = {}
        for name, suite in project.suites.items():
            snapshots, today = f"{SNAPSHOTS}/{name}", names.get(name, name)
            files = find(snapshots)
            known = SuiteEvidence(
                locked=lock.suites.get(name) if lock else None,
                snapshots=stored(f"{snapshots}/{MANIFEST}", Manifest),
                snapshot_files=CommittedFiles(self._objects, files, _within(folder, snapshots))
                if files
                else None,
                noise=under_both_names(stored(noise_file(name), Noise), name, today),
                legacy_code=self._own(today, code),
            )
            known = self._with_contracts(known, tuple(map(find, _contract_files(suite))))
            evidence[today] = self._with_programs(
                known, replace(suite, name=today), lambda path: bool(find(path))
            )
        ledger = self._ledger(find(EXCEPTIONS), _within(folder, EXCEPTIONS))
        return _state_of(project, evidence, ledger, names)

    def _with_contracts(self, known: SuiteEvidence, files: tuple[str | None, ...]) -> SuiteEvidence:
        hard, problem = self._hard_cases(files)
        if problem and known.locked:
            hard = frozenset(known.locked.cases)
        return replace(known, hard_cases=hard, contracts_unread=problem)

    def _with_programs(
        self, known: SuiteEvidence, suite: Suite, had: Callable[[str], bool]
    ) -> SuiteEvidence:
        if suite.baseline == "expected":
            return known
        legacy = program_of(self._project, suite.legacy or self._retired(suite.name), had)
        if legacy and (suite.legacy is None or suite.legacy.ref is not None):
            # Its files here are mere leftovers, and the rewrite may take their place.
            file = _within(posixpath.dirname(self._configs[0]), legacy.file)
            legacy = None if file in self._changed else legacy
        rewrite = program_of(self._project, suite.rewrite, had)
        return replace(known, legacy_program=legacy, rewrite_program=rewrite)

    def _read_retired(self, name: str) -> Side | None:
        """The last legacy side that a suite had before the pull request, under whatever name."""
        later = self._project.suites
        for commit in self._branch.earlier_changes(self._configs):
            config = self._config_at(commit)
            with suppress(HarnessError):
                found = config and self._objects.find(commit, config)
                suites = self._settings(found, None).suites
                former = {now: then for then, now in new_names(suites, None, later, None).items()}
                name, later = former.get(name, name), suites
                suite = suites.get(name)
                if suite is None or suite.legacy:
                    return suite.legacy if suite else None
        return None

    def _code(self, commit: str, folder: str) -> dict[str, str]:
        names = {_within(folder, n): n for names in self._legacy_code.values() for n in names}
        ids = self._branch.object_ids(commit, [p for p in names if not p.startswith("../")])
        return {names[path]: found for path, found in ids.items() if path in names}

    def _own(self, suite: str, code: dict[str, str]) -> dict[str, str]:
        return {name: code[name] for name in self._legacy_code.get(suite, ()) if name in code}

    def _hard_now(self, suite: Suite) -> frozenset[str]:
        files = (self._project.root / name for name in _contract_files(suite))
        return frozenset(case for file in files for case in hard_contracts(file.read_bytes()))

    def _read_hard_cases(self, files: tuple[str | None, ...]) -> tuple[frozenset[str], str]:
        """The hard contracts, and why they are not known."""
        try:
            contents = [self._objects.read(file) for file in files if file]
        except NotFetchedError as error:
            return frozenset(), str(error)
        return frozenset(case for content in contents for case in hard_contracts(content)), ""

    def _read_settings(self, config: str | None, tolerances: str | None) -> Project:
        with tempfile.TemporaryDirectory() as scratch:
            for name, found in (("harness.toml", config), (TOLERANCES, tolerances)):
                if found is not None:
                    Path(scratch, name).write_bytes(self._objects.read(found))
            return load_project(scratch)

    def _read_stored(self, found: str | None, name: str, shape: type[T]) -> T | None:
        if found is None:
            return None
        try:
            content = self._objects.read(found).removeprefix(b"\xef\xbb\xbf")
            value = msgspec.json.decode(content, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise ConfigError(f"{name}: {error}") from None
        require_version({"version": getattr(value, "version", None)}, name)
        return value

    def _read_ledger(self, folder: str | None, path: str) -> Ledger:
        files = self._branch.object_ids(folder, ["."]) if folder else {}
        return parse_ledger(
            {
                name: self._objects.read(found, f"{path}/{name}").decode("utf-8-sig", "replace")
                for name, found in files.items()
                if is_ledger_file(name)
            }
        )


def _state_of(
    project: Project, evidence: dict[str, SuiteEvidence], ledger: Ledger, names: dict[str, str]
) -> State:
    """`names` holds today's name for each suite that was renamed since."""
    suites = (replace(suite, name=names.get(name, name)) for name, suite in project.suites.items())
    return State(
        seed=project.seed,
        strict=project.strict,
        suites={suite.name: suite for suite in suites},
        former_names={today: former for former, today in names.items()},
        tolerances=project.tolerances,
        evidence=evidence,
        ledger=under_new_names(ledger, names),
    )


def _within(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name))


def _lock(project: Project, name: str) -> LockedSuite:
    """Of the files alone: an export has no history to look a `ref` up in."""
    suite = project.suites[name]
    plain = {role: replace(side, ref=None) for role, side in suite.sides.items()}
    suites = {name: replace(suite, **plain)}
    return current_lock(replace(project, suites=suites)).suites[name]


def _contract_files(suite: Suite) -> tuple[str, ...]:
    return suite.corpus if suite.baseline == "expected" else ()
