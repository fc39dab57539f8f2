"""Sharing the budget among suites and jobs, and gathering what the searches find."""

import math
import subprocess
import time
from collections.abc import Callable
from contextlib import closing, suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path

from msgspec.structs import replace

from harness.config import Project, Suite
from harness.databases import clear_up_after
from harness.errors import ConfigError
from harness.explore.results import Exploration, SuiteResult
from harness.explore.search import Order
from harness.pipeline import Assignment, Plan
from harness.sides import Runner
from harness.system.deadlines import OutOfTime, time_limit, uninterrupted
from harness.system.job_process import start_job
from harness.system.machine import usable_cores
from harness.system.processes import end_tree
from harness.system.scratch import scratch_folder

_SECONDS_TO_END = 0.5


def explore(
    project: Project,
    plan: Plan,
    *,
    ends: float,
    seed: int,
    jobs: int | None,
    keeps: bool,
    progress: Callable[[Exploration], None],
) -> Exploration:
    """`ends` is a time on the monotonic clock. After Ctrl-C, it returns what it has."""
    exploration = Exploration(seed)
    for name in plan.tasks:
        if reason := _obstacle(project.suites[name]):
            exploration.left_out[name] = reason
        else:
            exploration.suites[name] = SuiteResult()
    if not exploration.suites:
        name, reason = next(iter(exploration.left_out.items()))
        raise ConfigError(f"suite {name} {reason}. Select a suite with a corpus and both sides.")
    # Without a sample, no worker is given a past before it repeats an input.
    plans = {name: replace(each, sample=()) for name, each in plan.suites.items()}
    assignment = Assignment(project=project, suites=plans, live=True)
    jobs = jobs or usable_cores()
    names = list(exploration.suites)
    orders = [
        Order(
            assignment=assignment,
            suite=(name := names[index % len(names)]),
            tasks=[task for task in plan.tasks[name] if not task.case.missing],
            seed=f"{seed} {index // len(names)}",
            keeps=keeps,
            ends=ends - _SECONDS_TO_END,
        )
        for index in range(max(jobs, len(names)))
    ]
    with scratch_folder() as scratch, closing(_Jobs(exploration, scratch, jobs)) as running:
        try:
            with time_limit(ends - time.monotonic()):
                _build(assignment, names, scratch)
            running.work(orders, ends, progress)
        except KeyboardInterrupt:
            exploration.interrupted = True
        except OutOfTime:
            pass
    clear_up_after(assignment.run, (d for name in names for d in project.suites[name].databases))
    return exploration


def _obstacle(suite: Suite) -> str:
    if any(side.service and side.service.url for side in suite.sides.values()):
        raise ConfigError(
            f"suite {suite.name} has a `service.url`, and made-up requests could harm the server "
            "there. Give the side a `service.command`, or select other suites with --suite."
        )
    if suite.legacy is None or suite.baseline == "expected":
        return "has no legacy side to run"
    return "" if suite.corpus else "has no corpus to start from"


def _build(assignment: Assignment, names: list[str], scratch: Path) -> None:
    """Here, since a build may need the network, which the jobs lack."""
    for suite in map(assignment.project.suites.__getitem__, names):
        for name in (name for name, side in suite.sides.items() if side.build):
            with suppress(Exception):  # The first judgement meets the same fault, and tells it.
                runner = Runner(assignment.project, suite, name, scratch, run=assignment.run)
                with closing(runner):
                    runner.steps.require_build()


def _needs_the_network(suite: Suite) -> bool:
    """A suite with fixtures blocks it in its own way."""
    has_server = any(not each.is_sqlite for each in suite.databases)
    return suite.network == "proxy" or has_server or bool(suite.fixtures)


class _Jobs:
    def __init__(self, exploration: Exploration, scratch: Path, most: int) -> None:
        self._exploration = exploration
        self._scratch = scratch
        self._most = most
        self._running: dict[Connection, tuple[subprocess.Popen[bytes], str]] = {}
        self._shares: dict[str, dict[Connection, SuiteResult]] = {
            name: {} for name in exploration.suites
        }

    def work(
        self, orders: list[Order], ends: float, progress: Callable[[Exploration], None]
    ) -> None:
        suites = self._exploration.suites.values()
        while (orders or self._running) and (left := ends - time.monotonic()) > 0:
            while orders and len(self._running) < self._most:
                rounds = math.ceil((len(orders) + len(self._running)) / self._most)
                order = orders.pop(0)
                self._start(replace(order, ends=min(order.ends, ends - left + left / rounds)))
            ready = wait(list(self._running), left)
            for channel in [channel for channel in self._running if channel in ready]:
                self._collect(channel)
            progress(self._exploration)
            if all(suite.settled for suite in suites):
                return

    def close(self) -> None:
        """Each job is asked to stop its sides, and has a moment for that."""
        with uninterrupted():
            for process, _ in self._running.values():
                process.terminate()
            until = time.monotonic() + _SECONDS_TO_END
            for channel, (process, scratch) in self._running.items():
                channel.close()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(max(until - time.monotonic(), 0))
                end_tree(process, scratch)

    def _start(self, order: Order) -> None:
        channel, process, scratch = start_job("harness.explore.job", self._scratch)
        self._running[channel] = process, scratch
        self._shares[order.suite][channel] = SuiteResult()
        suite = order.assignment.project.suites[order.suite]
        with suppress(ConnectionError):  # A dead job is noticed when its answer is due.
            channel.send((not _needs_the_network(suite), self._most, scratch))
            channel.send(order)

    def _collect(self, channel: Connection) -> None:
        name, shares = next(each for each in self._shares.items() if channel in each[1])
        try:
            told: SuiteResult | Exception = channel.recv()
        except (EOFError, OSError):
            process, scratch = self._running.pop(channel)
            told = shares[channel]
            if process.wait():
                told.trouble = "its job was killed, perhaps for want of memory"
            end_tree(process, scratch)
            channel.close()
        if isinstance(told, Exception):
            raise told
        shares[channel] = told
        self._exploration.suites[name] = SuiteResult.merged(list(shares.values()))
