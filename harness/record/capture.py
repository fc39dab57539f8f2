"""`harness capture`: a corpus from the calls that the user's own command makes of legacy."""

import json
import os
import subprocess
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from msgspec import Struct, field

from harness.config import LINE_SUFFIXES, Project, Suite, read_text
from harness.errors import ConfigError
from harness.model import Case
from harness.record.naming import content_id
from harness.sides import Runner, capturing_hook, proxied, with_hook, work_tree_location
from harness.system.atomic_files import write_whole
from harness.system.scratch import scratch_folder

_GRACE_SECONDS = 5.0


class Captured(Struct, kw_only=True):
    """The counts that `harness capture` prints. `noun` is `call` or `request`."""

    noun: str
    seen: int = 0
    distinct: int = 0
    new: int = 0
    """The cases that were written."""
    over_limit: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    """By the reason."""
    has_keywords: bool = False
    """Some call has an argument by name."""
    variables: set[str] = set()
    """Those that the cases send in place of credentials."""
    status: int | None = None
    """The command's exit status, unless it was interrupted."""

    def chosen(self, new: list[str], limit: int | None) -> list[str]:
        self.new = len(new[:limit])
        self.over_limit = len(new) - self.new
        return new[:limit]


def capture(
    project: Project, suite: Suite, to: Path, command: Sequence[str], limit: int | None
) -> Captured:
    """Ctrl-C ends the command, and keeps what was captured by then."""
    if suite.legacy is not None and suite.legacy.function:
        return _capture_calls(project, suite, to, command, limit)
    if suite.legacy is not None and suite.legacy.service:
        return _capture_requests(project, suite, to, command, limit)
    raise ConfigError(
        f"[suite.{suite.name}] has no `legacy.function` or `legacy.service` to capture the calls "
        "of. For a command, put its input files into a folder."
    )


def _capture_calls(
    project: Project, suite: Suite, to: Path, command: Sequence[str], limit: int | None
) -> Captured:
    assert suite.legacy is not None
    if to.is_dir() or to.suffix.lower() not in LINE_SUFFIXES:
        raise ConfigError(f"--to {to}: a function's calls go into a .jsonl file. Name one.")
    known = set(_known_ids(to))
    captured, calls = Captured(noun="call"), {}
    with scratch_folder() as scratch:
        log = scratch / "calls"
        log.touch()
        hook = capturing_hook(work_tree_location(project, suite.legacy), log)
        captured.status = _run(command, with_hook(dict(os.environ), hook))
        with log.open("rb") as lines:
            for line in filter(lambda line: line.endswith(b"\n"), lines):
                captured.seen += 1
                if line.startswith(b'"'):
                    captured.skipped[f"{json.loads(line)} cannot be stored"] += 1
                else:
                    calls[content_id(line.rstrip())] = line
    captured.distinct = len(calls)
    captured.has_keywords = any(not line.endswith(b'"kwargs": {}}\n') for line in calls.values())
    if new := captured.chosen([name for name in calls if name not in known], limit):
        before = to.read_bytes() if to.exists() else b""
        gap = b"\n" if before and not before.endswith(b"\n") else b""
        added = (b'{"id": "%s", %s' % (name.encode(), calls[name][1:]) for name in new)
        write_whole(to, b"".join([before, gap, *added]))
    return captured


def _known_ids(corpus: Path) -> Iterator[str]:
    """Each line's own, and that of its content, since a case may have been given a better name."""
    lines = read_text(corpus, str(corpus)).split("\n") if corpus.exists() else []
    for number, line in enumerate(lines, 1):
        try:
            case = json.loads(line) if line.strip() else None
        except (ValueError, RecursionError):
            raise ConfigError(
                f"{corpus}:{number}: not valid JSON. Correct it, or name another file with --to."
            ) from None
        if isinstance(case, dict):
            yield str(case.pop("id", ""))
            yield content_id(json.dumps(case).encode())


def _capture_requests(
    project: Project, suite: Suite, to: Path, command: Sequence[str], limit: int | None
) -> Captured:
    from harness.cloud import Replay
    from harness.record.http_cases import Transcript

    assert suite.legacy is not None
    assert suite.legacy.service is not None
    if to.is_file() or to.suffix.lower() in (".jsonl", ".http"):
        raise ConfigError(f"--to {to}: a service's cases go into a folder. Name one.")
    captured = Captured(noun="request")

    def client(url: str) -> None:
        captured.status = _run(command, os.environ | {"HARNESS_URL": url})

    with scratch_folder() as scratch, ExitStack() as stack:
        tap = None
        if suite.fixtures:
            tap = stack.enter_context(closing(Replay(project.root, suite, scratch))).tap("legacy")
        runner = stack.enter_context(closing(Runner(project, suite, "legacy", scratch, tap)))
        exchanges, unanswered = proxied(runner, Case(suite.name, "capture"), client)
    transcript = Transcript(exchanges, suite.legacy.service.reset)
    cases = {content_id(case.text.encode()): case for case in transcript.cases}
    captured.seen, captured.distinct = len(exchanges) + len(unanswered), len(cases)
    captured.skipped.update([*unanswered, *transcript.skipped])
    known = {content_id(read_text(file, str(file)).encode()) for file in to.glob("*.http")}
    known |= {file.stem for file in to.glob("*.http")}
    for name in captured.chosen([name for name in cases if name not in known], limit):
        for path, content in cases[name].bodies.items():
            write_whole(to / path, content)
        write_whole(to / f"{name}.http", cases[name].text.encode())
        captured.variables |= cases[name].variables
    return captured


def _run(command: Sequence[str], env: dict[str, str]) -> int | None:
    try:
        process = subprocess.Popen(command, env=env)
    except OSError as error:
        raise ConfigError(
            f"`{command[0]}` could not be started ({error.strerror}). Correct the command."
        ) from None
    try:
        return process.wait()
    except KeyboardInterrupt:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)
        return None
    finally:
        process.kill()
        process.wait()
