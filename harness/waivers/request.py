"""One call of `harness except`: whether it may accept, renew, promote, revoke or prune."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from harness.config import Project
from harness.errors import ConfigError
from harness.verdict import Run
from harness.waivers import edit
from harness.waivers.choosing import OpenGroup, Selector, open_groups, require_same_rules
from harness.waivers.edit import LedgerEdit
from harness.waivers.ledger import Entry, read_ledger, utc_today


class Questions(Struct, frozen=True):
    """How to ask the user for what a call left out. Each raises where it gets no answer."""

    which: Callable[[list[OpenGroup]], list[OpenGroup]]
    """The intended ones of several causes."""
    why: Callable[[int], str]
    """The reason for an issue's new exception."""


class Request(Struct, frozen=True):
    """Each method gives the edit to save, or raises. None writes anything."""

    project: Project
    issue: int
    selector: Selector
    read_run: Callable[[], Run]
    run_is_named: bool
    """Whether the user named a report, in place of the last run."""

    def accept(
        self,
        reason: str,
        expires: date | None,
        epsilon: Decimal | None,
        ask: Questions,
        *,
        every: bool,
    ) -> LedgerEdit:
        """Given nothing but a date, it renews an open exception."""
        if expires is not None and expires < utc_today():
            raise ConfigError(
                f"--expires {expires} has passed. Give a later date, or use --revoke."
            )
        before = self._open_entry()
        alone = not (reason or every or self.run_is_named) and self.selector == Selector()
        if before and expires and alone:
            return edit.renew_entry(before, expires)
        run = self.read_run()
        require_same_rules(self.project, run)
        causes = open_groups(self.project, run, self.selector)
        if len(causes) > 1 and not every and epsilon is None:
            causes = ask.which(causes)
        reason = reason or (before.reason if before else ask.why(self.issue))
        entry = edit.opened_entry(before, self.issue, _storable(reason), expires)
        if epsilon is None:
            change = edit.accept_differences(self.project, entry, run, causes)
        else:
            change = edit.relax_tolerance(self.project, entry, causes, self.selector, epsilon)
        return replace(change, causes=tuple(causes))

    def promote(self) -> LedgerEdit:
        entry = edit.existing_entry(self.project, self.issue, "open")
        return edit.promote_entry(self.project, entry, self._run_if_any())

    def revoke(self) -> LedgerEdit:
        entry = edit.existing_entry(self.project, self.issue, "open", "promoted")
        return edit.revoke_entry(self.project, entry, self.selector)

    def prune(self) -> LedgerEdit:
        entry = edit.existing_entry(self.project, self.issue, "open")
        return edit.prune_entry(self.project, entry, self.read_run())

    def _open_entry(self) -> Entry | None:
        """The entry to add to. One that was revoked starts afresh."""
        entry = read_ledger(self.project.root).get(self.issue)
        if entry is not None and entry.status == "promoted":
            raise ConfigError(
                f"exception #{self.issue} is promoted, so it takes no more. Use a new issue."
            )
        return entry if entry is not None and entry.status == "open" else None

    def _run_if_any(self) -> Run | None:
        try:
            return self.read_run()
        except ConfigError:
            if self.run_is_named:
                raise
            return None


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
