from typing import Annotated

from typer import Option

from harness.cli import options


def command(
    phase: options.Phases = None,
    suite: options.Suites = None,
    case: options.Cases = None,
    reason: Annotated[
        str, Option(metavar="TEXT", help="Why a snapshot is replaced.", show_default=False)
    ] = "",
    from_rewrite: Annotated[
        bool, Option("--from-rewrite", help="Take the rewrite's outputs. Needs --reason.")
    ] = False,
    jobs: options.Jobs = None,
    config: options.Config = None,
) -> None:
    """Store the legacy side's outputs as snapshots."""
    from harness.cli.reporting import refusals_reported
    from harness.config import load_project
    from harness.frozen import SNAPSHOTS
    from harness.pipeline import freeze
    from harness.report.terminal import print_lines, progress_bar
    from harness.report.text import notice_lines

    project = load_project(config)
    selection = options.selection(phase, suite, case)
    with refusals_reported(), progress_bar() as progress:
        changes, doubts = freeze(project, selection, reason.strip(), from_rewrite, jobs, progress)
    for name, counts in changes.items():
        told = ", ".join(f"{count:,} {word}" for word, count in counts.items())
        print(f"{SNAPSHOTS}/{name}: {told}")
    if any(set(counts) != {"unchanged"} for counts in changes.values()):
        print("Review them, and commit them with .gitattributes.")
    if doubts:
        print_lines(notice_lines(doubts))
