"""DataFrames, Series and Arrow tables as text, in which every cell keeps its kind and its digits.

Workers load this package as they do `to_json`, so it runs on Python 3.8 with the standard library
only. It reaches pandas, Polars and Arrow through the objects that it is given.
"""

from . import spelling
from .columns import Frame, NoColumnKind
from .libraries import as_frame, is_frame
from .stored import FRAME, FRAMES_VERSION, ONE_FRAME, WITH_FRAMES, digests, heading, stored_text

__all__ = [
    "FRAME", "FRAMES_VERSION", "ONE_FRAME", "WITH_FRAMES", "Frame", "NoColumnKind", "as_frame",
    "digests", "heading", "is_frame", "spelling", "stored_text",
]  # fmt: skip
