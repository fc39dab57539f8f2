import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from harness.cli import options
from harness.errors import ToolingError


def command(
    csv: Annotated[
        str | None, Option("--csv", metavar="FILE", help="Every place as CSV; - for stdout.")
    ] = None,
    fail_on_bias: Annotated[
        bool, Option("--fail-on-bias", help="Exit 1 if the deltas at a place lean one way.")
    ] = False,
    config: options.Config = None,
) -> None:
    """Show how numbers moved in the last run, and if they lean."""
    from harness.config import load_project
    from harness.pipeline import last_run
    from harness.report.drift import drift_lines, write_csv
    from harness.report.terminal import print_lines
    from harness.system.atomic_files import replacing
    from harness.triage.drift import find_drift, request_timings, timings
    from harness.wording import counted

    options.check_destination("--csv", csv)
    run = last_run(load_project(config).root)
    drifts = find_drift(run)
    if csv == "-":
        write_csv(drifts, sys.stdout.buffer)
    elif csv is not None:
        with replacing(Path(csv)) as stream:
            write_csv(drifts, stream)
    lines = list(drift_lines(drifts, timings(run), request_timings(run)))
    skipped = sum(n for (verdict, _), n in run.summary.causes.items() if not verdict.is_judged)
    if skipped:
        lines.append([(f"Left out: {counted(skipped, 'case')} that could not be compared.", "")])
    print_lines(lines, sys.stderr if csv == "-" else sys.stdout)
    if fail_on_bias and any(drift.biased for drift in drifts):
        raise Exit(1)
    if fail_on_bias and skipped == run.summary.total:
        raise ToolingError("the last run compared no case, so bias is unknown. See: harness show")
