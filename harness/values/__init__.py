"""JSON values and numbers, held so that no digit is lost, and the limits on their size."""

from harness.values.frames import FRAME, FRAMES_VERSION, ONE_FRAME, WITH_FRAMES, heading, spelling
from harness.values.json_text import dump
from harness.values.json_values import (
    ABSENT,
    Encoded,
    Repeated,
    SparseList,
    Value,
    canonical,
    fingerprint,
    from_python,
    indices_of,
    parse_json,
    parse_json_at,
    python_as_json,
    type_name,
)
from harness.values.limits import (
    MAX_DEPTH,
    MAX_FILE_BYTES,
    Unreadable,
    require_depth,
    require_pairs,
    require_size,
    too_deep,
    too_large,
)
from harness.values.numbers import (
    BY_VALUE,
    NOT_FINITE,
    NUMBER,
    ROUNDING,
    UNDERFLOW,
    ZERO,
    Tolerance,
    canonical_number,
    delta,
    exact,
    is_integer,
    read_number,
    same_number,
)
from harness.values.to_json import (
    FIELDS,
    Converted,
    IteratorRaised,
    Outline,
    Unstorable,
    convert,
    of_item,
    of_key,
    read_state,
    state_of,
    tells_items_apart,
    write_notes,
)

__all__ = [
    "ABSENT", "BY_VALUE", "FIELDS", "FRAME", "FRAMES_VERSION", "MAX_DEPTH", "MAX_FILE_BYTES",
    "NOT_FINITE", "NUMBER", "ONE_FRAME", "ROUNDING", "UNDERFLOW", "WITH_FRAMES", "ZERO",
    "Converted", "Encoded", "IteratorRaised", "Outline", "Repeated", "SparseList", "Tolerance",
    "Unreadable", "Unstorable", "Value", "canonical", "canonical_number", "convert", "delta",
    "dump", "exact", "fingerprint", "from_python", "heading", "indices_of", "is_integer", "of_item",
    "of_key", "parse_json", "parse_json_at", "python_as_json", "read_number", "read_state",
    "require_depth", "require_pairs", "require_size", "same_number", "spelling", "state_of",
    "tells_items_apart", "too_deep", "too_large", "type_name", "write_notes",
]  # fmt: skip
