"""Comparing two JSON values under the rules. Every format is compared through this."""

from harness.diff.alignment import Features, ItemList, Pair, align, nearest, without
from harness.diff.arrays import are_scattered
from harness.diff.collector import WHOLE, Collector, Hidden
from harness.diff.lookup import UNKNOWN, Found, Unknown, find_values, value_at_path
from harness.diff.prepare import Prepared, Trail, outermost_item, spell
from harness.diff.set_matching.cancelling import cancel
from harness.diff.set_matching.pairing import Shape, distinct, pair_up
from harness.diff.strings import Pieces, masked, same_pieces, split_numbers, text_fault
from harness.diff.walker import Walker

__all__ = [
    "UNKNOWN", "WHOLE", "Collector", "Features", "Found", "Hidden", "ItemList", "Pair", "Pieces",
    "Prepared", "Shape", "Trail", "Unknown", "Walker", "align", "are_scattered", "cancel",
    "distinct", "find_values", "masked", "nearest", "outermost_item", "pair_up", "same_pieces",
    "spell", "split_numbers", "text_fault", "value_at_path", "without",
]  # fmt: skip
