"""Spreading tasks over job processes on this machine."""

import os
import subprocess
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Generic, TypeVar

from harness.databases import clear_up_after
from harness.errors import HarnessError, ToolingError
from harness.pipeline.backlog import Backlog, Tasks
from harness.pipeline.plan import Assignment, Task
from harness.pipeline.sides import Observed
from harness.pipeline.work import Done, Job, Work
from harness.system.deadlines import uninterrupted
from harness.system.job_process import start_job
from harness.system.machine import usable_cores
from harness.system.processes import end_tree
from harness.system.scratch import scratch_folder

T = TypeVar("T")


def do_locally(
    kind: type[Work[T]], assignment: Assignment, tasks: Tasks, jobs: int | None = None
) -> Generator[Done[T], None, None]:
    """Does one kind of work on every task, and gives the results in batches as they come."""
    backlog = Backlog(tasks, min(jobs or usable_cores(), sum(map(len, tasks.values()))))
    with scratch_folder() as scratch:
        if backlog.jobs > 1:
            yield from _Pool(kind, assignment, scratch, backlog).work()
            return
        job, last = Job(kind, assignment, scratch), None
        try:
            while batch := backlog.take(last):
                last = job.do(batch)
                yield last
        finally:
            job.close()


class _Pool(Generic[T]):
    def __init__(
        self, kind: type[Work[T]], assignment: Assignment, scratch: Path, backlog: Backlog
    ) -> None:
        self._kind = kind
        self._assignment = assignment
        self._scratch = scratch
        self._backlog = backlog
        self._processes: dict[Connection, tuple[subprocess.Popen[bytes], str]] = {}
        self._busy: dict[Connection, list[Task]] = {}

    def work(self) -> Iterator[Done[T]]:
        try:
            for channel in [self._start_job() for _ in range(self._backlog.jobs)]:
                self._assign(channel)
            while self._busy:
                ready = wait(list(self._busy))
                for channel in [channel for channel in self._busy if channel in ready]:
                    yield from self._collect(channel)
            for channel in self._processes:
                self._await_end(channel)
        finally:
            with uninterrupted():
                was_cut_short = any(each.poll() != 0 for each, _ in self._processes.values())
                for channel in list(self._processes):
                    self._stop_job(channel)
                if was_cut_short:
                    suites = map(
                        self._assignment.project.suites.__getitem__, self._assignment.suites
                    )
                    clear_up_after(self._assignment.run, (d for s in suites for d in s.databases))

    def _start_job(self) -> Connection:
        channel, process, scratch = start_job("harness.pipeline.jobs", self._scratch)
        self._processes[channel] = process, scratch
        return channel

    def _assign(self, channel: Connection) -> None:
        with suppress(ConnectionError):
            channel.send((self._kind, self._assignment, Path(self._processes[channel][1])))
        self._feed(channel, None)

    def _feed(self, channel: Connection, last: Done[T] | None) -> None:
        batch = self._backlog.take(last)
        if batch:
            self._busy[channel] = batch
        with suppress(ConnectionError):  # A dead job is noticed when its answer is due.
            channel.send(batch)

    def _collect(self, channel: Connection) -> Iterator[Done[T]]:
        batch = self._busy.pop(channel)
        try:
            done: Done[T] | Exception = channel.recv()
        except (EOFError, OSError):
            self._stop_job(channel)
            if len(batch) > 1:
                self._backlog.retry_alone(batch)
            else:
                lost = self._kind.lost(self._assignment, batch[0])
                yield Done(batch[0].case.suite, [lost], Observed(), 0.0)
            self._assign(self._start_job())
            return
        if isinstance(done, Exception):
            raise done
        self._feed(channel, done)
        yield done

    def _await_end(self, channel: Connection) -> None:
        """A job's last word says whether its sides ended cleanly."""
        try:
            error: Exception | None = channel.recv()
        except (EOFError, OSError):
            error = ToolingError("a job was killed while it stopped its sides. Run again.")
        if error is not None:
            raise error
        self._processes[channel][0].wait()

    def _stop_job(self, channel: Connection) -> None:
        process, scratch = self._processes.pop(channel)
        if process.poll() != 0:
            end_tree(process, scratch)
        channel.close()


def serve() -> None:
    """The main function of a job process."""
    channel, parent = Connection(int(sys.argv[1])), os.getppid()
    with suppress(EOFError, ConnectionError):
        kind, assignment, scratch = channel.recv()
        job = Job(kind, assignment, scratch)
        try:
            while batch := channel.recv():
                channel.send(_answer(job.do, batch, lambda: os.getppid() != parent))
        finally:
            channel.send(_answer(job.close))
    os._exit(0)  # Tearing the interpreter down would only keep the run waiting.


def _answer(step: Callable[..., object], *arguments: object) -> object:
    try:
        return step(*arguments)
    except (HarnessError, OSError) as error:
        return error
