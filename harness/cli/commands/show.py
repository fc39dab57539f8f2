from typing import Annotated

from typer import Argument, Option

from harness.cli import options
from harness.errors import ConfigError, did_you_mean

_MOST_CASES = 5


def command(
    name: Annotated[
        str | None, Argument(metavar="[SUITE/CASE]", help="Default: the first cases that failed.")
    ] = None,
    limit: Annotated[int, Option(min=1, metavar="N", help="Differences shown for a case.")] = 20,
    config: options.Config = None,
) -> None:
    """Show the last run's differences, side by side."""
    from itertools import islice

    from rich.console import Console

    from harness.config import case_matches, load_project
    from harness.frozen import kept_folder
    from harness.pipeline import last_run
    from harness.report.side_by_side import print_case

    run = last_run(load_project(config).root)
    matching = (
        result
        for result in run.cases
        if (case_matches(result.suite, result.case, name) if name else not result.passed)
    )
    shown = list(islice(matching, _MOST_CASES))
    if name and not shown:
        hint = did_you_mean(name, [result.name for result in islice(run.cases, 2000)])
        raise ConfigError(f"the last run has no case `{name}`{hint}")
    console = Console()
    for result in shown:
        kept = run.folder and kept_folder(run.folder, result.suite, result.case, "legacy").parent
        print_case(console, result, limit, kept if kept and kept.exists() else None)
    if more := sum(1 for _ in matching):
        print(f"… and {more:,} more; name one: harness show SUITE/CASE")
    elif not shown:
        print("Every case of the last run passed.")
