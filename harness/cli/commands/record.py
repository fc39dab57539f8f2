import sys
from typing import Annotated

from typer import Exit, Option

from harness.cli import options


def command(
    phase: options.Phases = None,
    suite: options.Suites = None,
    case: options.Cases = None,
    reason: Annotated[
        str, Option(metavar="TEXT", help="Why a fixture is replaced.", show_default=False)
    ] = "",
    redact: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="One more secret header, parameter or field. Repeatable."),
    ] = None,
    match_header: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="One more request header that must match. Repeatable."),
    ] = None,
    keep_header: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="One more response header to store as it is. Repeatable."),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        Option(metavar="PLACE", help="A part of the requests that is new each time. Repeatable."),
    ] = None,
    config: options.Config = None,
) -> None:
    """Store the real cloud's responses to legacy as fixtures."""
    from harness.cloud import Wishes
    from harness.config import load_project
    from harness.frozen import read_lock
    from harness.record.recording import record
    from harness.report.terminal import progress_bar
    from harness.wording import counted, visible

    project = load_project(config)
    locked = read_lock(project.root) is not None
    selection = options.selection(phase, suite, case)
    wishes = Wishes(
        match_headers=frozenset(name.lower() for name in match_header or ()),
        keep_headers=frozenset(name.lower() for name in keep_header or ()),
        ignore=tuple(ignore or ()),
    )
    with progress_bar() as progress:
        recorded = record(project, selection, wishes, reason.strip(), redact or (), progress)
    for file in recorded.files:
        state = "unchanged" if not file.changed else "replaced" if file.before else "new"
        print(f"{visible(file.label)}: {state}, {counted(len(file.exchanges), 'exchange')}")
    for note in recorded.notes:
        print(f"note: {visible(note)}")
    if any(file.changed for file in recorded.files):
        lock = ", run `harness lock`" if locked else ""
        print(f"Read them for private data{lock}, and commit them with .gitattributes.")
    for failure in recorded.failures:
        print(f"error: {visible(failure, keep_lines=True)}", file=sys.stderr)
    raise Exit(recorded.exit_code)
