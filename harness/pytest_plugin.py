"""A suite or a phase as one pytest test for each case.

Nothing registers it with pytest, so it does nothing until a test file calls `as_tests`.
"""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from harness.api import Globs, selection_of
from harness.config import Project, Selection, find_config, load_project
from harness.errors import HarnessError
from harness.model import CaseResult
from harness.pipeline import Assignment, Job, Judging, Task, as_nothing_compared, make_plan
from harness.report.text import explain_case
from harness.system.scratch import scratch_folder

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
    warm = _WarmJob(project, assignment)
    tasks = [task for listed in plan.tasks.values() for task in listed]

    @pytest.mark.parametrize("task", tasks, ids=[f"{t.case.suite}/{t.case.id}" for t in tasks])
    def test(task: Task, request: pytest.FixtureRequest) -> None:
        try:
            result = warm.judge(task, request.node.getparent(pytest.Module))
            failure = "" if result.passed else explain_case(result)
        except HarnessError as error:
            failure = str(error)
        if failure:
            pytest.fail(failure, pytrace=False)

    return test


class _WarmJob:
    """Keeps the sides warm from one test of a file to the next."""

    def __init__(self, project: Project, assignment: Assignment) -> None:
        self._project = project
        self._assignment = assignment
        self._job: Job[CaseResult] | None = None
        self._has_content: dict[str, bool] = {}

    def judge(self, task: Task, module: "pytest.Module") -> CaseResult:
        job = self._job or self._start(module)
        (result,) = job.do([task]).results
        suite = task.case.suite
        if not result.empty:
            self._has_content[suite] = True
        elif suite not in self._has_content:
            whole = make_plan(self._project, Selection(suites=(suite,))).tasks[suite]
            self._has_content[suite] = not all(job.do([each]).results[0].empty for each in whole)
        return result if self._has_content[suite] else as_nothing_compared(result)

    def _start(self, module: "pytest.Module") -> Job[CaseResult]:
        stack = ExitStack()
        module.addfinalizer(stack.close)
        self._job = Job(Judging, self._assignment, stack.enter_context(scratch_folder()))
        stack.callback(self._job.close)
        stack.callback(setattr, self, "_job", None)
        return self._job
