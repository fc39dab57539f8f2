"""What users call exceptions: differences that an issue accepts."""

from harness.waivers.apply import Waived, Waivers
from harness.waivers.choosing import OpenGroup, Selector
from harness.waivers.edit import UNPAIRED, LedgerEdit
from harness.waivers.expiry import ledger_notices, was_compared
from harness.waivers.ledger import (
    EXCEPTIONS,
    Entry,
    Ledger,
    Pin,
    is_ledger_file,
    parse_ledger,
    read_ledger,
    utc_today,
)
from harness.waivers.request import Questions, Request
from harness.waivers.saving import editing, save

__all__ = [
    "EXCEPTIONS", "UNPAIRED", "Entry", "Ledger", "LedgerEdit", "OpenGroup", "Pin", "Questions",
    "Request", "Selector", "Waived", "Waivers", "editing", "is_ledger_file", "ledger_notices",
    "parse_ledger", "read_ledger", "save", "utc_today", "was_compared",
]  # fmt: skip
