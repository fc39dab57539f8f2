"""Running a project from Python."""

import os
from collections.abc import Iterable

from harness.config import Project, Selection, load_project
from harness.pipeline import RunOptions, run_project
from harness.verdict import Run

Globs = str | int | Iterable[str | int] | None


def run(
    project: Project | str | os.PathLike[str] | None = None,
    *,
    phase: Globs = None,
    suite: Globs = None,
    case: Globs = None,
    jobs: int | None = None,
    repeats: int = 2,
    live: bool = False,
    fail_fast: bool = False,
    strict: bool = False,
) -> Run:
    """What `harness run` does, without printing. A failing case is a result, not an exception."""
    options = RunOptions(
        selection=selection_of(phase, suite, case),
        jobs=jobs,
        repeats=repeats,
        live=live,
        strict=strict,
        fail_fast=fail_fast,
    )
    return run_project(project if isinstance(project, Project) else load_project(project), options)


def selection_of(phase: Globs, suite: Globs, case: Globs) -> Selection:
    return Selection(_globs(phase), _globs(suite), _globs(case))


def _globs(given: Globs) -> tuple[str, ...]:
    if given is None:
        return ()
    return (str(given),) if isinstance(given, str | int) else tuple(map(str, given))
