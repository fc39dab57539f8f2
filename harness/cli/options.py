"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from harness.errors import ConfigError

if TYPE_CHECKING:
    from harness.config import Selection

INTERRUPTED = 130
_LONGEST_BUDGET = 1_000_000
_NEVER_REPORTS = (".toml", ".jsonl", ".py")
Config = Annotated[
    Path | None,
    Option("--config", metavar="FILE", help="The harness.toml to use. Default: here or above."),
]
Phases = Annotated[
    list[str] | None,
    Option("--phase", metavar="GLOB", help="Only this phase; 4 also selects 4.A. Repeatable."),
]
Suites = Annotated[
    list[str] | None, Option("--suite", metavar="GLOB", help="Only this suite. Repeatable.")
]
Cases = Annotated[
    list[str] | None,
    Option("--case", metavar="GLOB", help="Only this CASE or SUITE/CASE. Repeatable."),
]
Outputs = Annotated[
    list[str] | None, Option("--output", metavar="GLOB", help="Only in this output. Repeatable.")
]
Paths = Annotated[
    list[str] | None,
    Option("--path", metavar="PATH", help="Only at or below this place. Repeatable."),
]
Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", min=1, metavar="N", help="Cases at once. Default: one for each core."),
]
Strict = Annotated[bool, Option("--strict", help="Exit 3 on a doubt, as `strict = true` does.")]
Json = Annotated[str | None, Option("--json", metavar="FILE", help="JSON report; - for stdout.")]
Junit = Annotated[str | None, Option("--junit", metavar="FILE", help="JUnit XML; - for stdout.")]
Markdown = Annotated[
    str | None, Option("--markdown", metavar="FILE", help="Markdown report; - for stdout.")
]
Html = Annotated[str | None, Option("--html", metavar="FILE", help="HTML report; - for stdout.")]


def selection(
    phases: list[str] | None, suites: list[str] | None, cases: list[str] | None
) -> "Selection":
    from harness.config import Selection

    return Selection(tuple(phases or ()), tuple(suites or ()), tuple(cases or ()))


def check_budget(budget: float) -> None:
    if not 0 < budget <= _LONGEST_BUDGET:
        raise ConfigError(f"--budget {budget:g}: give seconds, above 0 and up to a million.")


def check_destination(flag: str, place: str | None) -> None:
    """Refuses a place for a report that is a folder, or a file of settings, cases or code."""
    if place is None or place == "-":
        return
    if Path(place).is_dir():
        raise ConfigError(f"{flag}: `{place}` is a folder. Name a file, or - for stdout.")
    if Path(place).suffix.lower() in _NEVER_REPORTS and Path(place).exists():
        raise ConfigError(
            f"{flag} names the file to write, and would replace `{place}`. Name another."
        )
