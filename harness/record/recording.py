"""Running each case against the real servers, and writing the fixtures that hold up."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from msgspec.structs import replace

from harness.cloud import (
    Destination,
    Draft,
    FileDraft,
    RecordingTap,
    RefusedError,
    RehearsalTap,
    Replay,
    Secrets,
    Take,
    Wishes,
    request_line,
    validate_fixtures,
)
from harness.config import Project, Selection, Suite, asked_for, list_cases, narrow, select_suites
from harness.errors import ConfigError, ToolingError
from harness.frozen import keep_line_ends
from harness.model import Case, Outcome
from harness.record.checking import Checker, failure_of
from harness.sides import Runner
from harness.system.atomic_files import write_whole
from harness.system.scratch import scratch_folder
from harness.wording import counted

_NAMED_FILES = 5


@dataclass
class Recorded:
    """What `harness record` wrote, and what it has to say of the cases."""

    files: list[FileDraft] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    """Why each case that was left out was left out."""
    exit_code: int = 0


def record(
    project: Project,
    selection: Selection,
    wishes: Wishes,
    reason: str = "",
    redact: Iterable[str] = (),
    progress: Callable[[int, int, int], None] | None = None,
) -> Recorded:
    """A case that fails is left out, so that the others need not be paid for again."""
    selected = _select(project, selection)
    recorder = _Recorder(project, Secrets(redact), wishes)
    done, total = 0, sum(map(len, selected.values()))
    for name, cases in selected.items():
        with _staged(project, project.suites[name], recorder.secrets) as stage:
            for case in cases:
                recorder.take(case, stage)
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


@dataclass(frozen=True)
class _Stage:
    """One suite's legacy side, once with the real servers and once with the recording."""

    replay: Replay
    tap: RecordingTap
    live: Runner
    checker: Checker


@contextmanager
def _staged(project: Project, suite: Suite, secrets: Secrets) -> Iterator[_Stage]:
    with (
        scratch_folder() as scratch,
        closing(Replay(project.root, suite, scratch)) as replay,
    ):
        tap, rehearsal = RecordingTap(replay, secrets), RehearsalTap(replay, secrets)
        # What legacy logs and asks while it waits for real servers need not come again in a replay.
        plain = replace(suite, observe=tuple({"files"} & {*asked_for(suite)}))
        with (
            closing(Runner(project, plain, "legacy", scratch, tap, run=str(scratch))) as live,
            closing(
                Runner(project, plain, "legacy", scratch, rehearsal, run=str(scratch))
            ) as again,
        ):
            yield _Stage(replay, tap, live, Checker(project, suite, again, rehearsal, secrets))


class _Recorder:
    def __init__(self, project: Project, secrets: Secrets, wishes: Wishes) -> None:
        self.secrets = secrets
        self._root = project.root
        self._draft = Draft(project.root, secrets, wishes)
        self.result = Recorded()

    def take(self, case: Case, stage: _Stage) -> None:
        outcome = stage.live.run(case)
        name, calls = f"{case.suite}/{case.id}", stage.tap.take_calls()
        destination = Destination.of(self._root, stage.replay.suite, case.id)
        # Even for a case that failed, since its last words may quote a secret of a response.
        take = self._draft.write_down(destination, stage.replay.fixtures.library(case.id), calls)
        if problem := failure_of(outcome):
            self._fail(name, problem, ToolingError.exit_code)
        elif not calls:
            self.result.notes.append(f"{name} made no request.")
        elif refusal := self._keep(name, case, take, outcome, stage.checker):
            self._fail(name, refusal, RefusedError.exit_code)
        else:
            self.result.notes += dict.fromkeys(
                f"{name} got status {response.status} for {request_line(request, self.secrets)}."
                for request, response in calls
                if response.status >= 400
            )

    def _keep(self, name: str, case: Case, take: Take, live: Outcome, checker: Checker) -> str:
        """Adds the case to the draft, or says why not."""
        # A secret that is left will stop the whole recording, with better words than a replay's.
        leaks = self._draft.secret_in(take.exchanges())
        if not leaks and (objection := checker.objection(case, take, live)):
            return objection
        try:
            self._draft.add(name, take)
        except RefusedError as error:
            return str(error)
        return ""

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
