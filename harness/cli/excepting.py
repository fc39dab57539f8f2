"""The questions that `harness except` asks, and what it prints."""

import os
import sys
from contextlib import suppress
from datetime import date
from decimal import Decimal, InvalidOperation
from functools import partial
from pathlib import Path

from harness.config import Project
from harness.errors import ConfigError, did_you_mean
from harness.model import Kind
from harness.pipeline import last_run, past_outputs
from harness.report import json_report
from harness.report.ledger import cause_lines, change_lines, ledger_lines, ledger_markdown
from harness.report.terminal import print_lines
from harness.report.text import plain
from harness.system.atomic_files import write_whole
from harness.vcs.github import ApiError, GitHub
from harness.verdict import Run
from harness.waivers import LedgerEdit, OpenGroup, Questions, Request, Selector, Terms, read_ledger
from harness.wording import counted

Given = list[str] | None
_MOST_CAUSES = 30


def show_ledger(project: Project, markdown: str | None) -> None:
    ledger = read_ledger(project.root)
    if markdown is None:
        print_lines(ledger_lines(ledger))
    elif markdown == "-":
        sys.stdout.buffer.write(ledger_markdown(ledger))
    else:
        write_whole(Path(markdown), ledger_markdown(ledger))


def selector_of(
    suites: Given, cases: Given, outputs: Given, paths: Given, kinds: Given, buts: Given = None
) -> Selector:
    for kind in set(kinds or ()) - set(Kind):
        raise ConfigError(f"--kind: `{kind}` is not known{did_you_mean(kind, map(str, Kind))}")
    return Selector(
        suites=tuple(suites or ()),
        cases=tuple(cases or ()),
        outputs=tuple(outputs or ()),
        paths=tuple(paths or ()),
        kinds=tuple(map(Kind, kinds or ())),
        buts=tuple(buts or ()),
    )


def request_of(project: Project, issue: int, selector: Selector, report: Path | None) -> Request:
    def read_run() -> Run:
        return json_report.read(report) if report else last_run(project.root)

    outputs_of = partial(past_outputs, project, on_running=_say_running)
    return Request(project, issue, selector, read_run, report is not None, outputs_of)


def _say_running(cases: int) -> None:
    print(
        f"Running {counted(cases, 'case')} again, to find that place in the outputs.",
        file=sys.stderr,
    )


def accept(
    request: Request,
    reason: str,
    until: str | None,
    bound: str | None,
    *,
    every_cause: bool,
    every_case: bool,
) -> LedgerEdit:
    terms = Terms(
        reason=reason,
        expires=_date(until),
        epsilon=_epsilon(bound),
        every_cause=every_cause,
        every_case=every_case,
    )
    return request.accept(terms, Questions(which=_choose, why=_reason))


def say_waiting() -> None:
    print("Waiting for another `harness except` in this project to end.", file=sys.stderr)


def show_change(project: Project, change: LedgerEdit, written: list[str]) -> None:
    files = [os.path.relpath(project.root / name) for name in written]
    print_lines([*cause_lines(change.causes), *change_lines(change, files)])


def _date(text: str | None) -> date | None:
    try:
        return None if text is None else date.fromisoformat(text)
    except ValueError:
        raise ConfigError(f"--expires {text}: write the date as YYYY-MM-DD.") from None


def _epsilon(text: str | None) -> Decimal | None:
    with suppress(InvalidOperation):
        if text is None:
            return None
        if (epsilon := Decimal(text)).is_finite() and epsilon >= 0:
            return epsilon
    raise ConfigError(f"--epsilon {text}: write a number of 0 or more, such as 1e-3.")


def _is_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def _ask(question: str) -> str:
    try:
        return input(question).strip()
    except EOFError:
        return ""


def _choose(causes: list[OpenGroup]) -> list[OpenGroup]:
    if not _is_terminal():
        more = f"  … and {counted(len(causes) - _MOST_CAUSES, 'more cause')}\n"
        raise ConfigError(
            f"the open differences have {len(causes):,} causes:\n"
            f"{plain(cause_lines(causes[:_MOST_CAUSES]))}\n"
            f"{more if len(causes) > _MOST_CAUSES else ''}"
            "Choose one with --suite, --case, --output, --path or --kind, or take them --all, "
            "less any --but PATH."
        )
    print_lines(cause_lines(causes, numbered=True))
    answer = _ask("Which are intended? Their numbers, or `all`: ").replace(",", " ").split()
    numbered = {str(number): cause for number, cause in enumerate(causes, 1)}
    if answer == ["all"]:
        return causes
    if not answer or not numbered.keys() >= set(answer):
        raise ConfigError(f"nothing was accepted. Answer with numbers from 1 to {len(causes)}.")
    return [cause for number, cause in numbered.items() if number in answer]


def _reason(issue: int) -> str:
    reason, trouble = "", ""
    if _is_terminal():
        reason = _ask("Why is the difference intended? ")
    elif github := GitHub.from_environment():
        try:
            found = github.issue(issue)
            reason, trouble = ("", f"#{issue} {found.flaw}") if found.flaw else (found.title, "")
        except ApiError as error:
            trouble = str(error)
    if not reason.strip():
        aside = f" ({trouble})" if trouble else ""
        raise ConfigError(f'an exception needs a reason{aside}. Add --reason "…".')
    return reason.strip()
