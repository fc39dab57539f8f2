"""The running sides of one suite in one job."""

import os
import shutil
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from msgspec import Struct
from msgspec.structs import replace

from harness.config import Project, Suite
from harness.errors import PrerequisiteError
from harness.formats import paired
from harness.model import Case, Cause, Outcome, SideName, SideRecord, Signs
from harness.pipeline.findings import Findings
from harness.pipeline.shared_state import give_a_past, shares_a_worker
from harness.sides import Runner, locate, wrong_revision

if TYPE_CHECKING:
    from harness.cloud import Replay

_ALONE = -1
"""In place of a repeat's number."""


class Observed(Struct, frozen=True):
    """What a job has learnt about a suite's sides."""

    sides: dict[SideName, SideRecord] = {}
    network: Literal["blocked", "proxy"] | None = None
    signs: Signs = Signs()
    steps: tuple[tuple[float, float], ...] = ()
    """When each `build`, `setup` and `teardown` ran, of those that were not yet told."""
    exports: frozenset[Path] = frozenset()


class Sides:
    """Each runner starts when it is first needed, and stays warm until `close`."""

    def __init__(
        self, project: Project, suite: Suite, scratch: Path, past: Sequence[Case], run: str
    ) -> None:
        """`past` is what a worker that repeats cases runs first."""
        self._past = past
        self._run = run
        self._project = project
        self._suite = suite
        self._scratch = scratch
        self._runners: dict[tuple[SideName, int], Runner] = {}
        self._replay: Replay | None = None

    def require_prerequisites(self) -> None:
        if self._missing:
            raise PrerequisiteError(self._missing)

    def runner(
        self, side: SideName, repeat: int = 0, varied: Mapping[str, str] | None = None
    ) -> Runner:
        if (side, repeat) not in self._runners:
            tap = self._cloud().tap(side) if self._suite.fixtures else None
            suite = replace(self._suite, isolation="case") if repeat == _ALONE else self._suite
            try:
                runner = Runner(
                    self._project, suite, side, self._scratch, tap, varied, run=self._run
                )
            except PrerequisiteError as error:
                self._missing = f"{side}: {error}"
                raise PrerequisiteError(self._missing) from None
            self._runners[side, repeat] = runner
        return self._runners[side, repeat]

    def runner_if_present(self, side: SideName) -> Runner | None:
        try:
            locate(self._project, self._suite.sides[side])
        except PrerequisiteError:
            return None
        return self.runner(side)

    def isolated_rewrite(self) -> Runner:
        """One in which no case sees another's state, whatever the suite's `isolation`."""
        return self.runner("rewrite", _ALONE)

    def execute(
        self,
        findings: Findings,
        side: SideName,
        repeat: int = 0,
        varied: Mapping[str, str] | None = None,
    ) -> Outcome:
        """Runs the findings' case once, and notes in them how that went."""
        is_new = (side, repeat) not in self._runners
        runner = self.runner(side, repeat, varied)
        if is_new and repeat and shares_a_worker(self._suite, side):
            give_a_past(runner, self._past, findings.task.case)
        outcome = runner.run(findings.task.case)
        if side == "rewrite" and self._suite.pairs:
            outcome = replace(outcome, outputs=paired(outcome.outputs, self._suite.pairs))
        findings.note_outcome(side, outcome, ", when run again," if repeat else "")
        if how := wrong_revision(runner, succeeded=outcome.status == "ok"):
            findings.fault(Cause.SAME_CODE, f"{side} {how}")
        return outcome

    def first_runners(self) -> dict[SideName, Runner]:
        """Of the sides that have started, the runner for each one's first run of a case."""
        return {side: runner for (side, repeat), runner in self._runners.items() if not repeat}

    def observed(self) -> Observed:
        firsts = self.first_runners()
        records = {side: self._record(runner) for side, runner in firsts.items()}
        spans = [span for runner in self._runners.values() for span in runner.steps.take_spans()]
        exports = frozenset(filter(None, (runner.location.export for runner in firsts.values())))
        network = self._replay.network if self._replay else None
        return Observed(records, network, steps=tuple(spans), exports=exports)

    def close(self) -> None:
        for runner in self._runners.values():
            runner.close()
        if self._replay is not None:
            self._replay.close()

    @cached_property
    def _missing(self) -> str:
        for name in self._suite.requires:
            path = self._project.root / os.path.expanduser(name)
            if not path.exists() and (os.sep in name or shutil.which(name) is None):
                return f"the suite requires `{name}`, which is not here. Install or create it."
        return ""

    def _cloud(self) -> "Replay":
        from harness.cloud import Replay

        if self._replay is None:
            self._replay = Replay(self._project.root, self._suite, self._scratch)
        return self._replay

    def _record(self, runner: Runner) -> SideRecord:
        identity = runner.driver.identity()
        return SideRecord(
            call=identity.call,
            commit=runner.location.commit,
            loaded_from=identity.file and identity.file.removeprefix(f"{self._project.root}/"),
            code=runner.loaded_code(),
            environments=() if identity.dimensions is None else (runner.dimensions(),),
        )
