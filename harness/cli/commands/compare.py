import gc
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

from typer import Argument, Option

from harness.cli import options
from harness.errors import ConfigError, UnreadableError

if TYPE_CHECKING:
    from harness.rules import Tolerances


def command(
    legacy: Annotated[Path, Argument(metavar="A", help="The legacy file or folder.")],
    rewrite: Annotated[Path, Argument(metavar="B", help="The rewrite's file or folder.")],
    tolerances: Annotated[
        Path | None, Option(metavar="FILE", help="Rules and checks. Default: none.")
    ] = None,
    format: Annotated[
        str | None, Option("--as", metavar="FORMAT", help="Read both as this, whatever the suffix.")
    ] = None,
    json: options.Json = None,
    junit: options.Junit = None,
    markdown: options.Markdown = None,
    html: options.Html = None,
) -> None:
    """Compare two files or two folders. Needs no project."""
    from msgspec.structs import replace

    from harness.cli.reporting import Reports
    from harness.formats import Rulebook, compare_paths, draw_paths
    from harness.model import Cause, Comparison, Notice
    from harness.report.steps import steps_shown
    from harness.report.text import comparison_lines, notice_lines
    from harness.verdict import Run, as_result
    from harness.wording import visible

    def write_json(run: Run, stream: BinaryIO) -> None:
        from harness.report.json_report import write_comparison

        write_comparison(run, stream)

    def write_page(run: Run, stream: BinaryIO) -> None:
        from harness.report.html_report import write

        drawn = replace(result, scenes=draw_paths(legacy, rewrite, rulebook, comparison))
        write(Run([drawn], notices=run.notices), stream, rules.reasons)

    reports = Reports(json=json, junit=junit, markdown=markdown, html=html)
    for path in (legacy, rewrite):
        if not path.exists():
            raise ConfigError(f"{path}: no such file or folder. Check the path.")
    rules = _rules(tolerances)
    rulebook = Rulebook(rules, format=format)
    name = visible(legacy.name or str(legacy))
    if legacy.is_file():
        gc.disable()  # The process ends with this one comparison, so its trees need no freeing.
    comparison = Comparison()
    try:
        with steps_shown():
            comparison = compare_paths(legacy, rewrite, rulebook)
        result = as_result(comparison, name)
    except UnreadableError as error:
        problem = visible(f"unreadable: {error}", keep_lines=True)
        result = replace(
            as_result(comparison, name), cause=Cause.OUTPUT_UNREADABLE, problem=problem
        )
    gc.freeze()
    run = Run([result])
    run.notices += (Notice("note", f"identical, but unreadable: {p}") for p in comparison.unread)
    if legacy.samefile(rewrite):
        run.notices.append(
            Notice("note", f"both sides are {legacy}, so it was compared with itself")
        )
    lines = [*comparison_lines(result), *notice_lines(run.notices)]
    reports.finish(run, lines, json=write_json, html=write_page)


def _rules(path: Path | None) -> "Tolerances":
    """Without a file, the package that reads settings is not loaded."""
    from harness.rules import Tolerances

    if path is None:
        return Tolerances()
    from harness.config import load_tolerances

    return load_tolerances(path)
