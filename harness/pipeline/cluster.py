"""The same per-case work, scheduled by a Dask cluster whose workers have the project."""

import asyncio
import logging
import os
import pickle
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from harness.config import Project, load_project
from harness.errors import ConfigError, HarnessError, ToolingError
from harness.frozen import frozen_digest, text_digest, tolerances_digest
from harness.model import CaseResult
from harness.pipeline.backlog import Backlog, Tasks
from harness.pipeline.judging import Judging
from harness.pipeline.plan import Assignment, Task, whole_corpus_digest
from harness.pipeline.provenance import code_digest
from harness.pipeline.sides import Observed
from harness.pipeline.work import Done, Job
from harness.system.folders import scratch_folder
from harness.version import __version__

try:
    import distributed
except ImportError:
    raise ConfigError(
        "--scheduler needs Dask. Install regression-harness with its [dask] extra."
    ) from None

_PATIENCE_SECONDS = 30


class _Order(Struct, frozen=True):
    run: str
    assignment: Assignment
    fingerprint: dict[str, str]


def do_on_cluster(
    assignment: Assignment, tasks: Tasks, address: str
) -> Generator[Done[CaseResult], None, None]:
    fingerprint = _fingerprint(assignment.project, list(assignment.suites))
    order = _Order(os.urandom(8).hex(), replace(assignment, keep_in=None), fingerprint)
    with _connect(address) as client:
        try:
            _require_workers(client)
            for worker, refusal in client.run(_refusal, pickle.dumps(order)).items():
                if refusal:
                    raise ConfigError(f"the worker {worker} is refused: {refusal}")
            yield from _dispatch(client, order, tasks)
        finally:
            last_words = _dismiss(client, order)
        if last_words:
            raise ToolingError(last_words[0])


def _dismiss(client: Any, order: _Order) -> list[str]:
    """What went wrong as each worker stopped its sides."""
    with suppress(OSError):
        return list(filter(None, client.run(_leave, order.run, on_error="ignore").values()))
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


def _dispatch(client: Any, order: _Order, tasks: Tasks) -> Iterator[Done[CaseResult]]:
    """Only a few batches are out at a time, so that results never pile up on the workers."""
    backlog = Backlog(tasks, 1)
    out: dict[Any, list[Task]] = {}
    last = None
    while True:
        backlog.jobs = 2 * max(1, sum(client.nthreads().values()))
        while len(out) < backlog.jobs and (batch := backlog.take(last)):
            out[client.submit(_do, pickle.dumps((order, batch)), pure=False)] = batch
        if not out:
            return
        for future in _finished(client, list(out)):
            batch = out.pop(future)
            if (done := _collect(future, batch, order, backlog)) is not None:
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
    future: Any, batch: list[Task], order: _Order, backlog: Backlog
) -> Done[CaseResult] | None:
    try:
        done: Done[CaseResult] = pickle.loads(future.result())
    except distributed.KilledWorker:
        if len(batch) > 1:
            backlog.retry_alone(batch)
            return None
        return Done(batch[0].case.suite, [Judging.lost(order.assignment, batch[0])], Observed(), 0)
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


class _Visit:
    """One run's state in one worker: the worker's own project, and a job for each thread."""

    def __init__(self, order: _Order) -> None:
        theirs = order.assignment.project.config
        project = load_project(theirs.name if Path(theirs.name).is_file() else theirs)
        for what, digest in _fingerprint(project, list(order.assignment.suites)).items():
            if digest != order.fingerprint[what]:
                raise ConfigError(
                    f"the {what} in {project.root} differs from this run's. "
                    "Give it the same checkout, or take it out of the cluster."
                )
        self._assignment = replace(order.assignment, project=project)
        self._jobs: dict[int, Job[CaseResult]] = {}
        self.stack = ExitStack()
        self._scratch = self.stack.enter_context(scratch_folder())

    def job(self) -> Job[CaseResult]:
        thread = threading.get_ident()
        if thread not in self._jobs:
            self._jobs[thread] = Job(Judging, self._assignment, self._scratch)
            self.stack.callback(self._jobs[thread].close)
        return self._jobs[thread]


_visits: dict[str, _Visit] = {}
_arriving = threading.Lock()


def _visit(order: _Order) -> _Visit:
    with _arriving:
        if order.run not in _visits:
            _visits[order.run] = _Visit(order)
        return _visits[order.run]


async def _refusal(pickled: bytes) -> str:
    """Off the worker's event loop, which must go on answering the scheduler."""
    try:
        await asyncio.to_thread(_visit, pickle.loads(pickled))
    except HarnessError as error:
        return str(error)
    return ""


def _do(pickled: bytes) -> bytes:
    order, batch = pickle.loads(pickled)
    try:
        job = _visit(order).job()
    except HarnessError as error:
        worker = distributed.get_worker().address
        raise ConfigError(f"the worker {worker} is refused: {error}") from None
    return pickle.dumps(job.do(batch))


async def _leave(run: str) -> str:
    try:
        if visit := _visits.pop(run, None):
            await asyncio.to_thread(visit.stack.close)
    except HarnessError as error:
        return str(error)
    return ""
