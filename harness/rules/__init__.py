"""What `tolerances.toml` can say, and which of it is in force at each place of an output."""

from harness.rules.json_path import Item, JsonPath, Key, key_step, parse_path, record_step
from harness.rules.naming import is_data
from harness.rules.places import PathRules, Place, item_matches
from harness.rules.policy import (
    Policy,
    Purpose,
    below,
    is_exact,
    is_hard,
    rank,
    refine,
    revives,
    settings,
    tolerance_of,
)
from harness.rules.rule import (
    CLASS_EPSILON,
    COMPARATOR_GROUP,
    OPTIONS,
    Check,
    Encodings,
    Rule,
    Scoped,
    Tolerances,
)
from harness.rules.scopes import (
    Scope,
    contains,
    covers,
    glob_covers,
    globs_may_meet,
    in_scope,
    is_deeper,
    may_coincide,
    may_overlap,
    same_place,
    scopes_of,
)
from harness.rules.validation import check_faults, format_fault, rule_faults

__all__ = [
    "CLASS_EPSILON", "COMPARATOR_GROUP", "OPTIONS", "Check", "Encodings", "Item", "JsonPath", "Key",
    "PathRules", "Place", "Policy", "Purpose", "Rule", "Scope", "Scoped", "Tolerances", "below",
    "check_faults", "contains", "covers", "format_fault", "glob_covers", "globs_may_meet",
    "in_scope", "is_data", "is_deeper", "is_exact", "is_hard", "item_matches", "key_step",
    "may_coincide", "may_overlap", "parse_path", "rank", "record_step", "refine", "revives",
    "rule_faults", "same_place", "scopes_of", "settings", "tolerance_of",
]  # fmt: skip
