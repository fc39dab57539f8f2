"""Python values as JSON, for function sides and the Python API alike.

Workers load this package too, under another name. So it runs on Python 3.8 with the standard
library only, and its modules import each other by relative names.
"""

from .converter import Converted, convert, read_state, state_of, to_json, write_notes
from .outlines import FIELDS, Outline, of_item, of_key, tells_items_apart
from .walk import IteratorRaised, Unstorable

__all__ = [
    "FIELDS", "Converted", "IteratorRaised", "Outline", "Unstorable", "convert", "of_item",
    "of_key", "read_state", "state_of", "tells_items_apart", "to_json", "write_notes",
]  # fmt: skip
