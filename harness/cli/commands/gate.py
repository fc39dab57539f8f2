import os
from pathlib import Path
from typing import Annotated

from typer import Option

from harness.cli import options
from harness.errors import ConfigError

_OUTCOMES = {0: ("passed", "green"), 1: ("failed", "red"), 3: ("is inconclusive", "yellow")}


def command(
    base: Annotated[
        str | None,
        Option(metavar="REF", help="What the change goes into. Default: the pull request's base."),
    ] = None,
    report: Annotated[
        Path | None,
        Option(
            "--from", metavar="REPORT", help="Judge this JSON report of the commit, not a new run."
        ),
    ] = None,
    no_verify_issues: Annotated[
        bool, Option("--no-verify-issues", help="Do not ask GitHub about the issues named.")
    ] = False,
    jobs: options.Jobs = None,
    repeats: Annotated[int, Option(min=2, metavar="N", help="Runs of the rewrite.")] = 2,
    strict: options.Strict = False,
    json: options.Json = None,
    junit: options.Junit = None,
    markdown: options.Markdown = None,
    html: options.Html = None,
    config: options.Config = None,
) -> None:
    """Run every suite, and fail any loosening that has no issue."""
    from harness.cli.reporting import Reports
    from harness.config import load_project
    from harness.gate import policy_notices, require_current
    from harness.pipeline import RunOptions, run_project
    from harness.report import actions, json_report
    from harness.report.terminal import progress_bar
    from harness.report.text import run_lines
    from harness.triage.coverage import coverage_notices
    from harness.vcs.history import Branch, base_from_ci
    from harness.verdict import doubt_notices, slowdown_notices

    reports = Reports(json=json, junit=junit, markdown=markdown, html=html)
    project = load_project(config)
    if not (base := base or base_from_ci(os.environ)):
        raise ConfigError("this is not a pull request in CI. Name the base: --base origin/main")
    branch = Branch(project.root, base)
    if report is None:
        asked = RunOptions(jobs=jobs, repeats=repeats, strict=strict, pictures=html is not None)
        with progress_bar() as progress:
            run = run_project(project, asked, progress)
    else:
        run = json_report.read(report)
        require_current(project, str(report), run)
        assert run.provenance is not None
        run.notices = [*doubt_notices(run, strict=strict), *slowdown_notices(run.provenance)]
    run.notices += coverage_notices(project, jobs)
    run.notices += policy_notices(project, branch, run, verify=not no_verify_issues, jobs=jobs)
    word, colour = _OUTCOMES[run.exit_code]
    verdict = [(f"The gate {word} (merge base {branch.merge_base[:7]}).", f"bold {colour}")]
    lines = [*run_lines(run), [], verdict]
    if actions.is_running():
        actions.write_summary(run)
        lines += actions.annotations(run)
    reports.finish(run, lines)
