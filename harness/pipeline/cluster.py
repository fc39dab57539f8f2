"""The same per-case work, scheduled by a Dask cluster whose workers have the project."""

import asyncio
import logging
import pickle
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from harness.config import Project, load_project, made_strict
from harness.errors import ConfigError, HarnessError, ToolingError
from harness.frozen import frozen_digest, text_digest, tolerances_digest
from harness.model import CaseResult
from harness.pipeline.backlog import Backlog, Tasks
from harness.pipeline.judging import Judging
from harness.pipeline.plan import Assignment, Task, whole_corpus_digest
from harness.pipeline.provenance import code_digest
from harness.pipeline.sides import Observed
from harness.pipeline.work import Done, Job
from harness.system.scratch import scratch_folder
from harness.version import __version__

try:
    import distributed
except ImportError:
    raise ConfigError(
        "--scheduler needs Dask. Install regression-harness with its [dask] extra."
    ) from None

_PATIENCE_SECONDS = 30


class _Request(Struct, frozen=True):
    assignment: Assignment
    fingerprint: dict[str, str]

    @property
    def run(self) -> str:
        return self.assignment.run


def do_on_cluster(
    assignment: Assignment, tasks: Tasks, address: str
) -> Generator[Done[CaseResult], None, None]:
    fingerprint = _fingerprint(assignment.project, list(assignment.suites))
    request = _Request(replace(assignment, keep_in=None), fingerprint)
    with _connect(address) as client:
        try:
            _require_workers(client)
            for worker, refusal in client.run(_refusal, pickle.dumps(request)).items():
                if refusal:
                    raise ConfigError(f"the worker {worker} is refused: {refusal}")
            yield from _dispatch(client, request, tasks)
        finally:
            last_words = _stop_jobs(client, request)
        if last_words:
            raise ToolingError(last_words[0])


def _stop_jobs(client: Any, request: _Request) -> list[str]:
    """What went wrong as each worker stopped its sides."""
    with suppress(OSError):
        return list(filter(None, client.run(_leave, request.run, on_error="ignore").values()))
    return []


def _connect(address: str) -> Any:
    logging.getLogger("distributed").setLevel(logging.ERROR)
    try:
        return distributed.Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise ToolingError(
            f"no Dask scheduler answers at {address} ({error}). Check the address."
        ) from None


def _require_workers(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
    except (OSError, RuntimeError):
        raise ToolingError(
            "the cluster has no worker. Start one in a checkout of the project: dask worker ADDRESS"
        ) from None


def _dispatch(client: Any, request: _Request, tasks: Tasks) -> Iterator[Done[CaseResult]]:
    """Only a few batches are out at a time, so that results never pile up on the workers."""
    backlog = Backlog(tasks, 1)
    out: dict[Any, list[Task]] = {}
    last = None
    while True:
        backlog.jobs = 2 * max(1, sum(client.nthreads().values()))
        while len(out) < backlog.jobs and (batch := backlog.take(last)):
            out[client.submit(_do, pickle.dumps((request, batch)), pure=False)] = batch
        if not out:
            return
        for future in _finished(client, list(out)):
            batch = out.pop(future)
            if (done := _collect(future, batch, request, backlog)) is not None:
                yield (last := done)


def _finished(client: Any, futures: list[Any]) -> list[Any]:
    try:
        return list(distributed.wait(futures, _PATIENCE_SECONDS, "FIRST_COMPLETED").done)
    except TimeoutError:
        _require_workers(client)
        return []
    except CancelledError:
        raise ToolingError(
            "the cluster dropped the run. Check its scheduler, then run again."
        ) from None


def _collect(
    future: Any, batch: list[Task], request: _Request, backlog: Backlog
) -> Done[CaseResult] | None:
    try:
        done: Done[CaseResult] = pickle.loads(future.result())
    except distributed.KilledWorker:
        if len(batch) > 1:
            backlog.retry_alone(batch)
            return None
        return Done(
            batch[0].case.suite, [Judging.lost(request.assignment, batch[0])], Observed(), 0
        )
    except CancelledError:
        backlog.retry_alone(batch)
        return None
    return done


def _fingerprint(project: Project, suites: list[str]) -> dict[str, str]:
    known = [project.suites[name] for name in suites if name in project.suites]
    return {
        "version of the harness": __version__,
        "harness.toml": text_digest(project.config),
        "tolerances.toml": tolerances_digest(project),
        "frozen/ folder": frozen_digest(project.root),
        "code": code_digest(project),
        "corpus": " ".join(whole_corpus_digest(project, suite) for suite in known),
    }


class _WorkerState:
    """One run's state in one worker: the worker's own project, and a job for each thread."""

    def __init__(self, request: _Request) -> None:
        theirs = request.assignment.project.config
        project = load_project(theirs.name if Path(theirs.name).is_file() else theirs)
        for what, digest in _fingerprint(project, list(request.assignment.suites)).items():
            if digest != request.fingerprint[what]:
                raise ConfigError(
                    f"the {what} in {project.root} differs from this run's. "
                    "Give it the same checkout, or take it out of the cluster."
                )
        project = made_strict(project) if request.assignment.project.strict else project
        self._assignment = replace(request.assignment, project=project)
        self._jobs: dict[int, Job[CaseResult]] = {}
        self.stack = ExitStack()
        self._scratch = self.stack.enter_context(scratch_folder())

    def job(self) -> Job[CaseResult]:
        thread = threading.get_ident()
        if thread not in self._jobs:
            self._jobs[thread] = Job(Judging, self._assignment, self._scratch)
            self.stack.callback(self._jobs[thread].close)
        return self._jobs[thread]


_states: dict[str, _WorkerState] = {}
_arriving = threading.Lock()


def _state_for(request: _Request) -> _WorkerState:
    with _arriving:
        if request.run not in _states:
            _states[request.run] = _WorkerState(request)
        return _states[request.run]


async def _refusal(pickled: bytes) -> str:
    """Off the worker's event loop, which must go on answering the scheduler."""
    try:
        await asyncio.to_thread(_state_for, pickle.loads(pickled))
    except HarnessError as error:
        return str(error)
    return ""


def _do(pickled: bytes) -> bytes:
    request, batch = pickle.loads(pickled)
    try:
        job = _state_for(request).job()
    except HarnessError as error:
        worker = distributed.get_worker().address
        raise ConfigError(f"the worker {worker} is refused: {error}") from None
    suite = request.assignment.project.suites[batch[0].case.suite]
    # Workers on other machines share no checkout to take turns in.
    with distributed.Lock(f"{request.run} {suite.name}") if suite.serial else nullcontext():
        return pickle.dumps(job.do(batch))


async def _leave(run: str) -> str:
    try:
        if state := _states.pop(run, None):
            await asyncio.to_thread(state.stack.close)
    except HarnessError as error:
        return str(error)
    return ""
