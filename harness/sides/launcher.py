"""The folder and the environment in which a side's processes start."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from harness.config import Project, Suite, asked_for
from harness.model import Traffic
from harness.sides.case_folder import CaseFolder, InputError
from harness.sides.file_traits import UMASK
from harness.sides.hooks import Hook, with_hook
from harness.sides.location import Location, varies
from harness.sides.placeholders import fill_text
from harness.sides.watch import Watch


class TrafficLog(Protocol):
    @property
    def traffic(self) -> Traffic: ...


class NetworkTap(Protocol):
    """Stands between a side and the network."""

    def wire(self, argv: list[str], env: dict[str, str]) -> tuple[list[str], dict[str, str]]: ...

    def serving(self, case_id: str) -> AbstractContextManager[TrafficLog]: ...


class Launcher:
    """What every driver is given. `varied` overrides the fixed variables."""

    def __init__(
        self,
        project: Project,
        suite: Suite,
        location: Location,
        scratch: str,
        tap: NetworkTap | None,
        varied: Mapping[str, str],
    ) -> None:
        self.suite = suite
        self.location = location
        self.scratch = scratch
        self.cwd = location.cwd
        self.cwd_varies = varies(location.side.cwd)
        self.env = location.environment(varied) | {"TMPDIR": f"{scratch}/tmp"}
        self.case_variables = {key: text for key, text in location.side.env.items() if varies(text)}
        self.watch = Watch(project.root, location, Path(scratch)) if location.export else None
        self.umask = UMASK if "files" in asked_for(suite) else -1
        """For `Popen`, which takes -1 for the harness's own."""
        self.hook: Hook = {}
        """What starts in the side's own Python processes, and not in those of its steps."""
        self._tap = tap
        os.mkdir(self.env["TMPDIR"])

    def wire(self, argv: list[str], own: dict[str, str]) -> tuple[list[str], dict[str, str]]:
        """The command line and the whole environment to start a process with."""
        env = with_hook(self.env | own, self.hook) if self.hook else self.env | own
        if self.watch is not None:
            env = self.watch.wire(env)
        return (argv, env) if self._tap is None else self._tap.wire(argv, env)

    def cwd_for(self, case: CaseFolder) -> Path:
        if not self.cwd_varies:
            return self.cwd
        cwd = self.location.root / fill_text(self.location.side.cwd, case.lookup_exact)
        if not cwd.is_dir():
            raise InputError(f"its cwd `{self.location.side.cwd}` is not a folder for this case")
        return cwd

    def variables_for(self, case: CaseFolder) -> dict[str, str]:
        own = {key: fill_text(text, case.lookup_exact) for key, text in self.case_variables.items()}
        if self.suite.baseline == "expected":
            own["HARNESS_SEED"] = str(case.seed)
        return own | {"TMPDIR": case.tmp}
