"""One call of `harness except`: whether it may accept, renew, promote, revoke or prune."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from harness.config import Project
from harness.errors import ConfigError
from harness.model import CaseResult
from harness.verdict import Run
from harness.waivers import edit
from harness.waivers.choosing import OpenGroup, as_printed, open_groups, require_same_rules
from harness.waivers.edit import LedgerEdit
from harness.waivers.generalising import accept_in_every_case, with_suggestion
from harness.waivers.later_cases import accept_later_cases, takes_only_new_cases
from harness.waivers.ledger import Entry, read_ledger, utc_today
from harness.waivers.locating import PastOutputs
from harness.waivers.promotion import promote_entry
from harness.waivers.selectors import Selector
from harness.wording import storable


class Questions(Struct, frozen=True):
    """How to ask the user for what a call left out. Each raises where it gets no answer."""

    which: Callable[[list[OpenGroup]], list[OpenGroup]]
    """The intended ones of several causes."""
    why: Callable[[int], str]
    """The reason for an issue's new exception."""


class Terms(Struct, frozen=True, kw_only=True):
    """How the chosen differences are to be accepted."""

    reason: str = ""
    expires: date | None = None
    epsilon: Decimal | None = None
    every_cause: bool = False
    every_case: bool = False


class Request(Struct, frozen=True):
    """Each method gives the edit to save, or raises. None writes anything."""

    project: Project
    issue: int
    selector: Selector
    read_run: Callable[[], Run]
    run_is_named: bool
    """Whether the user named a report, in place of the last run."""
    outputs_of: Callable[[Run, list[CaseResult]], PastOutputs]

    def accept(self, terms: Terms, ask: Questions) -> LedgerEdit:
        """Given nothing but a date, it renews an open exception."""
        if terms.expires is not None and terms.expires < utc_today():
            raise ConfigError(
                f"--expires {terms.expires} has passed. Give a later date, or use --revoke."
            )
        before = read_ledger(self.project.root).get(self.issue)
        if before and before.status == "promoted":
            return self._extend(before, terms, ask)
        if before and before.status == "revoked":
            before = None  # It starts afresh.
        alone = terms == Terms(expires=terms.expires) and self.selector == Selector()
        if before and terms.expires and alone and not self.run_is_named:
            return edit.renew_entry(before, terms.expires)
        run, causes = self._open_causes(self.issue if before and terms.every_case else None)
        causes = _intended(causes, terms, ask)
        reason = terms.reason or (before.reason if before else ask.why(self.issue))
        entry = edit.opened_entry(before, self.issue, storable(reason), terms.expires)
        return replace(self._accepting(entry, terms, run, causes), causes=tuple(causes))

    def promote(self) -> LedgerEdit:
        entry = edit.existing_entry(self.project, self.issue, "open")
        return promote_entry(self.project, entry, self._run_if_any())

    def revoke(self) -> LedgerEdit:
        entry = edit.existing_entry(self.project, self.issue, "open", "promoted")
        return edit.revoke_entry(self.project, entry, self.selector)

    def prune(self) -> LedgerEdit:
        entry = edit.existing_entry(self.project, self.issue, "open")
        return edit.prune_entry(self.project, entry, self.read_run())

    def _accepting(
        self, entry: Entry, terms: Terms, run: Run, causes: list[OpenGroup]
    ) -> LedgerEdit:
        if terms.epsilon is not None:
            return edit.relax_tolerance(self.project, entry, causes, self.selector, terms.epsilon)
        if terms.every_case:
            return accept_in_every_case(self.project, entry, run, causes, self.selector)
        change = edit.accept_differences(self.project, entry, run, causes)
        return with_suggestion(change, causes)

    def _extend(self, promoted: Entry, terms: Terms, ask: Questions) -> LedgerEdit:
        if terms.every_case or terms.expires or terms.epsilon is not None:
            raise takes_only_new_cases(promoted)
        choose = partial(_intended, terms=terms, ask=ask)
        return accept_later_cases(self.project, promoted, self._open_causes()[1], choose)

    def _open_causes(self, reopened: int | None = None) -> tuple[Run, list[OpenGroup]]:
        run = self.read_run()
        require_same_rules(self.project, run)
        source = partial(self.outputs_of, run)
        return run, open_groups(self.project, run, self.selector, source, reopened)

    def _run_if_any(self) -> Run | None:
        try:
            return self.read_run()
        except ConfigError:
            if self.run_is_named:
                raise
            return None


def _intended(causes: list[OpenGroup], terms: Terms, ask: Questions) -> list[OpenGroup]:
    """What the issue pins already is no further cause beside one that is open."""
    printed = as_printed(causes)
    is_one_cause = len([cause for cause in printed if not cause.printed.issue] or printed) == 1
    if is_one_cause or terms.every_cause or terms.epsilon is not None:
        return causes
    chosen = {cause.printed for cause in ask.which(printed)}
    return [cause for cause in causes if cause.printed in chosen]
