from typing import Annotated

from typer import Option

from harness.cli import options


def command(
    phase: options.Phases = None,
    suite: options.Suites = None,
    case: options.Cases = None,
    jobs: options.Jobs = None,
    json: options.Json = None,
    html: options.Html = None,
    lcov: Annotated[str | None, Option(metavar="FILE", help="LCOV data; - for stdout.")] = None,
    config: options.Config = None,
) -> None:
    """Show the lines and branches of each side that no case reaches."""
    from harness.cli.reporting import Reports
    from harness.config import load_project
    from harness.report import coverage as report
    from harness.report.terminal import progress_bar
    from harness.triage.coverage import measure

    reports = Reports(json=json, html=html, lcov=lcov)
    project = load_project(config)
    with progress_bar() as progress:
        found = measure(project, options.selection(phase, suite, case), jobs, progress)
    writers = {"json": report.write_json, "html": report.write_html, "lcov": report.write_lcov}
    reports.finish_with(found, found.exit_code, report.coverage_lines(found), writers)
