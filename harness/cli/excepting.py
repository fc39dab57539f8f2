"""The questions that `harness except` asks, and what it prints."""

import os
import sys
from contextlib import suppress
from datetime import date
from decimal import Decimal, InvalidOperation
from pathlib import Path

from msgspec import Struct

from harness.config import Project
from harness.errors import ConfigError, did_you_mean
from harness.frozen import frozen_digest
from harness.model import Kind
from harness.pipeline import last_run
from harness.report import json_report
from harness.report.ledger import cause_lines, change_lines, ledger_lines, ledger_markdown
from harness.report.terminal import print_lines
from harness.report.text import plain
from harness.system.atomic_files import write_whole
from harness.vcs.github import ApiError, GitHub
from harness.verdict import Run
from harness.waivers import (
    LedgerEdit,
    OpenGroup,
    Selector,
    accept_differences,
    existing_entry,
    open_groups,
    opened_entry,
    promote_entry,
    prune_entry,
    read_ledger,
    relax_tolerance,
    renew_entry,
    require_same_rules,
    revoke_entry,
    utc_today,
)

Given = list[str] | None


def show_ledger(project: Project, markdown: str | None) -> None:
    ledger = read_ledger(project.root)
    if markdown is None:
        print_lines(ledger_lines(ledger))
    elif markdown == "-":
        sys.stdout.buffer.write(ledger_markdown(ledger))
    else:
        write_whole(Path(markdown), ledger_markdown(ledger))


def selector_of(
    suites: Given, cases: Given, outputs: Given, paths: Given, kinds: Given
) -> Selector:
    for kind in set(kinds or ()) - set(Kind):
        raise ConfigError(f"--kind: `{kind}` is not known{did_you_mean(kind, map(str, Kind))}")
    return Selector(
        suites=tuple(suites or ()),
        cases=tuple(cases or ()),
        outputs=tuple(outputs or ()),
        paths=tuple(paths or ()),
        kinds=tuple(map(Kind, kinds or ())),
    )


class ExceptCall(Struct, frozen=True):
    project: Project
    issue: int
    selector: Selector
    report: Path | None

    def accept(
        self, reason: str, until: str | None, bound: str | None, *, every: bool
    ) -> LedgerEdit:
        project, expires, epsilon = self.project, _date(until), _epsilon(bound)
        before = read_ledger(project.root).get(self.issue)
        if before is not None and before.status == "promoted":
            raise ConfigError(
                f"exception #{self.issue} is promoted, so it takes no more. Use a new issue."
            )
        is_open = before is not None and before.status == "open"
        alone = not (reason or every or self.report) and self.selector == Selector()
        if before and is_open and expires and alone:
            return renew_entry(before, expires)
        run = self._run()
        require_same_rules(project, run)
        causes = open_groups(project, run, self.selector)
        if len(causes) > 1 and not every and epsilon is None:
            causes = _choose(causes)
        reason = reason or (before.reason if before and is_open else _reason(self.issue))
        entry = opened_entry(before, self.issue, _storable(reason), expires)
        if epsilon is None:
            change = accept_differences(project, entry, run, causes)
        else:
            change = relax_tolerance(project, entry, causes, self.selector, epsilon)
        print_lines(cause_lines(causes))
        return change

    def promote(self) -> LedgerEdit:
        entry, run = existing_entry(self.project, self.issue, "open"), None
        with suppress(*() if self.report else (ConfigError,)):
            run = self._run()
        made = None if run is None else run.provenance
        current = made and made.frozen_digest == frozen_digest(self.project.root)
        if run is not None and current and run.summary.stale[self.issue]:
            raise ConfigError(
                f"exception #{self.issue} is stale, so the rewrite would fail its own baseline. "
                "Drop what has gone first: --prune"
            )
        return promote_entry(self.project, entry, run)

    def revoke(self) -> LedgerEdit:
        entry = existing_entry(self.project, self.issue, "open", "promoted")
        return revoke_entry(self.project, entry, self.selector)

    def prune(self) -> LedgerEdit:
        entry = existing_entry(self.project, self.issue, "open")
        return prune_entry(self.project, entry, self._run())

    def finish(self, change: LedgerEdit) -> None:
        files = [os.path.relpath(self.project.root / name) for name in change.write(self.project)]
        print_lines(change_lines(change, files))

    def _run(self) -> Run:
        return json_report.read(self.report) if self.report else last_run(self.project.root)


def _date(text: str | None) -> date | None:
    try:
        day = None if text is None else date.fromisoformat(text)
    except ValueError:
        raise ConfigError(f"--expires {text}: write the date as YYYY-MM-DD.") from None
    if day is not None and day < utc_today():
        raise ConfigError(f"--expires {text} has passed. Give a later date, or use --revoke.")
    return day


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
        raise ConfigError(
            f"the open differences have {len(causes):,} causes:\n"
            f"{plain(cause_lines(causes))}\n"
            "Choose one with --suite, --case, --output, --path or --kind, or take them --all."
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


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
