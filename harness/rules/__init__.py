"""What `tolerances.toml` can say, and which of it is in force at each place of an output."""

from harness.rules.json_path import Item, JsonPath, Key, key_step, parse_path, record_step
from harness.rules.naming import is_data
from harness.rules.options import (
    CORE_OPTIONS,
    OPTIONS,
    READINGS,
    Encodings,
    Looser,
    Option,
    PlaceKind,
    Priority,
)
from harness.rules.output_rules import OutputRules
from harness.rules.places import MeasuredNoise, Place, item_matches, noise_below
from harness.rules.policy import (
    IdPattern,
    Policy,
    Purpose,
    below,
    is_exact,
    is_hard,
    names_ids,
    option_behind,
    rank,
    refine,
    revives,
    settings,
    tolerance_of,
    without_options,
)
from harness.rules.renames import Renames
from harness.rules.respelt import Respelt, is_in_group, shown
from harness.rules.rule import BuiltInRule, Check, Rule, Scoped, Tolerances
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
from harness.rules.validation import check_faults, rule_faults, selector_faults

__all__ = [
    "CORE_OPTIONS", "OPTIONS", "READINGS", "BuiltInRule", "Check", "Encodings", "IdPattern", "Item",
    "JsonPath", "Key", "Looser", "MeasuredNoise", "Option", "OutputRules", "Place", "PlaceKind",
    "Policy", "Priority", "Purpose", "Renames", "Respelt", "Rule", "Scope", "Scoped", "Tolerances",
    "below", "check_faults", "contains", "covers", "glob_covers", "globs_may_meet", "in_scope",
    "is_data", "is_deeper", "is_exact", "is_hard", "is_in_group", "item_matches", "key_step",
    "may_coincide", "may_overlap", "names_ids", "noise_below", "option_behind", "parse_path",
    "rank", "record_step", "refine", "revives", "rule_faults", "same_place", "scopes_of",
    "selector_faults", "settings", "shown", "tolerance_of", "without_options",
]  # fmt: skip
