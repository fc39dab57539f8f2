from pathlib import Path
from typing import Annotated

from typer import Argument

from harness.cli import options


def command(
    shards: Annotated[list[Path], Argument(metavar="REPORT...", help="Each shard's JSON report.")],
    strict: options.Strict = False,
    json: options.Json = None,
    junit: options.Junit = None,
    markdown: options.Markdown = None,
    html: options.Html = None,
    config: options.Config = None,
) -> None:
    """Join the shards of a run into one, which becomes the last run."""
    from harness.cli.reporting import Reports
    from harness.config import find_config, load_project
    from harness.model import Notice
    from harness.pipeline import code_digest, merge
    from harness.report.json_report import read
    from harness.waivers import ledger_notices

    reports = Reports(json=json, junit=junit, markdown=markdown, html=html)
    project = load_project(config) if config or find_config(Path.cwd()) else None
    root = project.root if project else Path.cwd()
    run = merge(root, ((str(path), read(path)) for path in shards), strict=strict)
    run.notices += ledger_notices(project, run) if project else ()
    digest = run.provenance and run.provenance.code_digest
    if project and digest and digest != code_digest(project):
        run.notices.append(Notice("note", "the code here is not the code that the shards ran"))
    reports.finish(run)
