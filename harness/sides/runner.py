"""One side of one suite, ready to run case after case."""

import os
import re
import tempfile
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from harness.config import Project, Suite
from harness.errors import ConfigError, PrerequisiteError, UnreadableError
from harness.model import Case, Cause, Outcome, Output, SideName
from harness.sides.case_folder import CaseFolder, InputError
from harness.sides.command import CommandDriver, run_command
from harness.sides.driver import Driver
from harness.sides.ending import Ending
from harness.sides.function import FunctionDriver
from harness.sides.launcher import Launcher, NetworkTap
from harness.sides.location import fixed_variables, is_own_code, locate
from harness.sides.outputs import PathTokens, read_folder
from harness.system.disk import require_room
from harness.system.folders import Folders
from harness.system.plugins import DRIVER_PLUGINS, load_plugin

_DRIVERS: dict[str, type[Driver]] = {"command": CommandDriver, "function": FunctionDriver}
_LEFT_BY_READERS = ("-shm", "-wal", "-journal")
_PROBE_SECONDS = 60.0
_WRONG_COPY = "updated {input}, which is not compared; under `in_place`, pass it {output}"
# An interpreter that cannot find its script or a library exits with a code that `rejects` may list.
_NEVER_STARTED = re.compile(
    r"^(?:ModuleNotFoundError|ImportError): .*\s*\Z"
    r"|^\S*python\S*: (?:can't open file|No module named) "
    r"|^Error(?: \[ERR_MODULE_NOT_FOUND])?: Cannot find (?:module|package) '"
    r"|^Error: (?:Could not find or load main class|Unable to access jarfile) "
    r"|^Can't (?:open perl script |locate \S+ in @INC)",
    re.MULTILINE,
)


