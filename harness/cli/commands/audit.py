import math
from typing import Annotated

from typer import Exit, Option

from harness.cli import options
from harness.errors import ConfigError


def command(
    phase: options.Phases = None,
    suite: options.Suites = None,
    case: options.Cases = None,
    min_caught: Annotated[
        str, Option(metavar="SHARE", help="Exit 1 if less is caught, such as 0.9 or 90%.")
    ] = "0",
    jobs: options.Jobs = None,
    config: options.Config = None,
) -> None:
    """Test the tolerances by planting changes in the baseline."""
    from harness.config import load_project
    from harness.report.audit import audit_lines
    from harness.report.terminal import print_lines, progress_bar
    from harness.triage.audit import audit

    least, project = _share(min_caught), load_project(config)
    with progress_bar() as progress:
        found = audit(project, options.selection(phase, suite, case), jobs, progress)
    print_lines(audit_lines(found, project.tolerances, least))
    raise Exit(found.exit_code(least))


def _share(text: str) -> float:
    try:
        share = float(text.removesuffix("%"))
    except ValueError:
        share = math.nan
    if not 0 <= share <= 100:
        raise ConfigError(f"--min-caught {text}: write a share, such as 0.9 or 90%.")
    return share / 100 if share > 1 or text.endswith("%") else share
