"""A suite or a phase as one pytest test for each case.

Nothing registers it with pytest, so it does nothing until a test file calls `as_tests`.
"""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from harness.api import Globs, selection_of
from harness.config import Selection, find_config, load_project
from harness.errors import HarnessError
from harness.model import CaseResult, Notice, ProcessorTime, Slowdown
from harness.pipeline import (
    Assignment,
    DoubtWatch,
    Job,
    Judging,
    Plan,
    Task,
    as_nothing_compared,
    confirmed,
    make_plan,
)
from harness.report.text import explain_case, notice_lines, plain
from harness.system.scratch import scratch_folder
from harness.verdict import slowdown_notice

if TYPE_CHECKING:
    import pytest


def as_tests(
    *,
    phase: Globs = None,
    suite: Globs = None,
    case: Globs = None,
    config: str | os.PathLike[str] | None = None,
    repeats: int = 2,
    live: bool = False,
) -> Callable[..., None]:
    """Assign the result to a name that starts with `test_`.

    `config` is relative to the test file; by default it is the `harness.toml` beside or above it.
    """
    import pytest

    caller = sys._getframe(1).f_globals
    folder = Path(caller["__file__"]).resolve().parent
    try:
        project = load_project(folder / config if config else find_config(folder))
        plan = make_plan(project, selection_of(phase, suite, case))
    except HarnessError as error:
        raise pytest.Collector.CollectError(str(error)) from None
    assignment = Assignment(project=project, suites=plan.suites, repeats=max(repeats, 1), live=live)
    warm = _WarmJob(assignment, plan)
    tasks = [task for listed in plan.tasks.values() for task in listed]
    named: dict[str, Task | str] = {f"{task.case.suite}/{task.case.id}": task for task in tasks}
    if project.strict:
        named["doubts"] = "doubts"
    if any(project.suites[name].max_slowdown for name in plan.tasks):
        named["max_slowdown"] = "max_slowdown"

    @pytest.mark.parametrize("task", named.values(), ids=list(named))
    def test(task: Task | str, request: pytest.FixtureRequest) -> None:
        try:
            module = request.node.getparent(pytest.Module)
            if isinstance(task, str):
                of_all_cases = warm.doubts if task == "doubts" else warm.slowdowns
                failure = plain(notice_lines(of_all_cases(module)))
            else:
                result = warm.judge(task, module)
                failure = "" if result.passed else explain_case(result)
        except HarnessError as error:
            failure = str(error)
        if failure:
            pytest.fail(failure, pytrace=False)

    return test


class _WarmJob:
    """Keeps the sides warm from one test of a file to the next."""

    def __init__(self, assignment: Assignment, plan: Plan) -> None:
        self._project = assignment.project
        self._plan = plan
        self._assignment = assignment
        self._job: Job[CaseResult] | None = None
        self._has_content: dict[str, bool] = {}
        self._judged: set[int] = set()
        self._spent: dict[str, ProcessorTime] = dict.fromkeys(plan.tasks, ProcessorTime())

    def judge(self, task: Task, module: "pytest.Module") -> CaseResult:
        job = self._job or self._start(module)
        doubts, done = self._doubts, job.do([task])
        doubts.add(done, () if task.position in self._judged else done.results)
        if task.position not in self._judged:
            self._spent[done.suite] += done.processor_time
        self._judged.add(task.position)
        (result,) = done.results
        suite = task.case.suite
        if not result.empty:
            self._has_content[suite] = True
        elif suite not in self._has_content:
            whole = make_plan(self._project, Selection(suites=(suite,))).tasks[suite]
            self._has_content[suite] = not all(job.do([each]).results[0].empty for each in whole)
        return result if self._has_content[suite] else as_nothing_compared(result)

    def doubts(self, module: "pytest.Module") -> list[Notice]:
        self._judge_the_rest(module).close()
        return self._doubts.notices()

    def slowdowns(self, module: "pytest.Module") -> list[Notice]:
        """For each suite that does not keep to its `max_slowdown`."""
        job, notices = self._judge_the_rest(module), []
        for suite, tasks in self._plan.tasks.items():
            if limit := self._project.suites[suite].max_slowdown:
                again = partial(_processor_time, job, tasks)
                slowdown = confirmed(Slowdown(limit, self._spent[suite]), again)
                notices.append(slowdown_notice(suite, slowdown))
        return [notice for notice in notices if notice.level != "note"]

    def _judge_the_rest(self, module: "pytest.Module") -> Job[CaseResult]:
        """Under pytest-xdist, the cases that other processes took are run here too."""
        for task in (task for tasks in self._plan.tasks.values() for task in tasks):
            if task.position not in self._judged:
                self.judge(task, module)
        return self._job or self._start(module)

    @cached_property
    def _doubts(self) -> DoubtWatch:
        return DoubtWatch(self._assignment, self._plan)

    def _start(self, module: "pytest.Module") -> Job[CaseResult]:
        stack = ExitStack()
        module.addfinalizer(stack.close)
        self._job = Job(Judging, self._assignment, stack.enter_context(scratch_folder()))
        stack.callback(self._job.close)
        stack.callback(setattr, self, "_job", None)
        return self._job


def _processor_time(job: Job[CaseResult], tasks: list[Task]) -> ProcessorTime:
    job.close()  # A side that is still warm may answer from its cache.
    return job.do(tasks).processor_time
