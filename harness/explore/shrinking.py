"""Simpler inputs of the same shape, the boldest first."""

from collections.abc import Iterator, Sequence
from typing import Any

from harness.explore.changing import (
    FIXED,
    CorpusShape,
    InputPlace,
    is_row,
    is_tagged,
    parts,
    with_part,
)


def simpler(value: Any, shape: CorpusShape, place: InputPlace) -> Iterator[Any]:
    if isinstance(value, str):
        yield from _simpler_texts(value, shape.kind(value, place))
    elif type(value) in (int, float):
        yield from _simpler_numbers(value)
    elif isinstance(value, list) and not is_row(value, place):
        yield from _without_runs(value)
    elif isinstance(value, dict) and FIXED not in value and not is_tagged(value):
        optional = [key for key in value if not shape.always_has(place, key)]
        yield from ({k: v for k, v in value.items() if k != key} for key in optional)
    for key, inside in parts(value, place):
        yield from (with_part(value, key, part) for part in simpler(value[key], shape, inside))


def _without_runs(whole: Any) -> Iterator[Any]:
    for size in _halvings(len(whole)):
        for start in range(0, len(whole) - size + 1, size if size > 3 else 1):
            yield whole[:start] + whole[start + size :]


def _halvings(size: int) -> Sequence[int]:
    return [size >> shift for shift in range(size.bit_length())]


def _simpler_texts(text: str, kind: str) -> Iterator[str]:
    if kind == "text":
        lines = text.splitlines(keepends=True)
        yield from map("".join, _without_runs(lines) if len(lines) > 1 else ())
        yield from _without_runs(text)
    elif kind == "hex":
        yield from (less.hex() for less in _without_runs(bytes.fromhex(text)))
    elif kind == "numeral":
        whole, point, fraction = text.partition(".")
        yield from (f"{number}{point}{fraction}" for number in _simpler_numbers(int(whole)))
        if fraction.strip("0"):
            yield f"{whole}.{'0' * len(fraction)}"


def _simpler_numbers(number: float) -> Iterator[float]:
    """Each is nearer to zero, has fewer digits, or has lost its sign."""
    if not 0 < abs(number) < float("inf"):
        return
    kind = type(number)
    yield from (kind(small) for small in (0, 1, 2) if small < abs(number))
    if number < 0:
        yield -number
    if kind is float:
        rounded = (float(f"{number:.{digits}g}") for digits in (1, 2, 3, 6))
        yield from (each for each in rounded if len(repr(each)) < len(repr(number)))
    else:
        sign = 1 if number > 0 else -1
        digits = str(abs(number))
        yield from (sign * int(digits[start:]) for start in range(len(digits) - 1, 0, -1))
        yield from (number - sign * step for step in _halvings(int(abs(number)))[1:])
