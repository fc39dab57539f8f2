"""What users call exceptions: differences that an issue accepts."""

from harness.waivers.apply import Waived, Waivers
from harness.waivers.choosing import OpenGroup, Selector, open_groups, require_same_rules
from harness.waivers.edit import (
    LedgerEdit,
    accept_differences,
    existing_entry,
    opened_entry,
    promote_entry,
    prune_entry,
    relax_tolerance,
    renew_entry,
    revoke_entry,
)
from harness.waivers.expiry import ledger_notices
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

__all__ = [
    "EXCEPTIONS", "Entry", "Ledger", "LedgerEdit", "OpenGroup", "Pin", "Selector", "Waived",
    "Waivers", "accept_differences", "existing_entry", "is_ledger_file", "ledger_notices",
    "open_groups", "opened_entry", "parse_ledger", "promote_entry", "prune_entry", "read_ledger",
    "relax_tolerance", "renew_entry", "require_same_rules", "revoke_entry", "utc_today",
]  # fmt: skip
