"""How the engine holds a column. Two cells of one form are equal in SQL only if they are the same.

No form leaves that to DuckDB's idea of equal: only columns of one form meet, text has no collation,
and a negative zero is held as another number.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from harness.formats.table import cells
from harness.values import Value, canonical, parse_json

NEGATIVE_ZERO = -5e-324
"""What stands for -0.0. A table that really holds this number is loaded as `SPELT`."""
_NUMBER = r"[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,15})?|(?i:nan|inf|infinity))"


class Form(NamedTuple):
    """One way to hold a column in SQL, with the way back to its cells."""

    name: str
    cell: Callable[[Any], Value] | None = None
    """From a value in SQL that is not null, unless that is the cell already."""
    number: str = ""
    """The SQL for the nearest double to the value `{0}`, or null if it is none."""

    @property
    def is_digits(self) -> bool:
        """Whether its numbers are held as text."""
        return "regexp" in self.number

    def cells(self, values: Iterable[Any]) -> Iterable[Value]:
        if (cell := self.cell) is None:
            return values
        return [None if value is None else cell(value) for value in values]


def _number_in(text: str) -> str:
    """What Python may not read as a number, such as `1.e5`, is NaN, of which nothing is sure."""
    pattern = _NUMBER.replace("{", "{{").replace("}", "}}")
    double = f"CASE WHEN NOT contains(lower({text}), '.e') THEN TRY_CAST({text} AS DOUBLE) END"
    return f"CASE WHEN regexp_full_match({text}, '{pattern}') THEN coalesce({double}, 'nan') END"


def _float_cell(number: float) -> bytes:
    return cells.of_float(-0.0 if number == NEGATIVE_ZERO else number)


def _spelt_cell(text: str) -> Value:
    return text.encode() if text[0] in "-0123456789" else parse_json(text)


TEXT = Form("text")
BOOLEAN = Form("boolean")
INTEGER = Form("integer", cells.of_integer, "{0}::DOUBLE")
FLOAT = Form("float", _float_cell, f"CASE WHEN {{0}} = {NEGATIVE_ZERO} THEN 0 ELSE {{0}} END")
DECIMAL = Form("decimal", str.encode, _number_in("{0}"))
"""Its digits, without zeros at the end."""
MOMENTS = {kind: Form(kind.name, spell) for kind, spell in cells.OF_NANOSECONDS.items()}
"""Dates, times and durations, as nanoseconds."""
SPELT = Form("spelt", _spelt_cell, _number_in("{0}"))
"""Any typed cell, as canonical JSON. It is the slowest, and every reader can give it."""
UNTYPED = {
    ".": Form("untyped", None, _number_in("{0}")),
    ",": Form("untyped", None, _number_in("translate({0}, ',.', '.,')")),
}
"""Text that may be read as a number, by its decimal sign."""


def spelt(column: Iterable[Value]) -> list[str | None]:
    return [None if cell is None else canonical(cell) for cell in column]


def as_float(value: str) -> str:
    """The SQL that turns a floating-point value into the form `FLOAT`."""
    return (
        f"CASE WHEN {value} = 0 AND signbit({value}) THEN {NEGATIVE_ZERO} "
        f"WHEN {value} = {NEGATIVE_ZERO} THEN error('it holds the stand-in for -0.0') "
        f"ELSE {value}::DOUBLE END"
    )
