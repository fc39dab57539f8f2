from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from harness.cli import options
from harness.errors import ConfigError, did_you_mean

if TYPE_CHECKING:
    from harness.config import Project
    from harness.model import CaseResult
    from harness.triage.showing import Focus
    from harness.verdict import Run

_MOST_CASES = 5


def command(
    name: Annotated[
        str | None, Argument(metavar="[SUITE/CASE]", help="Default: the first cases that failed.")
    ] = None,
    output: options.Outputs = None,
    path: options.Paths = None,
    allowed: Annotated[
        bool, Option("--allowed", help="Run the case again, and show what the rules let through.")
    ] = False,
    limit: Annotated[int, Option(min=1, metavar="N", help="Differences shown for a case.")] = 20,
    config: options.Config = None,
) -> None:
    """Show the last run's differences, side by side."""
    from harness.config import load_project
    from harness.pipeline import last_run
    from harness.triage.showing import Focus

    project = load_project(config)
    run = last_run(project.root)
    focus = Focus(run, output or [], path or [])
    if allowed:
        _show_allowed(project, run, name, focus, limit)
    else:
        _show_differences(run, name, focus, limit)


def _show_differences(run: "Run", name: str | None, focus: "Focus", limit: int) -> None:
    from itertools import islice

    from harness.report.cause_text import member_lines
    from harness.report.terminal import print_lines

    cases = _named(run, name) if name else (result for result in run.cases if not result.passed)
    if focus.is_narrow:
        cases = (result for result in cases if focus.has_differences(result))
    shown = list(islice(cases, _MOST_CASES))
    if focus.is_narrow and not shown:
        raise ConfigError("nothing differs at that output and place. See what does: harness show")
    _print_cases(run, map(focus.on_differences, shown), limit)
    suites = {result.suite for result in shown}
    if more := sum(1 for _ in cases):
        print(f"… and {more:,} more; name one: harness show SUITE/CASE")
    elif not shown:
        print("Every case of the last run passed.")
    if shown and name != shown[0].name and (members := list(focus.members(suites))):
        print_lines(member_lines(members))


def _show_allowed(
    project: "Project", run: "Run", name: str | None, focus: "Focus", limit: int
) -> None:
    """One case, since it has to run again."""
    from msgspec.structs import replace

    from harness.triage.allowed import with_allowed

    assert run.provenance is not None
    earlier = focus.first_with_allowed(_named(run, name) if name else run.cases)
    if earlier is None:
        print("No rule let anything through there in the last run.")
        return
    print("The case runs again, to show what the rules let through.", flush=True)
    live = run.provenance.suites[earlier.suite].baseline == "live"
    result = focus.on_differences(with_allowed(project, earlier, live=live))
    _print_cases(None, [replace(result, tables=(), exchanges=(), input_bytes=0)], limit)
    if not (result.differences or result.problem):
        print("No rule let anything through there this time.")


def _named(run: "Run", name: str) -> Iterator["CaseResult"]:
    from itertools import islice

    from harness.config import case_matches

    is_known = False
    for result in run.cases:
        if case_matches(result.suite, result.case, name):
            is_known = True
            yield result
    if not is_known:
        hint = did_you_mean(name, [result.name for result in islice(run.cases, 2000)])
        raise ConfigError(f"the last run has no case `{name}`{hint}")


def _print_cases(run: "Run | None", results: Iterable["CaseResult"], limit: int) -> None:
    """With the `run` that they are from, it says where their outputs are kept."""
    from rich.console import Console

    from harness.frozen import kept_folder
    from harness.report.side_by_side import print_case

    console, folder = Console(), run.folder if run is not None else None
    for result in results:
        kept = folder and kept_folder(folder, result.suite, result.case, "legacy").parent
        print_case(console, result, limit, kept if kept and kept.exists() else None)
