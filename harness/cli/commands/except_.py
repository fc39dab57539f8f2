from pathlib import Path
from typing import Annotated

from typer import Option

from harness.cli import options
from harness.errors import ConfigError


def command(
    issue: Annotated[
        int | None, Option(min=1, metavar="N", help="The issue that explains the change.")
    ] = None,
    reason: Annotated[
        str, Option(metavar="TEXT", help="Why. Default: the issue's title.", show_default=False)
    ] = "",
    suite: options.Suites = None,
    case: options.Cases = None,
    output: options.Outputs = None,
    path: options.Paths = None,
    kind: Annotated[
        list[str] | None,
        Option("--kind", metavar="KIND", help="changed, added, removed, type, order or check."),
    ] = None,
    but: Annotated[
        list[str] | None,
        Option("--but", metavar="PATH", help="Not at or below this place. Repeatable."),
    ] = None,
    every: Annotated[bool, Option("--all", help="Accept every cause that is selected.")] = False,
    every_case: Annotated[
        bool, Option("--every-case", help="Accept the same two values there in any case, new too.")
    ] = False,
    epsilon: Annotated[
        str | None, Option(metavar="E", help="Relax the tolerance at --path, in place of pinning.")
    ] = None,
    expires: Annotated[
        str | None,
        Option(metavar="DATE", help="YYYY-MM-DD; alone, it renews. Default: in 90 days."),
    ] = None,
    report: Annotated[
        Path | None, Option("--from", metavar="REPORT", help="A JSON report, for the last run.")
    ] = None,
    promote: Annotated[
        bool, Option("--promote", help="Make the accepted values part of the baseline.")
    ] = False,
    revoke: Annotated[
        bool, Option("--revoke", help="End the exception; with selectors, only those pins.")
    ] = False,
    prune: Annotated[bool, Option("--prune", help="Drop the differences that have gone.")] = False,
    list_: Annotated[bool, Option("--list", help="Show the ledger.")] = False,
    markdown: Annotated[
        str | None, Option(metavar="FILE", help="With --list, a Markdown table; - for stdout.")
    ] = None,
    config: options.Config = None,
) -> None:
    """Accept the last run's differences as intended, under an issue."""
    from harness.cli import excepting
    from harness.config import load_project
    from harness.waivers import editing, save

    selects = {"--suite": suite, "--case": case, "--output": output, "--path": path, "--kind": kind}
    given = {
        "--list": list_,
        "--promote": promote,
        "--revoke": revoke,
        "--prune": prune,
        "--issue": issue,
        "--reason": reason,
        "--but": but,
        "--all": every,
        "--every-case": every_case,
        "--epsilon": epsilon,
        "--expires": expires,
        "--from": report,
        "--markdown": markdown,
        **selects,
    }
    _require_fitting([flag for flag, value in given.items() if value])
    project = load_project(config)
    if issue is None:
        options.check_destination("--markdown", markdown)
        excepting.show_ledger(project, markdown)
        return
    selector = excepting.selector_of(suite, case, output, path, kind, but)
    with editing(project.config, excepting.say_waiting) as project:
        request = excepting.request_of(project, issue, selector, report)
        if promote:
            change = request.promote()
        elif revoke:
            change = request.revoke()
        elif prune:
            change = request.prune()
        else:
            change = excepting.accept(
                request, reason.strip(), expires, epsilon, every_cause=every, every_case=every_case
            )
        written = save(project, change)
    excepting.show_change(project, change, written)


_SELECTORS = ("--suite", "--case", "--output", "--path", "--kind", "--but")
_ACCEPTING = ("--issue", "--reason", "--all", "--expires", "--from")
_GOES_WITH = {
    "--list": ("--markdown",),
    "--promote": ("--issue", "--from"),
    "--revoke": ("--issue", *_SELECTORS),
    "--prune": ("--issue", "--from"),
    "--epsilon": (*_ACCEPTING, "--suite", "--output", "--path"),
    "--issue": (*_ACCEPTING, *_SELECTORS, "--every-case"),
}


def _require_fitting(flags: list[str]) -> None:
    if "--list" not in flags and "--issue" not in flags:
        raise ConfigError("name the issue with --issue N, or see the ledger with --list.")
    lead = next(flag for flag in _GOES_WITH if flag in flags)
    for flag in flags:
        if flag not in (lead, *_GOES_WITH[lead]):
            raise ConfigError(f"{flag} does not go with {lead}. Leave one out.")
    if lead == "--epsilon" and "--path" not in flags:
        raise ConfigError("--epsilon needs the place to relax. Add --path.")
