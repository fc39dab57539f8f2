"""Comparing two JSON values under the rules. Every format is compared through this."""

from harness.diff.alignment import Features, ItemList, Pair, align, nearest, without
from harness.diff.arrays import are_scattered
from harness.diff.collector import WHOLE, Collector, Hidden
from harness.diff.hints import LAST_DIGITS, reaching_numbers
from harness.diff.id_marks import Labelled, WithIds
from harness.diff.ids.given import with_inputs
from harness.diff.ids.outline import IdOutline, Record
from harness.diff.ids.renaming import Renaming, learning
from harness.diff.lookup import UNKNOWN, Found, Unknown, find_values, value_at_path
from harness.diff.moves import SAMPLE_SIZE, MovedAt, Moves
from harness.diff.prepare import Prepared
from harness.diff.presence import kind_between, one_sided
from harness.diff.set_matching.cancelling import cancel
from harness.diff.set_matching.pairing import Shape, distinct, pair_up
from harness.diff.speller import speller_for
from harness.diff.spellings import Spellings
from harness.diff.strings import (
    Pieces,
    masked,
    numbers_hint,
    same_pieces,
    split_numbers,
    text_fault,
)
from harness.diff.timestamps import read_timestamp
from harness.diff.trails import Trail, outermost_item, spell
from harness.diff.walker import Walker

__all__ = [
    "LAST_DIGITS", "SAMPLE_SIZE", "UNKNOWN", "WHOLE", "Collector", "Features", "Found", "Hidden",
    "IdOutline", "ItemList", "Labelled", "MovedAt", "Moves", "Pair", "Pieces", "Prepared", "Record",
    "Renaming", "Shape", "Spellings", "Trail", "Unknown", "Walker", "WithIds", "align",
    "are_scattered", "cancel", "distinct", "find_values", "kind_between", "learning", "masked",
    "nearest", "numbers_hint", "one_sided", "outermost_item", "pair_up", "reaching_numbers",
    "read_timestamp", "same_pieces", "spell", "speller_for", "split_numbers", "text_fault",
    "value_at_path", "with_inputs", "without",
]  # fmt: skip
