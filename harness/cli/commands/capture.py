from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from harness.cli import options
from harness.errors import ConfigError
from harness.wording import counted, some_of, visible

if TYPE_CHECKING:
    from harness.config import Project, Suite
    from harness.record.capture import Captured


def command(
    words: Annotated[
        list[str], Argument(metavar="COMMAND", help="After --, what calls legacy: its tests, say.")
    ],
    suite: Annotated[
        str | None, Option(metavar="NAME", help="The suite, if there are several.")
    ] = None,
    to: Annotated[
        Path | None,
        Option(metavar="PATH", help="A .jsonl file, or a service's folder. Default: the corpus."),
    ] = None,
    limit: Annotated[
        int | None, Option(min=1, metavar="N", help="Add at most this many cases.")
    ] = None,
    config: options.Config = None,
) -> None:
    """Run a command, and keep its calls of legacy as cases."""
    from harness.config import Selection, load_project, select_suites
    from harness.record.capture import capture

    project = load_project(config)
    chosen, *others = select_suites(project, Selection(suites=(suite,) if suite else ()))
    if others:
        names = some_of(each.name for each in (chosen, *others))
        raise ConfigError(f"capture takes one suite. Choose with --suite from {names}.")
    if to is None and len(chosen.corpus) != 1:
        raise ConfigError(f"[suite.{chosen.name}] has no single `corpus`. Name a place with --to.")
    to = to or project.root / chosen.corpus[0]
    captured = capture(project, chosen, to, words, limit)
    print(visible(_summary(captured)))
    for note in _notes(project, chosen, to, captured):
        print(f"note: {visible(note)}")
    raise Exit(options.INTERRUPTED if captured.status is None else 0 if captured.distinct else 3)


def _summary(captured: "Captured") -> str:
    distinct = f"{captured.distinct:,} distinct"
    if captured.noun == "request":
        distinct = counted(captured.distinct, "distinct case")
    text = f"{counted(captured.seen, captured.noun)}, {distinct}, {captured.new:,} new"
    if captured.over_limit:
        text += f"; {captured.over_limit:,} more left out by --limit"
    if captured.skipped:
        reasons = "; ".join(reason for reason, _ in captured.skipped.most_common())
        text += f"; {captured.skipped.total():,} skipped ({reasons})"
    return text


def _notes(project: "Project", suite: "Suite", to: Path, captured: "Captured") -> Iterator[str]:
    from harness.frozen import LOCK
    from harness.sides import names_in

    assert suite.legacy is not None
    function = suite.legacy.function
    if captured.status:
        yield f"the command failed with status {captured.status}"
    if not captured.seen:
        yield (
            f"no Python process of the command imported and called {function}"
            if function
            else "the command sent no request to the address in HARNESS_URL"
        )
    needed = {"*json.args", "json.kwargs"} if captured.has_keywords else {"*json.args"}
    if function and captured.distinct and not needed <= names_in(suite.legacy.templates):
        yield (
            'these cases need args = ["{*json.args}"] and kwargs = "{json.kwargs}" in the suite, '
            "or a run will not make the calls that were captured"
        )
    if not captured.new:
        return
    if captured.variables:
        yield f"credentials were left out; for a run, set {', '.join(sorted(captured.variables))}"
    if to.resolve() not in [(project.root / entry).resolve() for entry in suite.corpus]:
        yield f"add {to} to the `corpus` of [suite.{suite.name}]"
    elif (project.root / LOCK).exists():
        yield "the corpus has grown, so run `harness lock`"
