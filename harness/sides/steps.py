"""The commands that go with a side: `build`, `setup` and `teardown`."""

import fcntl
import hashlib
import os
import shlex
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

import msgspec

from harness.errors import PrerequisiteError
from harness.model import Cause
from harness.sides.case_folder import CaseFolder
from harness.sides.launcher import Launcher
from harness.sides.location import require_folders
from harness.sides.placeholders import fill_words
from harness.sides.running import run_command
from harness.system.atomic_files import state_folder, write_whole

_BUILD_SECONDS = 3600.0
_KEPT_SECONDS = 7 * 24 * 3600
_LONGEST_TICK_MILLISECONDS = 20


class StepError(Exception):
    """A `build`, `setup` or `teardown` failed."""

    def __init__(self, problem: str, printed: str, cause: Cause = Cause.REPLAY_ERROR) -> None:
        super().__init__(problem)
        self.printed = printed
        self.cause = cause


class Steps:
    """Runs them for one side. All jobs and workers of one `run` share a build."""

    def __init__(self, launcher: Launcher, root: Path, run: str) -> None:
        self._launcher = launcher
        self._side = launcher.location.side
        self._root = root
        self._run = run
        self._spans: list[tuple[float, float]] = []

    def take_spans(self) -> list[tuple[float, float]]:
        """When each ran, by the clock of files. What they write is not the side's doing."""
        spans, self._spans = self._spans, []
        return spans

    def require_build(self) -> None:
        if self._build_failure is not None:
            problem, printed = self._build_failure
            raise StepError(problem, printed, Cause.PREREQUISITE_MISSING)
        if self._side.build:
            require_folders(self._launcher.location, self._launcher.location.pythonpath)

    def set_up(self, case: CaseFolder) -> bool:
        """Returns whether there was anything to run."""
        self._step("setup", self._launcher.suite.setup, case, self._root)
        if self._side.setup:
            self._step("setup", self._side.setup, case, self._launcher.cwd_for(case))
        return bool(self._launcher.suite.setup or self._side.setup)

    def tear_down(self, case: CaseFolder) -> None:
        try:
            if self._side.teardown:
                self._step("teardown", self._side.teardown, case, self._launcher.cwd_for(case))
        finally:
            self._step("teardown", self._launcher.suite.teardown, case, self._root)

    @cached_property
    def _build_failure(self) -> tuple[str, str] | None:
        """The first job to ask builds, and the others wait for its answer."""
        if not self._side.build:
            return None
        location, folder = self._launcher.location, state_folder(self._root, "builds")
        words = [location.fixed(word) for word in self._side.build]
        key = (self._run, words, location.cwd, location.own_variables, location.pythonpath)
        if self._launcher.watch is not None:
            self._launcher.watch.saw_command(words)
        answer = folder / f"{hashlib.sha256(repr(key).encode()).hexdigest()}.json"
        # One at a time, since two targets of one makefile may share their files.
        with taking_turns(self._root, "build"):
            if not answer.exists():
                _forget_old_builds(folder)
                failure = self._failure("build", words, location.cwd, {}, _BUILD_SECONDS)
                write_whole(answer, msgspec.json.encode(failure))
        stored: tuple[str, str] | None
        stored = msgspec.json.decode(answer.read_bytes(), type=tuple[str, str] | None)
        return stored

    def _step(self, key: str, command: Sequence[str] | None, case: CaseFolder, cwd: Path) -> None:
        if command:
            words = fill_words(command, case.lookup_exact)
            own, timeout = self._launcher.variables_for(case), float(self._launcher.suite.timeout)
            if failure := self._failure(key, words, cwd, own, timeout):
                raise StepError(*failure)

    def _failure(
        self, key: str, words: list[str], cwd: Path, own: dict[str, str], timeout: float
    ) -> tuple[str, str] | None:
        """Runs one command. If that fails, what went wrong and the end of what it printed."""
        own = own | {"PWD": str(cwd), "TMPDIR": f"{self._scratch}/"}
        try:
            program = self._launcher.location.program(words[0] if words else "", cwd)
        except PrerequisiteError:
            return f"could not start its `{key}`: `{shlex.join(words[:1])}` was not found", ""
        started = self._next_tick()
        ending = run_command(
            [program, *words[1:]],
            cwd=cwd,
            env=self._launcher.env | own,
            stdin=None,
            timeout=timeout,
            scratch=self._scratch,
            umask=self._launcher.umask,
        )
        self._spans.append((started, self._next_tick()))
        if ending.name == "0":
            return None
        return f"failed in its `{key}`, which {ending.problem}", ending.stdout + ending.stderr

    @cached_property
    def _scratch(self) -> str:
        """Apart from the side's, so that ending a failed step leaves a warm worker alone."""
        return tempfile.mkdtemp(prefix="steps-", dir=os.path.dirname(self._launcher.scratch))

    def _next_tick(self) -> float:
        """A time that parts earlier files from later ones, though their clock is coarse."""
        os.utime(self._scratch)
        before = now = os.stat(self._scratch).st_ctime
        for _ in range(_LONGEST_TICK_MILLISECONDS):
            time.sleep(0.001)
            os.utime(self._scratch)
            if (now := os.stat(self._scratch).st_ctime) != before:
                break
        return now


@contextmanager
def taking_turns(root: Path, name: str) -> Iterator[None]:
    """A block that one process or thread at a time is in, of all that work in this checkout."""
    with (state_folder(root, "turns") / name).open("wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _forget_old_builds(folder: Path) -> None:
    for path in folder.iterdir():
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _KEPT_SECONDS:
                path.unlink()