class Runner:
    """Two runners share no process. `varied` overrides the fixed variables."""

    def __init__(
        self,
        project: Project,
        suite: Suite,
        side_name: SideName,
        scratch: Path,
        tap: NetworkTap | None = None,
        varied: Mapping[str, str] | None = None,
    ) -> None:
        side = suite.side(side_name)
        if side is None:
            raise ConfigError(
                f"[suite.{suite.name}] has no legacy side to run. "
                "Give it `legacy.command` or `legacy.function`, or leave the suite out."
            )
        self.location = location = locate(project, side)
        self._root = project.root
        self._suite = suite
        self._tap = tap
        self._scratch = os.path.realpath(tempfile.mkdtemp(prefix="side-", dir=scratch))
        self._folders = Folders(self._scratch)
        self._launcher = Launcher(project, suite, location, self._scratch, tap, varied or {})
        self._tokens = PathTokens(self._scratch, str(location.cwd), str(location.root))
        self._started = False
        self.watch = self._launcher.watch
        self.driver = _driver_class(side.kind)(self._launcher)

    def run(self, case: Case) -> Outcome:
        if self._tap is None:
            outcome = self._run(case)
        else:
            with self._tap.serving(case.id) as log:
                outcome = self._run(case)
            outcome = replace(outcome, traffic=log.traffic)
        if self.watch is not None and outcome.status == "error":
            return replace(outcome, problem=outcome.problem + self.watch.missing)
        return outcome

    def close(self) -> None:
        self.driver.close()

    def dimensions(self) -> dict[str, str]:
        """The child's environment, as far as it is known by now."""
        return self._own_dimensions | (self.driver.identity().dimensions or {})

    def loaded_code(self) -> tuple[str, ...]:
        """The repository's files that the side has loaded so far, from the project's root."""
        root, files = self.location.root, self.driver.identity().files
        top = self._repository
        near = (
            file for file in files if file.startswith(f"{top}/") and "site-packages" not in file
        )
        return tuple(sorted(os.path.relpath(f, root) for f in near if is_own_code(Path(f), top)))

    @cached_property
    def _repository(self) -> Path:
        root = self.location.root
        tops = (folder for folder in (root, *root.parents) if (folder / ".git").exists())
        return self.location.export or next(tops, root)

    @cached_property
    def _own_dimensions(self) -> dict[str, str]:
        pinned = {
            name: self._launcher.case_variables.get(name, self._launcher.env[name])
            for name in fixed_variables(0)
        }
        probed = {name: self._probe(argv) for name, argv in self.location.side.probes.items()}
        return {f"pins.{name}": value for name, value in pinned.items()} | {
            f"probes.{name}": value for name, value in probed.items() if value
        }

    def _probe(self, command: tuple[str, ...] | str) -> str | None:
        folder = tempfile.mkdtemp(dir=self._scratch)
        ending = run_command(
            [self.location.fixed(word) for word in command],
            cwd=self._launcher.cwd,
            env=self._launcher.env | {"TMPDIR": f"{folder}/"},
            stdin=None,
            timeout=_PROBE_SECONDS,
            scratch=folder,
        )
        if ending.name != "0":
            return None
        printed = (ending.result or b"") + ending.stderr.encode()
        return self._tokens.apply(printed).decode(errors="replace").strip()

    def _run(self, case: Case) -> Outcome:
        folder = self._folders.take()
        case_folder = CaseFolder(
            folder, self._root, self.location, case, self._suite.baseline == "expected"
        )
        try:
            if self._suite.in_place:
                case_folder.make_output(in_place=True)
            if not self._started:
                self.driver.start()
                self._started = True
            ending = self.driver.run(case_folder)
            return self._observed(ending, case_folder)
        except InputError as error:
            return Outcome(status="error", ending="", problem=f"could not start: {error}")
        except PrerequisiteError as error:
            return Outcome(status="error", cause=Cause.PREREQUISITE_MISSING, problem=str(error))
        except UnreadableError as error:
            return Outcome(status="error", cause=Cause.OUTPUT_UNREADABLE, problem=str(error))
        finally:
            # A process that outlives its case could still write to its cwd under the new name.
            self._folders.give_back(folder, reuse=not self._launcher.cwd_varies)
            if self.watch is not None:
                self.watch.read_log()

    def _observed(self, ending: Ending, case_folder: CaseFolder) -> Outcome:
        """The outcome, with what the side did to its copies of the case, and beside them."""
        written = case_folder.written_in("input")
        if self._suite.in_place and (written or case_folder.lost_from("input")):
            return Outcome(status="error", ending="", problem=_WRONG_COPY)
        # Before the outputs are collected, which takes large files away.
        changed = case_folder.changed_files() if self._suite.in_place else ()
        outcome = self._outcome(ending, case_folder)
        written = [name for name in written if not name.endswith(_LEFT_BY_READERS)]
        stray = f"{written[0]} in the folder of {{input}}" if written else case_folder.stray()
        return replace(outcome, changed=changed, stray_file=ascii(stray)[1:-1])

    def _outcome(self, ending: Ending, case_folder: CaseFolder) -> Outcome:
        status = self._status(ending)
        require_room(self._scratch, "" if status == "ok" else ending.stderr)
        return Outcome(
            status=status,
            ending=ending.name,
            by=self.location.side.kind,
            outputs=self._outputs(ending, case_folder) if status == "ok" else {},
            problem=ending.problem if status == "error" else "",
            stderr=ending.stderr and self._tokens.apply(ending.stderr.encode()).decode(),
            seconds=ending.seconds,
        )

    def _status(self, ending: Ending) -> Literal["ok", "rejected", "error"]:
        if ending.finished and int(ending.name) in self._suite.ok_codes:
            return "ok"
        names = (ending.name, *ending.aliases)
        refused = ending.name and any(str(reject) in names for reject in self._suite.rejects)
        return "rejected" if refused and not _NEVER_STARTED.search(ending.stderr) else "error"

    def _outputs(self, ending: Ending, case_folder: CaseFolder) -> dict[str, Output]:
        outputs = read_folder(case_folder.output, self._scratch) if case_folder.output else {}
        if ending.result is not None:
            name = self._result_name(ending)
            if name not in outputs:
                outputs[name] = Output(ending.result)
            elif not Output(ending.result).is_blank:
                raise UnreadableError(
                    f"wrote {name}, which is also the name of its result; set `result` to another"
                )
        return {name: self._tokens.applied_to(content) for name, content in outputs.items()}

    def _result_name(self, ending: Ending) -> str:
        if isinstance(self._suite.result, str):
            return self._suite.result
        is_json = ending.result_is_json or self._suite.baseline == "expected"
        return "result.json" if is_json else "result.txt"


def _driver_class(kind: str) -> type[Driver]:
    found = _DRIVERS.get(kind) or load_plugin(DRIVER_PLUGINS, kind)
    if not (isinstance(found, type) and issubclass(found, Driver)) or found.__abstractmethods__:
        raise ConfigError(f"the plugin for `{kind}` is not a `Driver` with `run`. Correct it.")
    return found
