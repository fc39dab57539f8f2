import re
from typing import Annotated

from typer import Option

from harness.cli import options
from harness.errors import ConfigError


def command(
    phase: options.Phases = None,
    suite: options.Suites = None,
    case: options.Cases = None,
    jobs: options.Jobs = None,
    repeats: Annotated[
        int, Option(min=1, metavar="N", help="Runs of the rewrite; 1 skips the determinism check.")
    ] = 2,
    live: Annotated[bool, Option("--live", help="Run legacy in place of its snapshots.")] = False,
    fail_fast: Annotated[bool, Option("--fail-fast", help="Stop at the first failure.")] = False,
    last_failed: Annotated[
        bool, Option("--last-failed", help="Only the cases that failed in the last run.")
    ] = False,
    shard: Annotated[
        str | None, Option(metavar="I/N", help="Only the Ith of N shares of the cases.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the cases on this Dask cluster.")
    ] = None,
    strict: options.Strict = False,
    json: options.Json = None,
    junit: options.Junit = None,
    markdown: options.Markdown = None,
    html: options.Html = None,
    config: options.Config = None,
) -> None:
    """Run both sides on the corpus and compare their outputs."""
    from harness.cli.reporting import Reports
    from harness.config import load_project
    from harness.model import Shard
    from harness.pipeline import RunOptions, run_project
    from harness.report.terminal import progress_bar
    from harness.waivers import ledger_notices

    reports = Reports(json=json, junit=junit, markdown=markdown, html=html)
    asked = RunOptions(
        selection=options.selection(phase, suite, case),
        jobs=jobs,
        repeats=repeats,
        live=live,
        strict=strict,
        fail_fast=fail_fast,
        pictures=html is not None,
        last_failed=last_failed,
        shard=None if shard is None else Shard(*_fraction(shard)),
        scheduler=scheduler,
    )
    project = load_project(config)
    with progress_bar() as progress:
        run = run_project(project, asked, progress)
    run.notices += ledger_notices(project, run)
    reports.finish(run)


def _fraction(text: str) -> tuple[int, int]:
    parts = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if parts is None or not 1 <= int(parts[1]) <= int(parts[2]):
        raise ConfigError(f"--shard {text}: write I/N with I from 1 to N, such as 2/4.")
    return int(parts[1]), int(parts[2])
