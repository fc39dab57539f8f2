"""Which objects are frames. No library is imported to find out."""

from __future__ import annotations

import importlib
import sys
from typing import Any

from .columns import Frame

_CLASSES = (
    ("pandas", "DataFrame", "of_pandas", "of_data_frame"),
    ("pandas", "Series", "of_pandas", "of_series"),
    ("pandas", "Index", "of_pandas", "of_array"),
    ("pandas.api.extensions", "ExtensionArray", "of_pandas", "of_array"),
    ("polars", "DataFrame", "of_polars", "of_data_frame"),
    ("polars", "Series", "of_polars", "of_series"),
    ("pyarrow", "Table", "of_arrow", "of_table"),
    ("pyarrow", "RecordBatch", "of_arrow", "of_table"),
    ("pyarrow", "Array", "of_arrow", "of_array"),
    ("pyarrow", "ChunkedArray", "of_arrow", "of_array"),
)
"""Each class by its module and name, with the module and function here that read it."""


def is_frame(value: Any) -> bool:
    return _reader_of(value) is not None


def as_frame(value: Any) -> Frame:
    """Raises `NoColumnKind`."""
    found = _reader_of(value)
    assert found is not None
    frame: Frame = getattr(importlib.import_module(f"{__package__}.{found[0]}"), found[1])(value)
    return frame


def _reader_of(value: Any) -> tuple[str, str] | None:
    for library, name, module, function in _CLASSES:
        if isinstance(value, getattr(sys.modules.get(library), name, ())):
            return module, function
    return None
