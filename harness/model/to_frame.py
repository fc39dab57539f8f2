"""Differences as a pandas DataFrame."""

import json
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

_TEXTS = ("output", "path", "pattern", "kind", "message", "detail", "rule")


def differences_as_frame(differences: Sequence[Any]) -> Any:
    """The values are Python objects, so that pandas rounds none. `kind` tells absent from null."""
    import pandas

    columns = {
        name: pandas.Series([getattr(found, name) for found in differences], dtype="string")
        for name in _TEXTS
    }
    for side in ("legacy", "rewrite"):
        texts = (getattr(found, f"{side}_json") or "null" for found in differences)
        values = [json.loads(text, parse_float=_without_loss) for text in texts]
        columns[side] = pandas.Series(values, dtype=object)
    columns["count"] = pandas.Series([found.count for found in differences], dtype="int64")
    return pandas.DataFrame(columns)[[*_TEXTS[:4], "legacy", "rewrite", *_TEXTS[4:], "count"]]


def _without_loss(digits: str) -> float | Decimal:
    number = float(digits)
    return number if Decimal(repr(number)) == Decimal(digits) else Decimal(digits)
