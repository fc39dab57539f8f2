"""What users call exceptions: differences that an issue accepts."""

from harness.waivers.apply import Waived, Waivers
from harness.waivers.choosing import OpenGroup
from harness.waivers.edit import UNPAIRED, LedgerEdit, Suggestion
from harness.waivers.expiry import ledger_notices, was_compared
from harness.waivers.later_cases import CoveredPlaces
from harness.waivers.ledger import (
    EXCEPTIONS,
    Entry,
    Ledger,
    Pin,
    is_ledger_file,
    parse_ledger,
    read_ledger,
    utc_today,
    write_entries,
)
from harness.waivers.locating import PastOutputs
from harness.waivers.request import Questions, Request, Terms
from harness.waivers.saving import editing, save
from harness.waivers.selectors import Selector

__all__ = [
    "EXCEPTIONS", "UNPAIRED", "CoveredPlaces", "Entry", "Ledger", "LedgerEdit", "OpenGroup",
    "PastOutputs", "Pin", "Questions", "Request", "Selector", "Suggestion", "Terms", "Waived",
    "Waivers", "editing", "is_ledger_file", "ledger_notices", "parse_ledger", "read_ledger", "save",
    "utc_today", "was_compared", "write_entries",
]  # fmt: skip
