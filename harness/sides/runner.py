"""One side of one suite, ready to run case after case."""

import os
import re
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from harness.config import Project, Suite
from harness.errors import ConfigError, PrerequisiteError, UnreadableError
from harness.formats import as_plain_json
from harness.model import DATABASE_OUTPUT, Case, Cause, Outcome, Output, SideName
from harness.sides.case_folder import CaseFolder, InputError
from harness.sides.command import CommandDriver
from harness.sides.database import SideDatabase
from harness.sides.dimensions import own_dimensions
from harness.sides.driver import Driver
from harness.sides.ending import Ending
from harness.sides.file_traits import Traits, describe_files, give_plain_modes
from harness.sides.footprint import Footprint
from harness.sides.function import FunctionDriver
from harness.sides.launcher import Launcher, NetworkTap
from harness.sides.location import is_own_code, locate
from harness.sides.observing import Observer, describe_requests
from harness.sides.outputs import read_folder
from harness.sides.service.stand_ins import without_secrets
from harness.sides.steps import StepError, Steps, taking_turns
from harness.sides.tokens import PathTokens
from harness.system.disk import require_room
from harness.system.folders import Folders
from harness.system.plugins import DRIVER_PLUGINS, load_plugin
from harness.vcs.git import repository_around

_DRIVERS: dict[str, type[Driver]] = {"command": CommandDriver, "function": FunctionDriver}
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
    """Two runners share no process. `varied` overrides the fixed variables.

    Those that are given one `run` share their builds.
    """

    def __init__(
        self,
        project: Project,
        suite: Suite,
        side_name: SideName,
        scratch: Path,
        tap: NetworkTap | None = None,
        varied: Mapping[str, str] | None = None,
        *,
        run: str = "",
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
        self.steps = Steps(self._launcher, project.root, run or self._scratch)
        self._observer = Observer(suite, self.driver.observes, self._tokens)
        self._database = side.database and SideDatabase(self._launcher, project.root, run)

    def run(self, case: Case) -> Outcome:
        outcome = self._observed(case)
        outcome = self._database.hidden_in(outcome) if self._database else outcome
        if outcome.status == "ok":
            return outcome
        # Notes and errors quote its last words. What `observe` compares is among the outputs.
        return replace(outcome, stderr=without_secrets(outcome.stderr))

    def _observed(self, case: Case) -> Outcome:
        if self._tap is None:
            outcome, seen = self._run(case)
        else:
            with self._tap.serving(case.id) as log:
                outcome, seen = self._run(case)
            outcome = replace(outcome, traffic=log.traffic)
            seen["requests"] = describe_requests(outcome.traffic)
        try:
            outcome = self._observer.add(outcome, seen)
        except UnreadableError as error:
            return _failed(error)
        if self.watch is not None and outcome.status == "error":
            return replace(outcome, problem=outcome.problem + self.watch.missing)
        return outcome

    def close(self) -> None:
        try:
            self.driver.close()
        finally:
            if self._database:
                self._database.close()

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
        return self.location.export or repository_around(root) or root

    @cached_property
    def _own_dimensions(self) -> dict[str, str]:
        return own_dimensions(self._launcher, self._tokens)

    def _run(self, case: Case) -> tuple[Outcome, dict[str, bytes]]:
        """The outcome, and by name in `observe` what else was seen."""
        folder = self._folders.take()
        case_folder = CaseFolder(
            folder, self._root, self.location, case, self._suite.baseline == "expected"
        )
        try:
            self.steps.require_build()
            with ExitStack() as execution:
                if self._suite.serial:
                    execution.enter_context(taking_turns(self._root, f"suite-{self._suite.name}"))
                if self._suite.in_place:
                    self._copy_to_output(case_folder)
                if self._database:
                    execution.enter_context(self._database.provided_to(case_folder))
                ending, footprint = self._between_steps(case_folder)
                return self._outcome(ending, footprint, case_folder)
        except (InputError, StepError, PrerequisiteError, UnreadableError) as error:
            return _failed(error), {}
        finally:
            # A process that outlives its case could still write to its cwd under the new name.
            self._folders.give_back(folder, reuse=not self._launcher.cwd_varies)
            if self.watch is not None:
                self.watch.read_log()

    def _copy_to_output(self, case_folder: CaseFolder) -> None:
        copy = case_folder.make_output(in_place=True)
        if self._observer.compares_files:
            give_plain_modes(copy)

    def _between_steps(self, case_folder: CaseFolder) -> tuple[Ending, Footprint]:
        """Where the side fails and then `teardown` does, the first failure is the one to tell."""
        succeeded, in_place = False, self._suite.in_place
        try:
            was_set_up = self.steps.set_up(case_folder)
            before = Footprint.of(case_folder, in_place=in_place) if was_set_up else None
            if self._database:
                self._database.note_seeded(was_set_up=was_set_up)
            if not self._started:
                self.driver.start()
                self._started = True
            ending = self.driver.run(case_folder)
            succeeded = self._status(ending) != "error"
            if self._database and succeeded and ending.name != "timeout":
                ending = replace(ending, database=self._database.dump())
            after = Footprint.of(case_folder, in_place=in_place)
            footprint = after.since(before) if before else after
            refused = self._status(ending) == "rejected" and ending.name != "timeout"
            if refused and (self._suite.teardown or self.location.side.teardown):
                footprint = footprint.before_teardown(case_folder)
            return ending, footprint
        finally:
            try:
                self.steps.tear_down(case_folder)
            except StepError:
                if succeeded:
                    raise

    def _outcome(
        self, ending: Ending, footprint: Footprint, case_folder: CaseFolder
    ) -> tuple[Outcome, dict[str, bytes]]:
        if self._suite.in_place and (footprint.written or footprint.lost):
            return Outcome(status="error", ending="", problem=_WRONG_COPY), {}
        status, seen = self._status(ending), dict(ending.observed)
        require_room(self._scratch, "" if status == "ok" else ending.stderr)
        outputs: dict[str, Output] = {}
        if status == "ok":
            outputs, traits = self._outputs(ending, case_folder)
            if self._observer.looks_at_files:
                seen["files"] = describe_files(traits, outputs)
        elif dumped := footprint.written_by_teardown(case_folder):
            files, _ = self._outputs(replace(ending, result=None), case_folder)
            outputs = {name: content for name, content in files.items() if name in dumped}
        if ending.database is not None:  # Even after a refusal, which may leave half its work.
            if DATABASE_OUTPUT in outputs:
                raise UnreadableError(f"has an output named {DATABASE_OUTPUT}; rename it")
            outputs[DATABASE_OUTPUT] = self._tokens.applied_to(
                self.driver.hidden_in(ending.database)
            )
        outcome = Outcome(
            status=status,
            ending=ending.name,
            by=self.location.side.kind,
            outputs=outputs,
            problem=ending.problem if status == "error" else "",
            command=tuple(map(self._with_tokens, ending.command)),
            stdout=self._with_tokens(ending.stdout),
            stderr=self._with_tokens(ending.stderr),
            seconds=ending.seconds,
            processor_seconds=ending.processor_seconds,
            requests=ending.requests,
            changed=tuple(footprint.changed),
            stray_file=footprint.stray_file,
        )
        return outcome, seen

    def _with_tokens(self, text: str) -> str:
        return text and self._tokens.apply(text.encode(errors="backslashreplace")).decode()

    def _status(self, ending: Ending) -> Literal["ok", "rejected", "error"]:
        if ending.finished and int(ending.name) in self._suite.ok_codes:
            return "ok"
        names = (ending.name, *ending.aliases)
        refused = ending.name and any(str(reject) in names for reject in self._suite.rejects)
        return "rejected" if refused and not never_started(ending.stderr) else "error"

    def _outputs(self, ending: Ending, case_folder: CaseFolder) -> tuple[dict[str, Output], Traits]:
        folder, links = case_folder.output, self._observer.compares_files
        outputs, traits = read_folder(folder, self._scratch, links=links) if folder else ({}, {})
        outputs = {name: self.driver.hidden_in(content) for name, content in outputs.items()}
        for name, content in ending.outputs.items():
            if name in outputs:
                raise UnreadableError(f"wrote {name}, which is also the name of a response")
            outputs[name] = Output(content)
        if ending.result and ending.result_name and self._suite.baseline == "expected":
            ending = replace(ending, result=as_plain_json(ending.result), result_name=None)
        if ending.result is not None:
            name = self._result_name(ending)
            if name not in outputs:
                outputs[name] = Output(ending.result, field_names=ending.field_names)
            elif not Output(ending.result).is_blank:
                raise UnreadableError(
                    f"wrote {name}, which is also the name of its result; set `result` to another"
                )
        return {name: self._tokens.applied_to(content) for name, content in outputs.items()}, traits

    def _result_name(self, ending: Ending) -> str:
        if ending.result_name:
            return ending.result_name
        if isinstance(self._suite.result, str):
            return self._suite.result
        is_json = ending.result_is_json or self._suite.baseline == "expected"
        return "result.json" if is_json else "result.txt"


def never_started(stderr: str) -> bool:
    """Whether an interpreter says that it could not load the program, which is no refusal."""
    return _NEVER_STARTED.search(stderr) is not None


def _failed(error: Exception) -> Outcome:
    """The outcome of an execution that could not be made or read."""
    if isinstance(error, InputError):
        return Outcome(status="error", ending="", problem=f"could not start: {error}")
    if isinstance(error, StepError):
        return Outcome(
            status="error", ending="", cause=error.cause, problem=str(error), stderr=error.printed
        )
    missing = isinstance(error, PrerequisiteError)
    cause = Cause.PREREQUISITE_MISSING if missing else Cause.OUTPUT_UNREADABLE
    return Outcome(status="error", cause=cause, problem=str(error))


def _driver_class(kind: str) -> type[Driver]:
    if kind == "service":
        from harness.sides.service.driver import ServiceDriver

        return ServiceDriver
    found = _DRIVERS.get(kind) or load_plugin(DRIVER_PLUGINS, kind)
    if not (isinstance(found, type) and issubclass(found, Driver)) or found.__abstractmethods__:
        raise ConfigError(f"the plugin for `{kind}` is not a `Driver` with `run`. Correct it.")
    return found
