"""Numbers that seem to move far between two runs, and have only changed places."""

from collections.abc import Iterator
from decimal import Decimal

from harness.diff import Prepared, find_values
from harness.formats.json_data import PathFormat
from harness.formats.reading import Reading
from harness.formats.rulebook import Rulebook
from harness.model import Movement, Outputs
from harness.values import exact

_FAR_CLOSER = 100
"""Sorting brings true noise a little closer too."""


def spreads_once_sorted(
    first: Outputs, second: Outputs, movements: tuple[Movement, ...], rulebook: Rulebook
) -> Iterator[tuple[Movement, Decimal]]:
    """The movements in JSON arrays that another order explains, each with what is left of it."""
    in_arrays = [moved for moved in movements if "[*]" in moved.pattern]
    for output in sorted({moved.output for moved in in_arrays}):
        with Reading(rulebook.for_output(output)) as reading:
            if not isinstance(reading.format, PathFormat):
                continue
            runs = [reading.read(outputs[output], "legacy") for outputs in (first, second)]
        for moved in (moved for moved in in_arrays if moved.output == output):
            ours, theirs = (_sorted_numbers(run, moved.pattern) for run in runs)
            if ours and len(ours) == len(theirs):
                spread = max(abs(a - b) for a, b in zip(ours, theirs, strict=True))
                if spread * _FAR_CLOSER < moved.largest:
                    yield moved, spread


def _sorted_numbers(document: Prepared, pattern: str) -> list[Decimal]:
    values = (found.value for found in find_values(document, pattern))
    return sorted(filter(Decimal.is_finite, (exact(v) for v in values if isinstance(v, bytes))))
