from typing import Annotated

from typer import Option

from harness.cli import options


def command(
    phase: options.Phases = None,
    suite: options.Suites = None,
    case: options.Cases = None,
    runs: Annotated[
        int, Option("--runs", "--repeats", min=2, metavar="N", help="Runs of each case.")
    ] = 5,
    jobs: options.Jobs = None,
    config: options.Config = None,
) -> None:
    """Measure how far the legacy side's outputs vary by themselves."""
    from harness.cli.reporting import refusals_reported
    from harness.config import load_project
    from harness.pipeline import calibrate
    from harness.report.calibration import calibration_lines
    from harness.report.terminal import print_lines, progress_bar

    project = load_project(config)
    with refusals_reported(), progress_bar() as progress:
        measured = calibrate(project, options.selection(phase, suite, case), runs, jobs, progress)
    print_lines(calibration_lines(measured, runs))
