"""`harness record`: run the legacy side against the real servers, and freeze what they say."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field

from harness.cloud import (
    Destination,
    Draft,
    FileDraft,
    RecordingTap,
    RefusedError,
    Replay,
    Secrets,
    request_line,
    validate_fixtures,
)
from harness.config import Project, Selection, Suite, list_cases, narrow, select_suites
from harness.errors import ConfigError, ToolingError
from harness.frozen import keep_line_ends
from harness.model import Case, Outcome
from harness.sides import Runner
from harness.system.atomic_files import write_whole
from harness.system.scratch import scratch_folder
from harness.wording import counted

_NAMED_FILES = 5
_STDERR_LINES = 3


@dataclass
class Recorded:
    files: list[FileDraft] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    """Why each case that was left out was left out."""
    exit_code: int = 0


def record(
    project: Project,
    selection: Selection,
    reason: str = "",
    redact: Iterable[str] = (),
    progress: Callable[[int, int, int], None] | None = None,
) -> Recorded:
    """A case that fails is left out, so that the others need not be paid for again."""
    selected = _select(project, selection)
    recorder = _Recording(project, Secrets(redact))
    done, total = 0, sum(map(len, selected.values()))
    for name, cases in selected.items():
        suite = project.suites[name]
        with (
            scratch_folder() as scratch,
            closing(Replay(project.root, suite, scratch)) as replay,
        ):
            tap = RecordingTap(replay, recorder.secrets)
            with closing(Runner(project, suite, "legacy", scratch, tap)) as runner:
                for case in cases:
                    recorder.take(case, runner.run(case), tap, replay)
                    done += 1
                    if progress:
                        progress(done, len(recorder.result.failures), total)
    return recorder.finish(reason, [project.suites[name] for name in selected])


def _select(project: Project, selection: Selection) -> dict[str, list[Case]]:
    """Whatever can be refused is refused here, before any request costs money."""
    suites = [suite for suite in select_suites(project, selection) if suite.fixtures]
    if not suites:
        raise ConfigError(
            'no selected suite has fixtures. Add `fixtures = "fixtures/NAME/{case}.json"` to it.'
        )
    selected = narrow({suite.name: list_cases(project.root, suite) for suite in suites}, selection)
    for name, cases in selected.items():
        suite = project.suites[name]
        if suite.legacy is None:
            raise ConfigError(
                f"suite {name} has no legacy side to record. Give it one, or leave the suite out."
            )
        validate_fixtures(project.root, suite, [case.id for case in cases])
        for case in cases:
            Destination.of(project.root, suite, case.id)
    return selected


class _Recording:
    def __init__(self, project: Project, secrets: Secrets) -> None:
        self.secrets = secrets
        self._root = project.root
        self._draft = Draft(project.root, secrets)
        self.result = Recorded()

    def take(self, case: Case, outcome: Outcome, tap: RecordingTap, replay: Replay) -> None:
        name, calls = f"{case.suite}/{case.id}", tap.take_calls()
        if problem := self._problem(outcome):
            self._fail(name, problem, ToolingError.exit_code)
        elif not calls:
            self.result.notes.append(f"{name} made no request.")
        else:
            destination = Destination.of(self._root, replay.suite, case.id)
            try:
                self._draft.add(name, destination, replay.fixtures.library(case.id), calls)
            except RefusedError as error:
                self._fail(name, str(error), error.exit_code)
                return
            self.result.notes += dict.fromkeys(
                f"{name} got status {response.status} for {request_line(request, self.secrets)}."
                for request, response in calls
                if response.status >= 400
            )

    def _problem(self, outcome: Outcome) -> str:
        if outcome.traffic and outcome.traffic.misses:
            return outcome.traffic.misses[0]
        if outcome.status != "error":
            return ""
        last_words = outcome.stderr.strip().splitlines()[-_STDERR_LINES:]
        return "\n    ".join([f"legacy {outcome.problem}", *last_words])

    def _fail(self, name: str, problem: str, exit_code: int) -> None:
        self.result.failures.append(f"{name} was not recorded: {problem}")
        self.result.exit_code = min(self.result.exit_code or exit_code, exit_code)

    def finish(self, reason: str, suites: list[Suite]) -> Recorded:
        result = self.result
        result.files = list(self._draft.files.values())
        result.notes = list(map(self.secrets.hide, result.notes))
        result.failures = list(map(self.secrets.hide, result.failures))
        if not result.files and not result.failures:
            raise ToolingError(
                "no request reached the proxy, so nothing was recorded. A client that ignores "
                'HTTPS_PROXY needs `network = "blocked"`. Under `network = "proxy"`, a server on '
                'this machine needs `legacy.env.NO_PROXY = ""`.'
            )
        contents = self._draft.to_write(reason)
        _require_reason(
            [file.label for file in result.files if file.before and file.changed], reason
        )
        for path, content in contents.items():
            write_whole(path, content)
        if contents:
            keep_line_ends(self._root, suites)
        return result


def _require_reason(replaced: list[str], reason: str) -> None:
    if replaced and not reason:
        named = ", ".join(replaced[:_NAMED_FILES]) + (", …" if len(replaced) > _NAMED_FILES else "")
        raise ConfigError(
            f"{counted(len(replaced), 'fixture')} would change ({named}), so nothing was written. "
            'Say why with --reason "…".'
        )
