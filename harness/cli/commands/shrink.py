from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from harness.cli import options
from harness.cli.options import INTERRUPTED


def command(
    name: Annotated[str, Argument(metavar="SUITE/CASE", help="A case on which the sides differ.")],
    to: Annotated[
        Path, Option(metavar="FILE", help="Where the result goes; a folder if the case is one.")
    ],
    path: Annotated[
        str | None, Option(metavar="PLACE", help="The difference to keep. Default: the first.")
    ] = None,
    budget: Annotated[float, Option(metavar="SECONDS", help="When to stop searching.")] = 120,
    config: options.Config = None,
) -> None:
    """Cut a failing input down to the least that shows its cause."""
    from harness.config import load_project
    from harness.report.shrink import shrink_lines, shrink_progress
    from harness.report.terminal import print_lines
    from harness.triage.shrink import shrink

    options.check_budget(budget)
    project = load_project(config)
    with shrink_progress() as progress:
        best = shrink(project, name, to, place=path, budget=budget, progress=progress)
    print_lines(shrink_lines(best, to))
    if best.ending == "interrupted":
        raise Exit(INTERRUPTED)
